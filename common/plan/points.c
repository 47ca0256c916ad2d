#include "common/plan/points.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/measure/datatype.h"
#include "common/plan/policy.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

struct size_list {
    int count;
    int64_t bytes[CB_MAX_SIZES];
};

/* IMB measures a list as it is given. OSU's rows ascend, and no size appears twice. */
static void sizes_from_list(struct size_list *sizes, const struct cb_size_settings *asked,
                            enum cb_dialect dialect)
{
    for (int i = 0; i < asked->count; i++)
        sizes->bytes[i] = asked->list[i];
    if (dialect == CB_OSU)
        cb_sort(sizes->bytes, asked->count);
    for (int i = 0; i < asked->count; i++)
        if (dialect == CB_IMB || i == 0 || sizes->bytes[i] != sizes->bytes[i - 1])
            sizes->bytes[sizes->count++] = sizes->bytes[i];
}

/* IMB's ranges begin with size 0, and so did those of OSU 5's latency tests. */
static bool begins_at_zero(const struct cb_benchmark *benchmark, const struct cb_size_settings *asked,
                           enum cb_like like)
{
    if (benchmark->family->dialect == CB_IMB)
        return asked->with_zero || asked->min_bytes == 0;
    return like == CB_LIKE_OSU_5 && asked->min_bytes <= 0 && cb_is_two_sided_latency(benchmark) &&
           !benchmark->operation->data.partitioned;
}

static bool sizes_from_range(struct size_list *sizes, const struct cb_benchmark *benchmark,
                             const struct cb_size_settings *asked, enum cb_like like, struct cb_error *error)
{
    int64_t max_bytes = asked->max_bytes == CB_UNSET ? benchmark->family->max_bytes : asked->max_bytes;
    if (max_bytes == 0 || begins_at_zero(benchmark, asked, like))
        sizes->bytes[sizes->count++] = 0;
    for (int64_t bytes = cb_max(asked->min_bytes, 1); bytes <= max_bytes; bytes *= asked->factor)
        sizes->bytes[sizes->count++] = bytes;
    return sizes->count > 0 || cb_fail(error,
                                       "-m: the minimum %" PRId64 " is above the default maximum %" PRId64
                                       "; give both, as MIN:MAX",
                                       asked->min_bytes, benchmark->family->max_bytes);
}

/* IMB rounds a size up to whole elements. OSU keeps the size, but has no row for one that is smaller than an
 * element. So with ints, the range 1, 2, 4, 8 becomes 4, 8 in both. */
static bool fit_to_type(struct size_list *sizes, const struct cb_table *table,
                        const struct cb_size_settings *asked, struct cb_error *error)
{
    const struct cb_family *family = table->benchmark->family;
    bool listed = asked->count > 0, partitioned = table->benchmark->operation->data.partitioned;
    int element_bytes = cb_type_bytes(table->type), kept = 0;
    int64_t min_bytes = (int64_t)element_bytes * (partitioned ? table->options.partitions : 1);
    int64_t last_bytes = sizes->bytes[sizes->count - 1];
    for (int i = 0; i < sizes->count; i++) {
        int64_t bytes = sizes->bytes[i];
        if (family->dialect == CB_IMB)
            bytes = cb_round_up(bytes, cb_max(element_bytes, family->size_unit));
        bool too_small = bytes > 0 && bytes < min_bytes;
        if (too_small && (listed || i == sizes->count - 1))
            return cb_fail(error, "%s: %" PRId64 " byte(s) hold no whole %s%s; ask for sizes from %" PRId64,
                           listed ? asked->list_option : "-m", bytes, cb_type_label(table->type),
                           min_bytes > element_bytes ? " for each partition" : "", min_bytes);
        /* Rounding up does not extend a range, unless nothing would be left of it. */
        if (!listed && kept > 0 && bytes > last_bytes)
            break;
        if (!too_small && (listed || kept == 0 || bytes != sizes->bytes[kept - 1]))
            sizes->bytes[kept++] = bytes;
    }
    sizes->count = kept;
    return true;
}

/* Returns the bytes that count against the memory limit, or 0 if the size is within it. IMB counts both
 * buffers. OSU counts the larger one, and only for collectives. */
static int64_t need_beyond_limit(const struct cb_table *table, const struct cb_size_settings *asked,
                                 int64_t bytes)
{
    /* Shapes grow in proportion to the count, so one element shows the factor without overflowing. */
    const struct cb_benchmark *benchmark = table->benchmark;
    struct cb_call call = cb_table_call(table, (struct cb_point){cb_type_bytes(table->type), .window = 1}, 0);
    call.options.in_place = false;
    /* Ranks have different numbers of neighbours, but must all come to the same sizes. So, like OSU, we count
     * every rank as a neighbour. */
    struct cb_shape shape =
        call.neighbours ? (struct cb_shape){.recv = call.ranks} : benchmark->operation->shape(&call);
    double larger = (double)cb_max(cb_max(shape.send, shape.recv), 1) * (double)bytes;
    double smaller = (double)cb_max(cb_min(shape.send, shape.recv), 1) * (double)bytes;
    bool imb = benchmark->family->dialect == CB_IMB;
    double need = fmin(imb ? larger + smaller : larger, 0x1p62); /* capped to fit an int64_t */
    double limit = imb ? asked->imb_limit_gib * CB_GIB : (double)asked->osu_limit_bytes;
    return (imb || cb_is_collective(benchmark)) && need > limit ? (int64_t)need : 0;
}

bool cb_table_refuse_limit(const struct cb_table *table, struct cb_error *error)
{
    return cb_fail(error, "size %" PRId64 " needs %" PRId64 " bytes of buffer, beyond the limit: raise %s",
                   table->left_out[0].bytes, table->left_out[0].need_bytes,
                   table->benchmark->family->dialect == CB_IMB ? "-mem" : "-M (--mem-limit)");
}

/* Leaves out the sizes beyond the memory limit, and fails if MPI cannot send the largest that remains. */
static bool apply_limits(struct size_list *sizes, struct cb_table *table,
                         const struct cb_size_settings *asked, struct cb_error *error)
{
    int kept = 0;
    int64_t largest = 0;
    for (int i = 0; i < sizes->count; i++) {
        int64_t bytes = sizes->bytes[i], need_bytes = need_beyond_limit(table, asked, bytes);
        if (!need_bytes) {
            largest = cb_max(largest, bytes);
            sizes->bytes[kept++] = bytes;
        } else {
            table->left_out = cb_resize(table->left_out, table->left_out_count + 1, sizeof *table->left_out);
            table->left_out[table->left_out_count++] = (struct cb_left_out){bytes, need_bytes};
            table->skipped_bytes = table->skipped_bytes ? cb_min(table->skipped_bytes, bytes) : bytes;
        }
    }
    sizes->count = kept;
    table->nothing_fits = table->skipped_bytes && largest == 0;
    /* OSU shortens a range in silence, but it has no lists. A size that the user listed must not just
     * vanish. */
    if (table->skipped_bytes && asked->count > 0 && table->benchmark->family->dialect == CB_OSU)
        return cb_table_refuse_limit(table, error);
    /* A derived type is made with int arguments, and its gaps can double the number of elements that it
     * spans. */
    if (table->layout != CB_LAYOUT_PLAIN && largest / cb_type_bytes(table->type) > INT_MAX / 2)
        return cb_fail(error, "size %" PRId64 " is beyond the limit of %d elements in a derived datatype",
                       largest, INT_MAX / 2);
    if (!CB_LARGE_COUNTS && cb_table_call(table, (struct cb_point){largest, .window = 1}, 0).large)
        return cb_fail(error,
                       "size %" PRId64 " needs a count or displacement beyond MPI-3's limit of %d: ask for "
                       "less or for a wider datatype, or use an MPI-4 library",
                       largest, INT_MAX);
    return true;
}

static bool choose_sizes(struct size_list *sizes, struct cb_table *table,
                         const struct cb_size_settings *asked, enum cb_like like, struct cb_error *error)
{
    const struct cb_benchmark *benchmark = table->benchmark;
    if (benchmark->operation->data.sizes != CB_ANY_SIZE) {
        sizes->bytes[sizes->count++] = cb_is_sizeless(benchmark) ? 0 : cb_type_bytes(table->type);
        return true;
    }
    if (asked->count > 0)
        sizes_from_list(sizes, asked, benchmark->family->dialect);
    else if (!sizes_from_range(sizes, benchmark, asked, like, error))
        return false;
    return fit_to_type(sizes, table, asked, error) && apply_limits(sizes, table, asked, error);
}

static void make_points(struct cb_table *table, const struct size_list *sizes,
                        const struct cb_call_settings *asked)
{
    int windows = asked->vary_window ? CB_VARIED_WINDOWS : 1, window = 1;
    if (table->benchmark->operation->timing.windowed)
        window = asked->window == CB_UNSET ? table->benchmark->family->window : (int)asked->window;
    table->point_count = sizes->count * windows;
    table->points = cb_alloc(table->point_count, sizeof *table->points);
    for (int i = 0; i < table->point_count; i++)
        table->points[i] = (struct cb_point){sizes->bytes[i / windows],
                                             .window = asked->vary_window ? 1 << i % windows : window};
}

/* In IMB's aggregate mode, the window of a point is the number of accesses that are completed together. */
static bool set_aggregates(struct cb_table *table, const struct cb_policy_settings *policy,
                           struct cb_error *error)
{
    for (struct cb_point *point = table->points; point < table->points + table->point_count; point++) {
        int64_t accesses = cb_policy_aggregate(table, policy, point->bytes);
        if (accesses > CB_MAX_WINDOW)
            return cb_fail(error, "-iter: %s would aggregate %" PRId64 " accesses, beyond the limit of %d",
                           table->benchmark->title, accesses, CB_MAX_WINDOW);
        point->window = (int)accesses;
    }
    return true;
}

bool cb_table_choose_points(struct cb_table *table, const struct cb_settings *settings,
                            struct cb_error *error)
{
    const struct cb_size_settings *asked = &settings->sizes;
    table->range_max_bytes = asked->max_bytes > 0 ? asked->max_bytes : table->benchmark->family->max_bytes;
    struct size_list *sizes = cb_alloc(1, sizeof *sizes);
    bool ok = choose_sizes(sizes, table, asked, settings->output.like, error);
    if (ok)
        make_points(table, sizes, &settings->call);
    free(sizes);
    return ok && (table->benchmark->mode != CB_AGGREGATE || set_aggregates(table, &settings->policy, error));
}
