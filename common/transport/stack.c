#include "common/transport/stack.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/transport/hooks.h"
#include "common/transport/open_mpi.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static void keep_lanes(struct cb_stack *stack, char *lanes, bool same_node)
{
    char *rest;
    for (char *lane = strtok_r(lanes, " ", &rest); lane; lane = strtok_r(NULL, " ", &rest))
        if (!cb_text_after(lane, "self/") && (same_node || !strstr(lane, "/memory")))
            cb_text_append(stack->lanes, sizeof stack->lanes, "%s%s", stack->lanes[0] ? " " : "", lane);
}

void cb_stack_read(struct cb_stack *stack, bool same_node)
{
    *stack = (struct cb_stack){0};
    bool open_mpi = cb_open_mpi_layers(stack);
    struct cb_hooked hooked = cb_hooks_seen();

    /* Opened is not used: Open MPI's components open a fabric to bid, and may then lose. */
    if ((!open_mpi || strcmp(stack->mtl, "ofi") == 0) && !strchr(hooked.providers, ' '))
        snprintf(stack->provider, sizeof stack->provider, "%.63s", hooked.providers);
    else
        memcpy(stack->opened, hooked.providers, sizeof stack->opened);
    if (!open_mpi || strcmp(stack->pml, "ucx") == 0)
        keep_lanes(stack, hooked.lanes, same_node);
}

int cb_stack_names(const struct cb_stack *stack, struct cb_stack_name names[CB_STACK_NAMES])
{
    const struct cb_stack_name all[CB_STACK_NAMES] = {{"pml", stack->pml},
                                                      {"mtl", stack->mtl},
                                                      {"provider", stack->provider},
                                                      {"ucx", stack->lanes},
                                                      {"opened", stack->opened}};
    int count = 0;
    for (int i = 0; i < CB_STACK_NAMES; i++)
        if (all[i].value[0])
            names[count++] = all[i];
    return count;
}

/* Whether text starts with the name, in any case, and then ends or has one of `ends`. */
static bool starts_with(const char *text, const char *name, const char *ends)
{
    size_t length = strlen(name);
    return strncasecmp(text, name, length) == 0 && strchr(ends, text[length]);
}

bool cb_stack_provider_is(const struct cb_stack *stack, const char *name)
{
    return starts_with(stack->provider, name, ";");
}

static bool lane_is(const char *lane, const char *name)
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
            if (starts_with(lane, *each, "_/"))
                return true;
    return starts_with(lane, name, "_/ ");
}

bool cb_stack_has_lane(const struct cb_stack *stack, const char *name)
{
    for (const char *lane = stack->lanes; *lane; lane += strspn(lane, " ")) {
        if (lane_is(lane, name))
            return true;
        lane += strcspn(lane, " ");
    }
    return false;
}

bool cb_stack_uses_psm2(const struct cb_stack *stack)
{
    return strcmp(stack->mtl, "psm2") == 0 || cb_stack_provider_is(stack, "psm2");
}
