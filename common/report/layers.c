#include "common/report/layers.h"

#include "common/base/alloc.h"
#include "common/layer.h"
#include "common/measure/turns.h"
#include "common/report/transport.h"

#include <inttypes.h>
#include <string.h>

enum { MIN_WIDTH = 14, RATIO_WIDTH = 8, INTERVAL_WIDTH = 16 };

/* Appends a fact's values, without the "(library)" that says how they are known. */
static void append_fact(char *text, size_t capacity, const struct cb_launch *launch, const char *key)
{
    for (const struct cb_fact *fact = launch->facts; fact < launch->facts + launch->fact_count; fact++) {
        if (strcmp(fact->key, key) != 0)
            continue;
        cb_text_append(text, capacity, "%s", text[0] ? "," : "");
        for (const char *c = fact->value; *c; c++) {
            if (cb_text_after(c, "(library)") && strcmp(key, "path") != 0)
                c += strlen("(library)") - 1;
            else
                cb_text_append(text, capacity, "%c", *c);
        }
    }
}

static void describe_layer(struct cb_launch *launch, int index)
{
    struct cb_layer_use *layer = &launch->layers[index];
    struct cb_launch *own = cb_alloc(1, sizeof *own);
    *own = *launch;
    own->survey = *cb_survey_of_layer(launch, index);
    own->fact_count = own->warnings.count = 0;
    cb_transport_describe(own);
    snprintf(layer->version, sizeof layer->version, "%s", layer->raw ? layer->raw->version : launch->mpi);
    append_fact(layer->path, sizeof layer->path, own, "path");
    append_fact(layer->transport, sizeof layer->transport, own, "ucx");
    if (layer->transport[0]) {
        layer->device[0] = '\0';
        cb_append_ucx_devices(layer->device, sizeof layer->device, layer->transport);
    }
    append_fact(layer->transport, sizeof layer->transport, own, "provider");
    if (!layer->transport[0])
        append_fact(layer->transport, sizeof layer->transport, own, "pml");
    append_fact(layer->device, sizeof layer->device, own, "device");
    for (int i = 0; index > 0 && i < own->warnings.count; i++) {
        bool is_new = true;
        for (int known = 0; known < launch->warnings.count; known++)
            is_new &= strcmp(launch->warnings.text[known], own->warnings.text[i]) != 0;
        if (is_new)
            cb_warn(&launch->warnings, "(%s) %s", layer->word, own->warnings.text[i]);
    }
    free(own);
}

void cb_layers_describe(struct cb_launch *launch)
{
    for (int i = 0; i < launch->layer_count; i++) {
        describe_layer(launch, i);
        cb_launch_add_fact(launch, "layer", launch->layers[i].word, "");
    }
    if (launch->layer_count == 1)
        cb_launch_add_fact(launch, "layer_version", launch->layers[0].version, "");
}

static const char *or_unknown(const char *text)
{
    return text[0] ? text : "unknown";
}

static void print_header(FILE *out, const struct cb_launch *launch)
{
    fprintf(out, "# %s %s: layers in alternation\n", launch->program->name, PACKAGE_VERSION);
    cb_launch_print(out, launch);
    for (const struct cb_layer_use *layer = launch->layers; layer < launch->layers + launch->layer_count;
         layer++)
        fprintf(out, "# %s: version=%s; path=%s; transport=%s; device=%s;\n", layer->word, layer->version,
                layer->path, or_unknown(layer->transport), or_unknown(layer->device));
    fprintf(out,
            "# A result is the median of %d turns. A ratio is the median of those turns' ratios, and is "
            "followed by its\n"
            "# 96%% confidence interval.\n",
            CB_TURNS);
}

static bool is_latency(const struct cb_sheet *sheet)
{
    return sheet->table->benchmark->family->metric == CB_LATENCY;
}

static int result_width(const struct cb_layer_use *layer)
{
    return (int)cb_max(MIN_WIDTH, (int64_t)strlen(layer->word) + (int64_t)sizeof "  (MB/s)");
}

static int ratio_width(const struct cb_launch *launch, int layer)
{
    return (int)cb_max(RATIO_WIDTH,
                       (int64_t)(strlen(launch->layers[0].word) + strlen(launch->layers[layer].word) + 3));
}

static void begin_table(struct cb_sheet *sheet)
{
    const struct cb_launch *launch = sheet->launch;
    char heading[300];
    fprintf(sheet->out, "\n# %s, %d ranks\n%-10s", sheet->table->benchmark->title,
            sheet->table->membership.group_size, "# Size");
    for (int i = 0; i < launch->layer_count; i++) {
        snprintf(heading, sizeof heading, "%s (%s)", launch->layers[i].word,
                 is_latency(sheet) ? "us" : "MB/s");
        fprintf(sheet->out, "%*s", result_width(&launch->layers[i]), heading);
    }
    for (int i = 1; i < launch->layer_count; i++) {
        snprintf(heading, sizeof heading, "%s/%s", launch->layers[0].word, launch->layers[i].word);
        fprintf(sheet->out, "%*s%*s", ratio_width(launch, i), heading, INTERVAL_WIDTH, "Interval");
    }
    fputs(launch->settings->method.validate ? "  Validation\n" : "\n", sheet->out);
}

static void print_point(const struct cb_sheet *sheet, int index)
{
    const struct cb_launch *launch = sheet->launch;
    const struct cb_row *rows = sheet->rows + (ptrdiff_t)index * sheet->rows_per_point;
    /* If a layer has delivered wrong data, the error message says so. */
    for (int i = 0; i < launch->layer_count; i++)
        if (!rows[i].benchmark)
            return;
    fprintf(sheet->out, "%-10" PRId64, rows[0].bytes);
    for (int i = 0; i < launch->layer_count; i++)
        fprintf(sheet->out, " %*.2f", result_width(&launch->layers[i]) - 1,
                is_latency(sheet) ? rows[i].measured.time_us : rows[i].measured.mb_per_s);
    for (const struct cb_row *row = rows + 1; row < rows + launch->layer_count; row++) {
        char interval[80];
        snprintf(interval, sizeof interval, "%.2f to %.2f",
                 is_latency(sheet) ? row->time_ratio_low : 1 / row->time_ratio_high,
                 is_latency(sheet) ? row->time_ratio_high : 1 / row->time_ratio_low);
        fprintf(sheet->out, " %*.2f %*s", ratio_width(launch, (int)(row - rows)) - 1,
                is_latency(sheet) ? row->time_ratio : 1 / row->time_ratio, INTERVAL_WIDTH - 1, interval);
    }
    fprintf(sheet->out, "%*s\n", rows[0].validation ? 12 : 0, rows[0].validation ? rows[0].validation : "");
}

static void end_table(const struct cb_sheet *sheet)
{
    (void)sheet;
}

const struct cb_view cb_layers_view = {
    .header = print_header, .begin_table = begin_table, .point = print_point, .end_table = end_table};
