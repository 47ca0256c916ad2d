#include "common/measure/table.h"

#include "common/measure/datatype.h"
#include "common/measure/layout.h"

#include <limits.h>
#include <math.h>

static struct cb_layout layout_at(const struct cb_table *table, int64_t bytes)
{
    int element_bytes = cb_type_bytes(table->type);
    int64_t count = bytes / element_bytes;
    if (table->benchmark->operation->data.partitioned)
        count -= count % table->options.partitions;
    return cb_layout_of(table->layout_settings, table->layout, count, element_bytes);
}

int64_t cb_table_carried_bytes(const struct cb_table *table, struct cb_point point)
{
    return layout_at(table, point.bytes).carried_bytes;
}

bool cb_table_count_looks_like_size(const struct cb_table *table, int64_t count)
{
    for (int i = 0; table->method.avoids_sizes_as_counts && i < table->point_count; i++)
        if (table->points[i].bytes == count)
            return true;
    return false;
}

/* The largest number that the call passes to MPI as a count or displacement. A double cannot overflow. */
static double largest_argument(const struct cb_table *table, struct cb_layout layout)
{
    const struct cb_operation_data *data = &table->benchmark->operation->data;
    double count = (double)layout.count, all_blocks = count * table->membership.group_size;
    double last_displacement = all_blocks - count;
    if (data->displacements == CB_NO_DISPLACEMENTS)
        return count;
    if (data->displacements == CB_IN_BYTES)
        return fmax(count, last_displacement * (double)layout.element_bytes);
    /* A reduce-scatter takes no displacements, but the library adds up its counts. */
    if (data->reduces)
        return table->options.size_is_share ? all_blocks : count;
    return fmax(count, last_displacement);
}

struct cb_call cb_table_call(const struct cb_table *table, struct cb_point point, int position)
{
    const struct cb_operation *operation = table->benchmark->operation;
    int ranks = table->membership.group_size;
    struct cb_layout layout = layout_at(table, point.bytes);
    return (struct cb_call){
        .layer = table->layers ? table->layers[0].raw : NULL,
        .rank = position,
        .ranks = ranks,
        .peer = (position + ranks / 2) % ranks,
        .leads = position < ranks / 2,
        .echoes = operation->timing.round_trip && table->method.touch == CB_TOUCH_WRITE,
        .neighbours = operation->ranks.neighbourhood ? &table->neighbours : NULL,
        .count = layout.count,
        .element_bytes = layout.element_bytes,
        .large = largest_argument(table, layout) > INT_MAX,
        .memory = table->memory,
        .window = point.window,
        .options = table->options,
        .state = table->state,
    };
}
