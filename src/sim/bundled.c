#include <stdio.h>
#include <string.h>

#include "halocline/sim.h"
#include "lang/source.h"

static const char *bundled(const char *folder, int index, const char **text)
{
    static _Thread_local char name[64];
    const size_t length = strlen(folder);
    for (const hc_embedded_file *file = hc_bundled_files; file->name; file++) {
        if (strncmp(file->name, folder, length) != 0 || strchr(file->name + length, '/') || index--)
            continue;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(file->name + length, "."),
                 file->name + length);
        if (text) *text = file->text;
        return name;
    }
    return NULL;
}

const char *hc_bundled_model(int index, const char **text) { return bundled("", index, text); }
const char *hc_bundled_library(int index, const char **text)
{
    return bundled("lib/", index, text);
}
