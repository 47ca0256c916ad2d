#include "common/base/interpose.h"

#ifdef CB_FABRIC_HOOKS

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

struct search {
    const char *library;
    char path[PATH_MAX];
};

static int match_library(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    const char *slash = strrchr(object->dlpi_name, '/');
    if (strncmp(slash ? slash + 1 : object->dlpi_name, search->library, strlen(search->library)) != 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

/* RTLD_NEXT does not see a library that came with a plug-in, so the loaded libraries are searched too. The
 * handle stays open, which keeps the function in memory. */
static void *look_up(const char *library, const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    struct search search = {library, ""};
    if (found || !dl_iterate_phdr(match_library, &search))
        return found;
    void *handle = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
    return handle ? dlsym(handle, name) : NULL;
}

bool cb_find_original(void *function, void *_Atomic *cache, const char *library, const char *name)
{
    void *found = *cache;
    if (!found)
        *cache = found = look_up(library, name);
    memcpy(function, &found, sizeof found);
    return found;
}

#endif
