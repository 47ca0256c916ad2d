#include "common/probe/ucc_probe.h"

#include "common/base/watchdog.h"
#include "common/fabric/ucc.h"

#include <string.h>

/* Returns whether UCC accepted the call on this rank. */
static bool is_accepted(const struct cb_table *table, struct cb_team *team, MPI_Comm comm,
                        struct cb_point point)
{
    struct cb_table one_size = *table;
    one_size.points = &point;
    one_size.point_count = 1;
    one_size.method.touch = CB_TOUCH_NONE;
    struct cb_buffers buffers;
    cb_team_buffers(team, &one_size, &buffers);
    buffers.validated = false;
    struct cb_loop loop;
    bool accepted = false;
    if (cb_loop_begin(&loop, &one_size, team, &buffers, point, comm, &(struct cb_error){0})) {
        cb_ucc_watch_begin();
        cb_loop_untimed(&loop);
        accepted = cb_ucc_watch_end();
        cb_loop_end(&loop);
    }
    cb_buffers_free(&buffers);
    return accepted;
}

void cb_ucc_observe(struct cb_table *table, struct cb_team *team, MPI_Comm comm)
{
    struct cb_component *component = &table->component;
    if (cb_channel_max(&team->all, strcmp(component->name, "ucc") != 0 || !cb_ucc_can_be_watched()))
        return;
    component->handover = CB_NO_HANDOVER;
    for (const struct cb_point *point = table->points; point < table->points + table->point_count; point++) {
        /* Open MPI returns from a call without data before it asks any component. */
        if (point->bytes == 0 && !cb_is_sizeless(table->benchmark))
            continue;
        cb_watchdog_doing("trying %s with UCC", table->benchmark->name);
        if (cb_channel_max(&team->all, !is_accepted(table, team, comm, *point))) {
            /* Which component took the call is not known. */
            *component = (struct cb_component){.handover = CB_HANDED_OVER, .handover_bytes = point->bytes};
            return;
        }
    }
}
