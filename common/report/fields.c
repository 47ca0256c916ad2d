#include "common/report/fields.h"

#include "common/base/numbers.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* clang-format off */
#define FIELD(name, kind) {#name, kind, offsetof(struct cb_row, name)}
#define REAL(name) {#name, CB_REAL, offsetof(struct cb_row, measured.name)}

/* Users' scripts read these names, and CSV files are appended to: add at the end, and never rename. */
const struct cb_field cb_fields_of_row[] = {
    FIELD(benchmark, CB_TEXT), FIELD(datatype, CB_TEXT), FIELD(bytes, CB_WHOLE), FIELD(ranks, CB_WHOLE),
    FIELD(groups, CB_WHOLE), FIELD(group, CB_WHOLE), FIELD(pairs, CB_WHOLE), FIELD(window, CB_WHOLE),
    FIELD(iterations, CB_WHOLE),
    REAL(avg_us), REAL(min_us), REAL(max_us), REAL(mb_per_s), REAL(messages_per_s),
    REAL(time_us), REAL(ci95_pct), REAL(p50_us), REAL(p90_us), REAL(p99_us),
    REAL(completion_us), REAL(completion_ci95_pct), REAL(completion_p50_us), REAL(completion_p99_us),
    REAL(skew_us), REAL(skew_p99_us), FIELD(clock_error_us, CB_REAL), FIELD(late_rounds, CB_WHOLE),
    FIELD(start, CB_TEXT), FIELD(stop, CB_TEXT), FIELD(warmup, CB_WHOLE), FIELD(roots, CB_WHOLE),
    FIELD(seconds, CB_REAL), FIELD(validation, CB_TEXT), FIELD(defects, CB_REAL),
    FIELD(component, CB_TEXT), FIELD(algorithm, CB_TEXT), FIELD(carried_bytes, CB_WHOLE),
    REAL(pure_us), REAL(pure_min_us), REAL(pure_max_us), REAL(init_us), REAL(compute_us), REAL(test_us),
    REAL(wait_us), REAL(overlap_pct),
    FIELD(suite, CB_TEXT), FIELD(reduction, CB_TEXT), FIELD(run_time, CB_TEXT),
    REAL(median_us), REAL(round_min_us), REAL(round_max_us), REAL(variance_us2), REAL(deviation_us),
    FIELD(interrupted_rounds, CB_WHOLE), FIELD(rounds_set_aside, CB_WHOLE),
    REAL(all_time_us), REAL(all_mb_per_s), REAL(all_p99_us), REAL(all_round_max_us),
    REAL(algorithm_mb_per_s), REAL(bus_mb_per_s), FIELD(accelerator, CB_TEXT), FIELD(memory, CB_TEXT),
    FIELD(aggregate, CB_WHOLE),
    FIELD(arrival, CB_TEXT), REAL(after_last_entry_us), REAL(after_last_entry_ci95_pct), REAL(arrival_error_us),
    REAL(bus_time_us),
};
/* clang-format on */

const int cb_field_count = CB_LENGTH(cb_fields_of_row);

struct cb_field cb_field_named(const char *name)
{
    int i = 0;
    while (i < cb_field_count - 1 && strcmp(cb_fields_of_row[i].name, name) != 0)
        i++;
    assert(strcmp(cb_fields_of_row[i].name, name) == 0);
    return cb_fields_of_row[i];
}

struct cb_field cb_field_of_tail(int index)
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
    else if (field.kind == CB_WHOLE && *(const int64_t *)value != CB_UNSET)
        snprintf(cell, CB_MAX_CELL, "%" PRId64, *(const int64_t *)value);
    else if (field.kind == CB_REAL && isfinite(*(const double *)value))
        snprintf(cell, CB_MAX_CELL, decimals < 0 ? "%.*g" : "%.*f", decimals < 0 ? 9 : decimals,
                 *(const double *)value);
    return cell[0] != '\0';
}

bool cb_row_excludes_many(const struct cb_row *row)
{
    /* A busy loop on a rank's core costs short iterations about 3%, and their result still holds. */
    return 100 * row->adjusted_iterations > 5 * row->iterations;
}

void cb_row_notes(const struct cb_row *row, struct cb_notes *notes)
{
    const struct cb_measured *measured = &row->measured;
    if (row->start_abandoned)
        cb_notes_add(notes, "the ranks could not keep to the clock start, so a barrier started these rounds");
    if (row->mostly_interrupted)
        cb_notes_add(notes, "a rank was preempted in most iterations (%" PRId64 " of %" PRId64 "), so %s",
                     row->interrupted_rounds, row->iterations,
                     row->adjusted_iterations ? "the result rests on few undisturbed ones"
                                              : "the result includes the lost time");
    if (cb_row_excludes_many(row) ||
        (row->adjusted_iterations && measured->all_time_us > 1.1 * measured->time_us))
        cb_notes_add(
            notes,
            "%" PRId64
            " iteration(s) in which a rank was preempted were excluded or corrected; as measured, the time "
            "is %.1f times as long",
            row->adjusted_iterations, measured->all_time_us / measured->time_us);
    if (row->tails_unsupported)
        cb_notes_add(notes, "too few rounds for a percentile of -z, so it shows the extreme round");
    if (measured->ci95_pct > 10)
        cb_notes_add(notes, "noisy: the figure is known only to within %.0f%%", measured->ci95_pct);
    if (measured->time_us > 1.5 * measured->p50_us)
        cb_notes_add(notes, "slow rounds lift the mean to %.1f times the median",
                     measured->time_us / measured->p50_us);
    if (row->precision_missed)
        cb_notes_add(notes, "time ran out before the precision was reached");
    if (row->late_rounds * 10 > row->iterations)
        cb_notes_add(notes, "%" PRId64 " round(s) began late and were repeated", row->late_rounds);
    /* A tenth of a microsecond is as well as ranks can do. */
    double tolerable_us = fmax(0.1, 0.1 * measured->completion_p50_us);
    if (measured->arrival_error_us > tolerable_us)
        cb_notes_add(notes,
                     "ranks missed their planned entries by %.2f us, so the arrival pattern is blurred",
                     measured->arrival_error_us);
    if (!row->arrival && measured->skew_us > tolerable_us)
        cb_notes_add(notes, "ranks entered %.2f us apart, so the figure includes waiting for each other",
                     measured->skew_us);
    if (row->clock_error_us > tolerable_us && isfinite(measured->skew_us))
        cb_notes_add(notes, "clocks were off by up to %.2f us, which blurs completion time and skew",
                     row->clock_error_us);
}

void cb_columns_add(struct cb_columns *columns, const char *heading, struct cb_field field, int width,
                    int decimals)
{
    assert(columns->count < CB_LENGTH(columns->column));
    struct cb_column *column = &columns->column[columns->count++];
    *column = (struct cb_column){.field = field, .width = width, .decimals = decimals};
    snprintf(column->heading, sizeof column->heading, "%s", heading);
}

void cb_columns_print_headings(FILE *out, const struct cb_columns *columns)
{
    for (int i = 0; i < columns->count; i++)
        fprintf(out, "%*s", columns->column[i].width, columns->column[i].heading);
    fputc('\n', out);
}

void cb_columns_print_row(FILE *out, const struct cb_columns *columns, const struct cb_row *row)
{
    for (int i = 0; i < columns->count; i++) {
        const struct cb_column *column = &columns->column[i];
        char cell[CB_MAX_CELL];
        bool measured = cb_field_format(column->field, row, column->decimals, cell);
        /* A value that fills its column must not run into the one before. */
        int width = i > 0 ? (int)cb_max(column->width, (int64_t)strlen(cell) + 1) : column->width;
        fprintf(out, "%*s", width, measured ? cell : "-");
    }
    fputc('\n', out);
}
