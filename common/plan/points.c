#include "common/plan/points.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/measure/datatype.h"
#include "common/plan/policy.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

static int list_sizes(const struct cb_settings *settings, bool imb, int64_t *sizes)
{
    int count = 0;
    for (int i = 0; i < settings->sizes.count; i++)
        sizes[i] = settings->sizes.list[i];
    if (imb)
        return settings->sizes.count;
    /* OSU's rows ascend. */
    cb_sort(sizes, settings->sizes.count);
    for (int i = 0; i < settings->sizes.count; i++)
        if (i == 0 || sizes[i] != sizes[i - 1])
            sizes[count++] = sizes[i];
    return count;
}

static bool begins_at_zero(const struct cb_benchmark *benchmark, const struct cb_settings *settings)
{
    if (benchmark->family->dialect == CB_IMB)
        return settings->sizes.with_zero || settings->sizes.min_bytes == 0;
    return settings->output.like == CB_LIKE_OSU_5 && settings->sizes.min_bytes <= 0 &&
           cb_is_two_sided_latency(benchmark) && !benchmark->operation->data.partitioned;
}

static int range_sizes(const struct cb_settings *settings, const struct cb_benchmark *benchmark,
                       int64_t *sizes)
{
    const struct cb_family *family = benchmark->family;
    int64_t maximum = settings->sizes.max_bytes == CB_UNSET ? family->max_bytes : settings->sizes.max_bytes;
    int count = 0;
    if (maximum == 0 || begins_at_zero(benchmark, settings))
        sizes[count++] = 0;
    for (int64_t bytes = cb_max(settings->sizes.min_bytes, 1); bytes <= maximum;
         bytes *= settings->sizes.factor)
        sizes[count++] = bytes;
    return count;
}

/* IMB iterations a size up to whole elements. OSU keeps it, but has no row for one without a whole element.
 */
static bool fit_to_type(const struct cb_table *table, const struct cb_settings *settings, int64_t *sizes,
                        int *count, struct cb_error *error)
{
    int element = cb_type_bytes(table->type), kept = 0;
    bool listed = settings->sizes.count > 0;
    const char *option = listed ? settings->sizes.list_option : "-m";
    int64_t minimum =
        element * (table->benchmark->operation->data.partitioned ? settings->call.partitions : 1);
    int64_t last = sizes[*count - 1];
    for (int i = 0; i < *count; i++) {
        const struct cb_family *family = table->benchmark->family;
        int64_t bytes =
            family->dialect == CB_IMB ? cb_round_up(sizes[i], cb_max(element, family->size_unit)) : sizes[i];
        bool empty = bytes > 0 && bytes < minimum;
        if (empty && (listed || i == *count - 1))
            return cb_fail(error, "%s: %" PRId64 " byte(s) hold no whole %s%s; ask for sizes from %" PRId64,
                           option, bytes, cb_type_label(table->type),
                           minimum > element ? " for each partition" : "", minimum);
        /* Rounding up does not extend a range, unless nothing would be left of it. */
        if (!listed && kept > 0 && bytes > last)
            break;
        if (!empty && (listed || kept == 0 || bytes != sizes[kept - 1]))
            sizes[kept++] = bytes;
    }
    *count = kept;
    return true;
}

/* What the original counts against its memory limit, or 0 if the size is within it. */
static int64_t need_beyond_limit(const struct cb_table *table, const struct cb_settings *settings,
                                 int64_t bytes)
{
    /* Shapes grow in proportion to the count, so one element shows the factor without overflowing. */
    struct cb_call call = cb_table_call(table, (struct cb_point){cb_type_bytes(table->type), .window = 1}, 0);
    call.options.in_place = false;
    /* Neighbours differ from rank to rank, and all must come to the same sizes: OSU allows for every rank. */
    struct cb_shape shape =
        call.neighbours ? (struct cb_shape){.recv = call.ranks} : table->benchmark->operation->shape(&call);
    double larger = (double)cb_max(cb_max(shape.send, shape.recv), 1) * (double)bytes;
    double both = larger + (double)cb_max(cb_min(shape.send, shape.recv), 1) * (double)bytes;
    larger = fmin(larger, 0x1p62);
    both = fmin(both, 0x1p62);
    if (table->benchmark->family->dialect == CB_IMB)
        return both > settings->sizes.imb_limit_gib * CB_GIB ? (int64_t)both : 0;
    return cb_is_collective(table->benchmark) && larger > (double)settings->sizes.osu_limit_bytes
               ? (int64_t)larger
               : 0;
}

bool cb_table_refuse_limit(const struct cb_table *table, struct cb_error *error)
{
    return cb_fail(error, "size %" PRId64 " needs %" PRId64 " bytes of buffer, beyond the limit: raise %s",
                   table->left_out[0].bytes, table->left_out[0].need_bytes,
                   table->benchmark->family->dialect == CB_IMB ? "-mem" : "-M (--mem-limit)");
}

static bool apply_limit(struct cb_table *table, const struct cb_settings *settings, int64_t *sizes,
                        int *count, struct cb_error *error)
{
    int kept = 0;
    int64_t largest = 0;
    for (int i = 0; i < *count; i++) {
        int64_t need = need_beyond_limit(table, settings, sizes[i]);
        if (!need) {
            largest = cb_max(largest, sizes[i]);
            sizes[kept++] = sizes[i];
        } else {
            table->left_out = cb_resize(table->left_out, table->left_out_count + 1, sizeof *table->left_out);
            table->left_out[table->left_out_count++] = (struct cb_left_out){sizes[i], need};
            table->skipped_bytes = table->skipped_bytes ? cb_min(table->skipped_bytes, sizes[i]) : sizes[i];
        }
    }
    *count = kept;
    table->nothing_fits = table->skipped_bytes && largest == 0;
    /* OSU has no lists, so no rule of its own excuses leaving out a listed size. */
    if (table->skipped_bytes && settings->sizes.count > 0 && table->benchmark->family->dialect == CB_OSU)
        return cb_table_refuse_limit(table, error);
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

static bool make_points(struct cb_table *table, const struct cb_settings *settings, const int64_t *sizes,
                        int count, struct cb_error *error)
{
    int windows = settings->call.vary_window ? CB_SWEPT_WINDOWS : 1, window = 1;
    if (table->benchmark->operation->timing.windowed)
        window =
            settings->call.window == CB_UNSET ? table->benchmark->family->window : (int)settings->call.window;
    table->point_count = count * windows;
    table->points = cb_alloc(table->point_count, sizeof *table->points);
    for (int i = 0; i < table->point_count; i++)
        table->points[i] = (struct cb_point){
            sizes[i / windows], .window = settings->call.vary_window ? 1 << i % windows : window};
    for (int i = 0; i < count && table->benchmark->mode == CB_AGGREGATE; i++) {
        int64_t accesses = cb_policy_aggregate(table, settings, sizes[i]);
        if (accesses > CB_MAX_WINDOW)
            return cb_fail(error, "-iter: %s would aggregate %" PRId64 " accesses, beyond the limit of %d",
                           table->benchmark->title, accesses, CB_MAX_WINDOW);
        table->points[i].window = (int)accesses;
    }
    return true;
}

bool cb_table_choose_points(struct cb_table *table, const struct cb_settings *settings,
                            struct cb_error *error)
{
    const struct cb_family *family = table->benchmark->family;
    if (cb_is_sizeless(table->benchmark) || table->benchmark->operation->data.sizes == CB_ONE_ELEMENT)
        return make_points(table, settings,
                           &(int64_t){cb_is_sizeless(table->benchmark) ? 0 : cb_type_bytes(table->type)}, 1,
                           error);
    bool listed = settings->sizes.count > 0;
    int64_t *sizes = cb_alloc(CB_MAX_SIZES, sizeof *sizes);
    int count = listed ? list_sizes(settings, family->dialect == CB_IMB, sizes)
                       : range_sizes(settings, table->benchmark, sizes);
    bool ok = count > 0 || cb_fail(error,
                                   "-m: the minimum %" PRId64 " is above the default maximum %" PRId64
                                   "; give both, as MIN:MAX",
                                   settings->sizes.min_bytes, family->max_bytes);
    ok = ok && fit_to_type(table, settings, sizes, &count, error) &&
         apply_limit(table, settings, sizes, &count, error) &&
         make_points(table, settings, sizes, count, error);
    free(sizes);
    return ok;
}
