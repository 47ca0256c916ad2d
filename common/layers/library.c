#include "common/layers/library.h"

#include "common/base/host.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

bool cb_library_load(const char *file, const char *folder, const struct cb_symbol *symbols,
                     struct cb_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    void *library = cb_host_library(file, RTLD_LAZY);
    if (!library)
        library = cb_host_library(path, RTLD_LAZY);
    if (!library)
        return cb_fail(error, "cannot load %s. Install it, or add its folder to LD_LIBRARY_PATH", file);
    for (; symbols->name; symbols++) {
        void *function = dlsym(library, symbols->name);
        if (!function)
            return cb_fail(error, "%s is too old: it lacks %s", file, symbols->name);
        memcpy(symbols->pointer, &function, sizeof function);
    }
    return true;
}
