#include "common/fabric/ucc.h"

#include "common/base/interpose.h"

#include <stdatomic.h>

static atomic_bool watching, accepted;

void cb_ucc_watch_begin(void)
{
    accepted = false;
    watching = true;
}

bool cb_ucc_watch_end(void)
{
    watching = false;
    return accepted;
}

#ifdef CB_FABRIC_HOOKS

typedef int init_function(void *arguments, void **request, void *team);

static init_function *original_init(void)
{
    static void *_Atomic cache;
    init_function *original;
    cb_find_original(&original, &cache, "libucc.so", "ucc_collective_init");
    return original;
}

bool cb_ucc_can_be_watched(void)
{
    return original_init();
}

init_function ucc_collective_init;
int ucc_collective_init(void *arguments, void **request, void *team)
{
    enum { UCC_OK = 0, UCC_ERR_NOT_SUPPORTED = -1 };
    init_function *original = original_init();
    int status = original ? original(arguments, request, team) : UCC_ERR_NOT_SUPPORTED;
    /* If UCC calls this itself for a part of the work, the outermost call is the last to return. */
    if (watching)
        accepted = status == UCC_OK;
    return status;
}

#else

bool cb_ucc_can_be_watched(void)
{
    return false;
}

#endif
