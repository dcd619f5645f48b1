#include "models.h"

#include <stdio.h>
#include <string.h>

#include "words.h"

const char *model_text(const char *name)
{
    const char *bundled, *text;
    for (int m = 0; (bundled = hc_bundled_model(m, &text)); m++)
        if (strcmp(bundled, name) == 0) return text;
    for (int m = 0; (bundled = hc_bundled_library(m, &text)); m++)
        if (strcmp(bundled, name) == 0) return text;
    return NULL;
}

hc_status unknown_model(const char *name, hc_error *err)
{
    correction search = {.word = name};
    const char *bundled, *text;
    int nearest = 0; // by its index, as a name lasts only until the next is asked for
    for (int m = 0; (bundled = hc_bundled_model(m, &text)); m++)
        if (consider(&search, bundled)) nearest = m;
    if (search.best)
        return wrong_usage(err, "no bundled model is named '%s'; did you mean %s?", name,
                           hc_bundled_model(nearest, &text));
    return wrong_usage(err, "no bundled model is named '%s'; see 'halocline models'", name);
}

void print_models(void)
{
    const char *name, *text;
    int width = 0;
    for (int m = 0; (name = hc_bundled_model(m, &text)); m++)
        if ((int)strlen(name) > width) width = (int)strlen(name);
    for (int m = 0; (name = hc_bundled_model(m, &text)); m++) {
        const char *summary = text + strspn(text, "# ");
        printf("%-*s  %.*s\n", width, name, (int)strcspn(summary, "\n"), summary);
    }
}
