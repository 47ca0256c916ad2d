#include "common/measure/table.h"

#include "common/measure/datatype.h"
#include "common/measure/layout.h"
#include "common/memory/memory.h"

#include <limits.h>
#include <math.h>

static struct cb_layout layout_at(const struct cb_table *table, const struct cb_settings *settings,
                                  int64_t bytes)
{
    int element = cb_type_bytes(table->type);
    int64_t count = bytes / element;
    if (cb_has(table->benchmark, CB_PARTITIONED))
        count -= count % settings->call.partitions;
    return cb_layout_of(&settings->layout, table->layout, count, element);
}

int64_t cb_table_carried_bytes(const struct cb_table *table, const struct cb_settings *settings,
                               struct cb_point point)
{
    return layout_at(table, settings, point.bytes).carried_bytes;
}

bool cb_table_count_looks_like_size(const struct cb_table *table, const struct cb_settings *settings,
                                    int64_t count)
{
    for (int i = 0; settings->output.like && i < table->point_count; i++)
        if (table->points[i].bytes == count)
            return true;
    return false;
}

/* The largest number that the call passes to MPI as a count or displacement. */
static double largest_argument(const struct cb_table *table, struct cb_layout layout)
{
    double count = (double)layout.count, all = count * table->membership.group_size;
    if (cb_has(table->benchmark, CB_BYTE_DISPLACED))
        return fmax(count, (all - count) * (double)layout.element_bytes);
    if (cb_has(table->benchmark, CB_DISPLACED) && cb_has(table->benchmark, CB_REDUCES))
        return cb_sized_by_share(table->benchmark) ? all : count;
    return cb_has(table->benchmark, CB_DISPLACED) ? fmax(count, all - count) : count;
}

struct cb_call cb_table_call(const struct cb_table *table, const struct cb_settings *settings,
                             struct cb_point point, int position)
{
    const struct cb_benchmark *benchmark = table->benchmark;
    int ranks = table->membership.group_size;
    struct cb_layout layout = layout_at(table, settings, point.bytes);
    return (struct cb_call){
        .memory = cb_memory_of(settings),
        .rank = position,
        .ranks = ranks,
        .peer = (position + ranks / 2) % ranks,
        .leads = position < ranks / 2,
        .echoes = cb_has(benchmark, CB_ROUND_TRIP) && table->method.touch == CB_TOUCH_WRITE,
        .in_place = settings->data.in_place,
        .count = layout.count,
        .element_bytes = layout.element_bytes,
        .large = largest_argument(table, layout) > INT_MAX,
        .window = point.window,
        .size_is_share = cb_sized_by_share(benchmark),
        .ranks_per_node = table->ranks_per_node,
        .state = table->state,
        .senders = settings->call.senders != CB_UNSET ? (int)settings->call.senders
                   : cb_has(benchmark, CB_FORKS)      ? 2
                                                      : 1,
        .receivers = (int)settings->call.receivers,
        .partitions = (int)settings->call.partitions,
        .writes = settings->call.writes,
        .reads = settings->call.reads,
        .win_kind = settings->call.win_kind ? (enum cb_win_kind)settings->call.win_kind
                    : settings->gpu.in_use  ? CB_WIN_CREATE
                    : benchmark->win_kind   ? benchmark->win_kind
                                            : CB_WIN_ALLOCATE,
        .epoch = settings->call.epoch ? (enum cb_epoch)settings->call.epoch
                 : benchmark->epoch   ? benchmark->epoch
                                      : CB_FLUSH,
        .neighbours = cb_has(benchmark, CB_NEIGHBOURLY) ? &table->neighbours : NULL,
    };
}
