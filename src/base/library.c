#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

const char *hc_library_bind(void *library, const hc_symbol *symbols)
{
    const char *missing = NULL;
    for (; symbols->name; symbols++) {
        void *function = dlsym(library, symbols->name);
        if (!function && !missing) missing = symbols->name;
        memcpy(symbols->pointer, &function, sizeof function);
    }
    return missing;
}

hc_status hc_library_load(const char *file, const hc_symbol *symbols, hc_error *err)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return hc_fail(err, HC_FAILED, "%s; install it, or add its folder to LD_LIBRARY_PATH",
                       dlerror());
    const char *missing = hc_library_bind(library, symbols);
    return missing ? hc_fail(err, HC_FAILED, "%s is too old to have %s; update it", file, missing)
                   : HC_OK;
}
