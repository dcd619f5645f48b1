#include "base/embedded.h"

#include <string.h>

const char *hc_embedded_text(const hc_embedded_file *table, const char *name)
{
    for (; table->name; table++)
        if (!strcmp(table->name, name)) return table->text;
    return NULL;
}
