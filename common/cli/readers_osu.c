/* The readers of options that come from OSU and have values of a special form. */
#include "common/cli/readers.h"

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/cli/list_file.h"
#include "common/cli/scan.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

/* Reads the iterations of -i or -x, in one of three forms:
 *
 *   100            100 at every size
 *   8K:1000:100    1000 up to 8 KiB, and 100 beyond
 *   8:500,64:200   500 at size 8, 200 at size 64, and the default at other sizes */
CB_READER(cb_read_counts)
{
    struct cb_counts *counts = cb_option_field(option, settings);
    int64_t minimum = (int64_t)option->minimum;
    *counts = (struct cb_counts){.otherwise = CB_UNSET, .given = true};
    if (!strchr(value, ':'))
        return cb_scan_count(value, minimum, CB_MAX_ITERATIONS, &counts->otherwise);
    for (struct cb_fields items = cb_fields(value, ','); cb_fields_next(&items);) {
        if (counts->rule_count == CB_MAX_COUNT_RULES)
            return cb_fail(error, "there are more than %d sizes", CB_MAX_COUNT_RULES);
        struct cb_count_rule *rule = &counts->rules[counts->rule_count++];
        struct cb_fields parts = cb_fields(items.field, ':');
        if (!cb_fields_next(&parts) || !cb_scan_bytes(parts.field, &rule->to_bytes) ||
            !cb_fields_next(&parts) || !cb_scan_count(parts.field, minimum, CB_MAX_ITERATIONS, &rule->count))
            return false;
        rule->from_bytes = parts.rest ? 0 : rule->to_bytes;
        for (const struct cb_count_rule *earlier = counts->rules; earlier < rule; earlier++)
            if (earlier->to_bytes == rule->to_bytes && earlier->count != rule->count)
                return cb_fail(error, "size %" PRId64 " has two different counts", rule->to_bytes);
        if (parts.rest)
            return !strchr(value, ',') &&
                   cb_scan_count(parts.rest, minimum, CB_MAX_ITERATIONS, &counts->otherwise);
    }
    return true;
}

/* RECEIVERS or SENDERS:RECEIVERS */
CB_READER(cb_read_workers)
{
    struct cb_fields fields = cb_fields(value, ':');
    cb_fields_next(&fields);
    settings->call.senders = CB_UNSET;
    return (!fields.rest || cb_scan_count(fields.field, 1, CB_MAX_WORKERS, &settings->call.senders)) &&
           cb_scan_count(fields.rest ? fields.rest : fields.field, 1, CB_MAX_WORKERS,
                         &settings->call.receivers);
}

/* A file with two numbers on each line, while it is being read. */
struct pair_file {
    struct cb_pair_list *list;
    int max_pairs;
};

static bool add_pair(const char *line, void *context, struct cb_error *error)
{
    const struct pair_file *file = context;
    struct cb_pair_list *list = file->list;
    if (list->count == file->max_pairs)
        return cb_fail(error, "there are more than %d lines", file->max_pairs);
    list->pairs = cb_room_for_one_more(list->pairs, list->count, sizeof *list->pairs);
    /* OSU's files have a comma between the numbers. A semicolon, or a run of spaces or tabs, will do too. */
    struct cb_fields fields =
        cb_fields(line, strpbrk(line, ",;") ? *strpbrk(line, ",;") : line[strcspn(line, " \t")]);
    for (int i = 0; i < 2; i++) {
        int64_t number;
        while (i == 1 && fields.rest && strchr(" \t", fields.separator) && *fields.rest == fields.separator)
            fields.rest++;
        /* The limit keeps the sum of the two numbers, an offset and a length, within an int. */
        if (!fields.separator || !cb_fields_next(&fields) ||
            !cb_scan_count(fields.field, 0, INT_MAX / 2, &number) || (i == 1 && fields.rest))
            return cb_fail(error, "'%.100s' is not two whole numbers with a comma between them", line);
        list->pairs[list->count][i] = (int32_t)number;
    }
    list->count++;
    return true;
}

static bool read_pairs(const char *path, struct cb_pair_list *list, int max_pairs, struct cb_error *error)
{
    list->count = 0;
    return cb_list_file_read(path, add_pair, &(struct pair_file){list, max_pairs}, error);
}

/* Reads FIRST:SECOND. `maximum` limits FIRST. The limit on SECOND leaves room to compute 2 * SECOND + 1 in an
 * int. */
static bool scan_two_counts(const char *text, int64_t maximum, int64_t *first, int64_t *second)
{
    struct cb_fields fields = cb_fields(text, ':');
    cb_fields_next(&fields);
    return fields.rest && cb_scan_count(fields.field, 1, maximum, first) &&
           cb_scan_count(fields.rest, 1, INT_MAX / 4, second);
}

CB_READER(cb_read_layout)
{
    struct cb_layout_settings *layout = &settings->layout;
    const char *vector = cb_text_after(value, "vect:"), *path = cb_text_after(value, "indx:");
    layout->kind = vector ? CB_LAYOUT_STRIDED : path ? CB_LAYOUT_INDEXED : CB_LAYOUT_CONTIGUOUS;
    if (path)
        return read_pairs(path, &layout->blocks, CB_MAX_LISTED, error);
    if (vector)
        return scan_two_counts(vector, INT_MAX, &layout->stride, &layout->block_length) &&
               layout->block_length <= layout->stride;
    return strcmp(value, "cont") == 0;
}

CB_READER(cb_read_topology)
{
    struct cb_topology_settings *topology = &settings->topology;
    const char *grid = cb_text_after(value, "cart:"), *path = cb_text_after(value, "graph:");
    topology->dimensions = 0;
    if (path)
        return read_pairs(path, &topology->edges, CB_MAX_EDGES, error);
    return grid && scan_two_counts(grid, CB_MAX_DIMENSIONS, &topology->dimensions, &topology->radius);
}

CB_READER(cb_read_graph)
{
    for (struct cb_fields fields = cb_fields(value, ','); cb_fields_next(&fields);) {
        if (strcasecmp(fields.field, "png") == 0 || strcasecmp(fields.field, "pdf") == 0)
            return cb_fail(
                error,
                "cb draws only in the terminal: use -G tty, or plot the iterations that --samples writes");
        if (strcasecmp(fields.field, "tty") != 0)
            return false;
    }
    settings->output.graph = true;
    return true;
}

CB_READER(cb_read_session)
{
    if (!cb_scan_switch(value ? value : "on", &settings->mpi.session))
        return false;
    return !settings->mpi.session || MPI_VERSION >= 4 ||
           cb_fail(error, "sessions need an MPI-4 library, and this program was built with an older one");
}
