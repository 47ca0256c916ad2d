#include "common/report/layer_conclusion.h"

#include "common/report/json_records.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_TEXT = 900 };
#define SAY(...) cb_text_append(text, MAX_TEXT, __VA_ARGS__)

static const struct cb_row *row_at(const struct cb_sheet *sheet, int point, int layer)
{
    return &sheet->rows[point * sheet->rows_per_point + layer];
}

static void say_difference(const struct cb_sheet *sheet, int layer, char *text)
{
    int smallest = 0, largest = 0;
    for (int point = 0; point < sheet->point_count; point++) {
        smallest = row_at(sheet, point, 0)->bytes < row_at(sheet, smallest, 0)->bytes ? point : smallest;
        largest = row_at(sheet, point, 0)->bytes > row_at(sheet, largest, 0)->bytes ? point : largest;
    }
    const struct cb_row *small = row_at(sheet, smallest, layer), *large = row_at(sheet, largest, layer);
    bool is_latency = sheet->table->benchmark->family->metric == CB_LATENCY;
    double added_us = row_at(sheet, smallest, 0)->measured.time_us - small->measured.time_us;
    if (is_latency && small->time_ratio_low <= 1 && small->time_ratio_high >= 1)
        SAY("At %" PRId64 " bytes, MPI cannot be told from the %.2f us of %s. ", small->bytes,
            small->measured.time_us, small->layer);
    else if (is_latency)
        SAY("At %" PRId64 " bytes, MPI %s %.2f us %s the %.2f us of %s. ", small->bytes,
            added_us < 0 ? "takes" : "adds", fabs(added_us), added_us < 0 ? "less than" : "to",
            small->measured.time_us, small->layer);
    else if (small != large)
        SAY("At %" PRId64 " bytes, MPI reaches %.0f%% of the message rate of %s. ", small->bytes,
            100 / small->time_ratio, small->layer);
    if (!is_latency || small != large)
        SAY("At %" PRId64 " bytes, MPI reaches %.0f%% of the bandwidth of %s. ", large->bytes,
            100 / large->time_ratio, large->layer);
}

/* A path is named as in "tcp(measured)". */
static bool is_same_path(const char *one, const char *other)
{
    size_t length = strcspn(one, "(");
    return strncmp(one, other, length + 1) == 0 && !strchr(one, '+') == !strchr(other, '+');
}

/* Returns the cause, as result files name it. */
static const char *say_cause(const struct cb_sheet *sheet, int layer, char *text)
{
    const struct cb_layer_use *mpi = &sheet->launch->layers[0], *raw = &sheet->launch->layers[layer];
    int slower = 0, as_fast = 0;
    int64_t first_bytes = INT64_MAX, last_bytes = 0;
    for (int point = 0; point < sheet->point_count; point++) {
        const struct cb_row *row = row_at(sheet, point, layer);
        as_fast += row->time_ratio_high < CB_MPI_IS_SLOWER;
        if (row->time_ratio_low > CB_MPI_IS_SLOWER) {
            slower++;
            first_bytes = cb_min(first_bytes, row->bytes);
            last_bytes = cb_max(last_bytes, row->bytes);
        }
    }
    double percent = 100 * (CB_MPI_IS_SLOWER - 1);
    if (cb_text_after(mpi->path, "unknown") || cb_text_after(raw->path, "unknown")) {
        SAY("It is not known whether both took the same path, so this does not show what MPI costs.");
        return "unknown";
    }
    if (!is_same_path(mpi->path, raw->path)) {
        SAY("MPI's path is %s and that of %s is %s, so this compares two paths and does not show what MPI "
            "costs.",
            mpi->path, raw->word, raw->path);
        if (slower)
            SAY(" The path of %s is the faster one: check why MPI does not take it.", raw->word);
        return "path";
    }
    if (slower) {
        SAY("MPI is the cause: it takes over %.0f%% longer than %s at %d of %d sizes, from %" PRId64
            " to %" PRId64 " bytes. Look at the MPI library and its settings.",
            percent, raw->word, slower, sheet->point_count, first_bytes, last_bytes);
        return "mpi";
    }
    if (2 * as_fast > sheet->point_count) {
        SAY("MPI is not the cause: it takes less than %.0f%% longer than %s at %d of %d sizes%s. If these "
            "results are "
            "too slow, look at the fabric and its driver.",
            percent, raw->word, as_fast, sheet->point_count,
            as_fast < sheet->point_count ? ", and the others cannot be told" : "");
        return "fabric";
    }
    SAY("The turns vary too much to tell whether MPI takes over %.0f%% longer. Try again on idle nodes, or "
        "with --policy=time:0.2.",
        percent);
    return "unknown";
}

/* Breaks the text at spaces, into comment lines. */
static void print_comment(FILE *out, const char *text)
{
    enum { WIDTH = 108 };
    while (*text) {
        int length = (int)strlen(text);
        for (int i = 0; i <= WIDTH && strlen(text) > WIDTH; i++)
            length = text[i] == ' ' ? i : length;
        fprintf(out, "# %.*s\n", length, text);
        text += length + (text[length] == ' ');
    }
}

void cb_layers_conclude(const struct cb_sheet *sheet, FILE *json_file)
{
    const struct cb_launch *launch = sheet->launch;
    for (int layer = 1; layer < launch->layer_count && !launch->layers[0].raw && sheet->point_count > 0;
         layer++) {
        char text[MAX_TEXT] = "";
        say_difference(sheet, layer, text);
        const char *cause = say_cause(sheet, layer, text);
        fputs("#\n", sheet->out);
        print_comment(sheet->out, text);
        if (!json_file)
            continue;
        struct cb_json json = cb_json_record(json_file, "layer_conclusion", launch);
        cb_json_text(&json, "benchmark", sheet->table->benchmark->name);
        cb_json_count(&json, "ranks", sheet->table->membership.group_size);
        cb_json_text(&json, "layer", launch->layers[layer].word);
        cb_json_text(&json, "cause", cause);
        cb_json_text(&json, "text", text);
        cb_json_finish(&json);
    }
}
