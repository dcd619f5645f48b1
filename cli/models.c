#include "models.h"

#include <stdio.h>
#include <string.h>

#include "words.h"

// The bundled models, and then the libraries. A name lasts only until the next is asked for.
static const char *bundled_file(int index, const char **text)
{
    int models = 0;
    while (hc_bundled_model(models, text)) models++;
    return index < models ? hc_bundled_model(index, text)
                          : hc_bundled_library(index - models, text);
}

const char *model_text(const char *name)
{
    const char *bundled, *text;
    for (int m = 0; (bundled = bundled_file(m, &text)); m++)
        if (strcmp(bundled, name) == 0) return text;
    return NULL;
}

hc_status unknown_model(const char *name, hc_error *err)
{
    hc_suggestion search = {.wanted = name};
    const char *bundled, *text;
    int nearest = 0;
    for (int m = 0; (bundled = bundled_file(m, &text)); m++)
        if (hc_suggestion_offer(&search, bundled)) nearest = m;
    if (search.best)
        return wrong_usage(err, "no bundled model is named '%s'; did you mean %s?", name,
                           bundled_file(nearest, &text));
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
