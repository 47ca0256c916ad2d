#include "common/report/layer_conclusion.h"

#include "common/report/json_records.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A healthy MPI library adds 10 to 20% to the latency of the fastest fabrics, and less to a large message. */
#define MPI_IS_SLOWER 1.25

enum { MAX_TEXT = 1500 };
#define SAY(...) cb_text_append(text, MAX_TEXT, __VA_ARGS__)

static const struct cb_row *row_at(const struct cb_sheet *sheet, int point, int layer)
{
    return &sheet->rows[point * sheet->rows_per_point + layer];
}

static int point_of_extreme_size(const struct cb_sheet *sheet, bool largest)
{
    int best = 0;
    for (int point = 1; point < sheet->point_count; point++)
        if ((row_at(sheet, point, 0)->bytes > row_at(sheet, best, 0)->bytes) == largest)
            best = point;
    return best;
}

static void say_difference(const struct cb_sheet *sheet, int layer, char *text)
{
    int smallest = point_of_extreme_size(sheet, false), largest = point_of_extreme_size(sheet, true);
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

bool cb_lists_device(const char *list, const char *device)
{
    size_t length = strcspn(device, ":,+");
    for (; *list; list += strspn(list, ",+")) {
        if (strncmp(list, device, length) == 0 && strchr(":-,+", list[length]))
            return true;
        list += strcspn(list, ",+");
    }
    return false;
}

/* A path is named as in "tcp(measured)". Shared memory has no device, and an unknown device is not held
 * against it. */
static bool takes_path_of(const struct cb_layer_use *raw, const struct cb_layer_use *mpi)
{
    if (strncmp(raw->path, mpi->path, strcspn(mpi->path, "(") + 1) != 0 ||
        !strchr(raw->path, '+') != !strchr(mpi->path, '+'))
        return false;
    for (const char *device = mpi->device; *device && raw->device[0] && !cb_text_after(mpi->path, "shm");
         device += strspn(device, ",+")) {
        if (!cb_text_after(device, "memory") && !cb_lists_device(raw->device, device))
            return false;
        device += strcspn(device, ",+");
    }
    return true;
}

/* Names the sizes at which MPI takes clearly longer. Returns false, and says nothing, if there is none. */
static bool say_slower_sizes(const struct cb_sheet *sheet, int layer, const char *opening, char *text)
{
    int count = 0;
    int64_t first_bytes = INT64_MAX, last_bytes = 0;
    for (int point = 0; point < sheet->point_count; point++) {
        const struct cb_row *row = row_at(sheet, point, layer);
        if (row->time_ratio_low > MPI_IS_SLOWER) {
            count++;
            first_bytes = cb_min(first_bytes, row->bytes);
            last_bytes = cb_max(last_bytes, row->bytes);
        }
    }
    if (count > 0)
        SAY("%s takes over %.0f%% longer than %s at %d of %d sizes, from %" PRId64 " to %" PRId64 " bytes.",
            opening, 100 * (MPI_IS_SLOWER - 1), row_at(sheet, 0, layer)->layer, count, sheet->point_count,
            first_bytes, last_bytes);
    return count > 0;
}

/* Returns the cause, as result files name it. */
static const char *say_cause(const struct cb_sheet *sheet, int layer, char *text)
{
    const struct cb_layer_use *mpi = &sheet->launch->layers[0], *raw = &sheet->launch->layers[layer];
    if (cb_text_after(mpi->path, "unknown") || cb_text_after(raw->path, "unknown")) {
        SAY("It is not known whether both took the same path, so this does not show what MPI costs.");
        return "unknown";
    }
    if (!takes_path_of(raw, mpi)) {
        SAY("MPI's path is %s%s%s and that of %s is %s%s%s, so this compares two paths and does not show "
            "what MPI costs.",
            mpi->path, mpi->device[0] ? " on " : "", mpi->device, raw->word, raw->path,
            raw->device[0] ? " on " : "", raw->device);
        if (say_slower_sizes(sheet, layer, " MPI", text))
            SAY(" Check why it does not take the faster path.");
        return "path";
    }
    bool is_latency = sheet->table->benchmark->family->metric == CB_LATENCY;
    const struct cb_row *row = row_at(sheet, point_of_extreme_size(sheet, !is_latency), layer);
    if (row->time_ratio_low > MPI_IS_SLOWER) {
        say_slower_sizes(sheet, layer, "MPI is the cause: it", text);
        SAY(" Look at the MPI library and its settings.");
        return "mpi";
    }
    bool is_as_fast = row->time_ratio_high < MPI_IS_SLOWER;
    if (is_as_fast)
        SAY("If the %s at %" PRId64
            " bytes is poor, MPI is not the cause: look at the fabric and its driver.",
            is_latency ? "latency" : "bandwidth", row->bytes);
    else
        SAY("At %" PRId64
            " bytes, the turns vary too much to tell whether MPI is the cause. Try again on idle nodes, or "
            "with --policy=time:0.2.",
            row->bytes);
    say_slower_sizes(sheet, layer, " Apart from that, MPI", text);
    return is_as_fast ? "fabric" : "unknown";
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
