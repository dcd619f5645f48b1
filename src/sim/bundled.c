#include <stdio.h>
#include <string.h>

#include "halocline/sim.h"
#include "lang/source.h"

const char *hc_bundled_model(int index, const char **text)
{
    static _Thread_local char name[64];
    for (const hc_embedded_file *file = hc_bundled_files; file->name; file++) {
        if (strchr(file->name, '/') || index--) continue; // libraries lie in a folder
        snprintf(name, sizeof name, "%.*s", (int)strcspn(file->name, "."), file->name);
        if (text) *text = file->text;
        return name;
    }
    return NULL;
}
