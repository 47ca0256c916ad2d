#include "common/report/fields.h"

#include "common/base/numbers.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
#define FIELD(name, kind) {#name, kind, offsetof(struct cb_row, name)}
#define REAL(name) {#name, CB_REAL, offsetof(struct cb_row, measured.name)}

/* Users' scripts read these names, and CSV files are appended to: add at the end, and never rename. */
const struct cb_field cb_row_fields[] = {
    FIELD(benchmark, CB_TEXT), FIELD(datatype, CB_TEXT), FIELD(bytes, CB_INTEGER), FIELD(ranks, CB_INTEGER),
    FIELD(groups, CB_INTEGER), FIELD(group, CB_INTEGER), FIELD(pairs, CB_INTEGER), FIELD(window, CB_INTEGER),
    FIELD(iterations, CB_INTEGER),
    REAL(avg_us), REAL(min_us), REAL(max_us), REAL(mb_per_s), REAL(messages_per_s),
    REAL(time_us), REAL(ci95_pct), REAL(p50_us), REAL(p90_us), REAL(p99_us),
    REAL(completion_us), REAL(completion_ci95_pct), REAL(completion_p50_us), REAL(completion_p99_us),
    REAL(skew_us), REAL(skew_p99_us), FIELD(clock_error_us, CB_REAL), FIELD(late_rounds, CB_INTEGER),
    FIELD(start, CB_TEXT), FIELD(stop, CB_TEXT), FIELD(warmup, CB_INTEGER), FIELD(roots, CB_INTEGER),
    FIELD(seconds, CB_REAL), FIELD(validation, CB_TEXT), FIELD(defects, CB_REAL),
    FIELD(component, CB_TEXT), FIELD(algorithm, CB_TEXT), FIELD(carried_bytes, CB_INTEGER),
    REAL(pure_us), REAL(pure_min_us), REAL(pure_max_us), REAL(init_us), REAL(compute_us), REAL(test_us),
    REAL(wait_us), REAL(overlap_pct),
    FIELD(suite, CB_TEXT), FIELD(reduction, CB_TEXT), FIELD(run_time, CB_TEXT),
    REAL(median_us), REAL(round_min_us), REAL(round_max_us), REAL(variance_us2), REAL(deviation_us),
    FIELD(interrupted_rounds, CB_INTEGER), FIELD(rounds_set_aside, CB_INTEGER),
    REAL(all_time_us), REAL(all_mb_per_s), REAL(all_p99_us), REAL(all_round_max_us),
    REAL(algorithm_mb_per_s), REAL(bus_mb_per_s), FIELD(accelerator, CB_TEXT), FIELD(memory, CB_TEXT),
    FIELD(aggregate, CB_INTEGER),
    FIELD(arrival, CB_TEXT), REAL(after_last_entry_us), REAL(after_last_entry_ci95_pct), REAL(arrival_error_us),
    REAL(bus_time_us),
    FIELD(layer, CB_TEXT), FIELD(layer_version, CB_TEXT), FIELD(layer_path, CB_TEXT), FIELD(layer_transport, CB_TEXT),
    FIELD(layer_device, CB_TEXT), FIELD(time_ratio, CB_RATIO), FIELD(time_ratio_low, CB_RATIO), FIELD(time_ratio_high, CB_RATIO),
};
/* clang-format on */

const int cb_field_count = CB_LENGTH(cb_row_fields);

struct cb_field cb_field_named(const char *name)
{
    int i = 0;
    while (i < cb_field_count - 1 && strcmp(cb_row_fields[i].name, name) != 0)
        i++;
    assert(strcmp(cb_row_fields[i].name, name) == 0);
    return cb_row_fields[i];
}

struct cb_field cb_field_of_percentile(int index)
{
    return (struct cb_field){"tail", CB_REAL,
                             offsetof(struct cb_row, measured.tails) + (size_t)index * sizeof(double)};
}

bool cb_field_format(struct cb_field field, const struct cb_row *row, int decimals, char cell[CB_MAX_CELL])
{
    const void *value = (const char *)row + field.offset;
    cell[0] = '\0';
    if (field.kind == CB_TEXT && *(const char *const *)value)
        snprintf(cell, CB_MAX_CELL, "%s", *(const char *const *)value);
    else if (field.kind == CB_INTEGER && *(const int64_t *)value != CB_UNSET)
        snprintf(cell, CB_MAX_CELL, "%" PRId64, *(const int64_t *)value);
    else if ((field.kind == CB_REAL && isfinite(*(const double *)value)) ||
             (field.kind == CB_RATIO && isnormal(*(const double *)value)))
        snprintf(cell, CB_MAX_CELL, decimals < 0 ? "%.*g" : "%.*f", decimals < 0 ? 9 : decimals,
                 *(const double *)value);
    return cell[0] != '\0';
}
