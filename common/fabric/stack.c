#include "common/fabric/stack.h"

#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/fabric/hooks.h"
#include "common/fabric/open_mpi.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void cb_stack_keep_transports(struct cb_stack *stack, char *transports, bool same_node)
{
    char *rest;
    for (char *transport = strtok_r(transports, " ", &rest); transport;
         transport = strtok_r(NULL, " ", &rest))
        if (!cb_text_after(transport, "self/") && (same_node || !strstr(transport, "/memory")))
            cb_text_append(stack->ucx_transports, sizeof stack->ucx_transports, "%s%s",
                           stack->ucx_transports[0] ? " " : "", transport);
}

void cb_append_ucx_devices(char *text, size_t capacity, const char *transports)
{
    char devices[300] = "";
    for (const char *slash = transports; (slash = strchr(slash, '/')); slash++) {
        char device[80];
        snprintf(device, sizeof device, "%.*s", (int)strcspn(slash + 1, ",+ "), slash + 1);
        if (cb_text_lists(devices, device))
            continue;
        cb_text_append(devices, sizeof devices, "%s%s", devices[0] ? " " : "", device);
        cb_text_append(text, capacity, "%s%s", text[0] ? "," : "", device);
    }
}

/* Intel MPI looks libfabric's functions up with dlsym(), so the hook never sees its provider. But libfabric
 * offers only what FI_PROVIDER allows, and Intel MPI has no other way between nodes. So if FI_PROVIDER names
 * one provider, and MPI has started, that provider is in use. */
static void deduce_intel_provider(struct cb_stack *stack)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length;
    MPI_Get_library_version(version, &length);
    void *libfabric =
        strstr(version, "Intel(R) MPI") ? cb_host_library("libfabric.so.1", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!libfabric)
        return;
    dlclose(libfabric);
    const char *name = cb_host_variable("FI_PROVIDER");
    stack->provider_is_hidden = !name || !*name || strpbrk(name, "^,") || strncasecmp(name, "ofi_", 4) == 0;
    if (!stack->provider_is_hidden)
        snprintf(stack->provider, sizeof stack->provider, "%.63s", name);
}

void cb_stack_read(struct cb_stack *stack, bool same_node)
{
    *stack = (struct cb_stack){0};
    bool open_mpi = cb_open_mpi_layers(stack->pml, stack->mtl);
    struct cb_hooked hooked = cb_hooks_seen();

    /* A provider that was opened need not be in use. Open MPI's components open one while they compete to be
     * chosen, and may then lose. So a provider is named only if it is the only one, and under Open MPI only
     * if the MTL is ofi. */
    if ((!open_mpi || strcmp(stack->mtl, "ofi") == 0) && !strchr(hooked.providers, ' '))
        snprintf(stack->provider, sizeof stack->provider, "%.63s", hooked.providers);
    else
        memcpy(stack->opened, hooked.providers, sizeof stack->opened);
    if (!open_mpi && !hooked.providers[0])
        deduce_intel_provider(stack);
    if (!open_mpi || strcmp(stack->pml, "ucx") == 0)
        cb_stack_keep_transports(stack, hooked.ucx_transports, same_node);
}

int cb_stack_names(const struct cb_stack *stack, struct cb_stack_name names[CB_STACK_NAMES])
{
    const struct cb_stack_name all[CB_STACK_NAMES] = {
        {"pml", stack->pml},           {"mtl", stack->mtl},
        {"provider", stack->provider}, {"ucx", stack->ucx_transports},
        {"device", stack->device},     {"opened", stack->opened}};
    int count = 0;
    for (int i = 0; i < CB_STACK_NAMES; i++)
        if (all[i].value[0])
            names[count++] = all[i];
    return count;
}

/* Whether `text` starts with `name`, ignoring case, and then ends or goes on with one of the characters in
 * `ends`. */
static bool starts_with(const char *text, const char *name, const char *ends)
{
    size_t length = strlen(name);
    return strncasecmp(text, name, length) == 0 && strchr(ends, text[length]);
}

bool cb_stack_provider_is(const struct cb_stack *stack, const char *name)
{
    return starts_with(stack->provider, name, ";");
}

static bool transport_is(const char *transport, const char *name)
{
    static const struct {
        const char *alias, *transports[6];
    } aliases[] = {{"ib", {"rc", "dc", "ud"}},
                   {"sm", {"sysv", "posix", "cma", "knem", "xpmem"}},
                   {"shm", {"sysv", "posix", "cma", "knem", "xpmem"}},
                   {"rc_x", {"rc_mlx5"}},
                   {"dc_x", {"dc_mlx5"}},
                   {"ud_x", {"ud_mlx5"}},
                   {"rc_v", {"rc_verbs"}},
                   {"ud_v", {"ud_verbs"}}};
    for (int i = 0; i < CB_LENGTH(aliases); i++)
        for (const char *const *each = aliases[i].transports;
             strcasecmp(name, aliases[i].alias) == 0 && *each; each++)
            if (starts_with(transport, *each, "_/"))
                return true;
    return starts_with(transport, name, "_/ ");
}

bool cb_stack_uses_ucx(const struct cb_stack *stack)
{
    return strcmp(stack->pml, "ucx") == 0 || stack->ucx_transports[0];
}

bool cb_stack_has_transport(const struct cb_stack *stack, const char *name)
{
    for (const char *transport = stack->ucx_transports; *transport; transport += strspn(transport, " ")) {
        if (transport_is(transport, name))
            return true;
        transport += strcspn(transport, " ");
    }
    return false;
}

bool cb_stack_has_device(const struct cb_stack *stack, const char *name)
{
    for (const char *slash = stack->ucx_transports; (slash = strchr(slash, '/')); slash++)
        if (starts_with(slash + 1, name, " "))
            return true;
    return false;
}
