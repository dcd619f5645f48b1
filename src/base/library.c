#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

hc_status hc_library_load(const char *file, const hc_symbol *symbols, hc_error *err)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return hc_fail(err, HC_FAILED, "%s; install it, or add its folder to LD_LIBRARY_PATH",
                       dlerror());
    for (; symbols->name; symbols++) {
        void *function = dlsym(library, symbols->name);
        if (!function)
            return hc_fail(err, HC_FAILED, "%s is too old to have %s; update it", file,
                           symbols->name);
        memcpy(symbols->pointer, &function, sizeof function);
    }
    return HC_OK;
}
