/* The reader of --arrival, and of its file of delays. */
#include "common/cli/readers.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/cli/scan.h"
#include "common/cli/table_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Ten seconds. Every iteration lasts at least as long as its longest delay. */
#define MAX_DELAY_US 1e7

/* Indexed by enum cb_arrival_kind. */
static const char *const kind_names[] = {"none",       "first",  "last", "root", "ascending",
                                         "descending", "random", "file", NULL};

static bool scan_delay(const char *text, int64_t *delay_ns)
{
    double us;
    if (!cb_scan_real(text, 0, MAX_DELAY_US, &us))
        return false;
    *delay_ns = llround(us * CB_US);
    return true;
}

/* The lines of a file, in its order. */
struct listed_delays {
    int count;
    struct listed_delay {
        int64_t rank, delay_ns;
    } * lines;
    bool have_ranks; /* each line gives a rank before the delay */
    int bare_ranks;  /* lines such as "3," for rank 3, which may be a rank whose delay is missing */
};

/* A line is DELAY, or RANK and DELAY. */
static bool add_delay(const char *line, void *context, struct cb_error *error)
{
    struct listed_delays *list = context;
    const char *separators = strchr(line, ';') ? ";\" \t" : ",\" \t";
    char text[200], *rest;
    bool fits = snprintf(text, sizeof text, "%s", line) < (int)sizeof text;
    const char *first = strtok_r(text, separators, &rest), *second = strtok_r(NULL, separators, &rest);
    struct listed_delay listed = {.rank = list->count};
    if (list->count == CB_MAX_LISTED)
        return cb_fail(error, "there are more than %d ranks", CB_MAX_LISTED);
    if (!fits || !first || strtok_r(NULL, separators, &rest) ||
        (second && !cb_scan_count_in_file(first, 0, CB_MAX_LISTED - 1, &listed.rank)) ||
        !scan_delay(second ? second : first, &listed.delay_ns))
        return cb_fail(error,
                       "'%.100s' is not a delay, or a rank and its delay. Write microseconds from 0 to %.0f "
                       "with a decimal point, as in 12.5",
                       line + (*line == ';'), MAX_DELAY_US);
    if (list->count > 0 && list->have_ranks != (second != NULL))
        return cb_fail(
            error, "some lines have a rank before the delay and some do not. A comma separates the two, so "
                   "write fractions with a point");
    list->have_ranks = second != NULL;
    list->bare_ranks +=
        !second && listed.delay_ns == list->count * CB_US && strpbrk(line + (first - text), ",;");
    list->lines = cb_room_for_one_more(list->lines, list->count, sizeof *list->lines);
    list->lines[list->count++] = listed;
    return true;
}

static bool is_delay_line(const char *first, const char *second, void *context)
{
    (void)context;
    return cb_scan_real(first, -INFINITY, INFINITY, &(double){0}) &&
           (!*second || cb_scan_real(second, -INFINITY, INFINITY, &(double){0}));
}

static const struct cb_table_format delay_format = {
    .columns = {{"rank", "rank ranks process", .optional = true},
                {"delay", "delay delays arrival offset", .optional = false}},
    .qualifiers = "mpi id time in us \u00b5s \u03bcs usec microseconds",
    .wrong_units = "unit units s sec seconds ms msec milliseconds ns nsec nanoseconds ticks cycles",
    .advice = "the columns are the rank, if wanted, and its delay in microseconds",
    .is_data = is_delay_line,
    .read = add_delay};

/* Stores the delays by rank. Fails unless each rank from 0 on has exactly one line. */
static bool sort_by_rank(const struct listed_delays *list, struct cb_arrival_settings *arrival,
                         struct cb_error *error)
{
    if (list->count > 1 && list->bare_ranks == list->count)
        return cb_fail(error, "the lines have the ranks 0 to %d, but the column of delays is empty",
                       list->count - 1);
    arrival->rank_count = list->count;
    arrival->delays_ns = cb_alloc(list->count, sizeof *arrival->delays_ns);
    for (int rank = 0; rank < list->count; rank++)
        arrival->delays_ns[rank] = CB_UNSET;
    for (int i = 0; i < list->count; i++)
        if (list->lines[i].rank < list->count)
            arrival->delays_ns[list->lines[i].rank] = list->lines[i].delay_ns;
    for (int rank = 0; rank < list->count; rank++)
        if (arrival->delays_ns[rank] == CB_UNSET)
            return cb_fail(
                error,
                "rank %d has no delay: the %d lines must have the ranks 0 to %d, once each. A comma "
                "separates rank and delay, so write fractions with a point",
                rank, list->count, list->count - 1);
    return list->count > 0 || cb_fail(error, "the file lists no delay");
}

static bool read_delay_file(const char *path, struct cb_arrival_settings *arrival, struct cb_error *error)
{
    struct listed_delays list = {0};
    bool ok = cb_table_file_read(path, &delay_format, &list, error) && sort_by_rank(&list, arrival, error);
    free(list.lines);
    /* The pattern is named by a checksum, since the same path may hold other delays tomorrow. */
    uint64_t checksum = 0;
    for (int rank = 0; rank < arrival->rank_count; rank++)
        checksum = cb_mix(checksum + (uint64_t)arrival->delays_ns[rank]);
    snprintf(arrival->name, sizeof arrival->name, "file:%08" PRIx32, (uint32_t)checksum);
    return ok;
}

CB_READER(cb_read_arrival)
{
    struct cb_arrival_settings *arrival = &settings->arrival;
    free(arrival->delays_ns);
    *arrival = (struct cb_arrival_settings){.seed = 1};
    struct cb_fields fields = cb_fields(value, ':');
    int kind;
    if (!cb_fields_next(&fields) || !cb_scan_choice(fields.field, kind_names, &kind))
        return false;
    arrival->kind = kind;
    if (kind == CB_ARRIVAL_NONE)
        return !fields.rest;
    if (kind == CB_ARRIVAL_FILE)
        return fields.rest && read_delay_file(fields.rest, arrival, error);
    if (!cb_fields_next(&fields) || !scan_delay(fields.field, &arrival->max_delay_ns))
        return false;
    if (fields.rest &&
        (kind != CB_ARRIVAL_RANDOM || !cb_scan_count(fields.rest, 0, UINT32_MAX, &arrival->seed)))
        return false;
    snprintf(arrival->name, sizeof arrival->name, "%s:%.11g", kind_names[kind],
             (double)arrival->max_delay_ns / CB_US);
    if (kind == CB_ARRIVAL_RANDOM)
        cb_text_append(arrival->name, sizeof arrival->name, ":%" PRId64, arrival->seed);
    return true;
}
