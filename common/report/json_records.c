#include "common/report/json_records.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/cli/writers.h"
#include "common/report/fields.h"
#include "common/report/transport.h"
#include "common/report/warnings.h"

#include <string.h>

/* The version of the records' format. Adding a field does not change it. */
enum { SCHEMA = 1 };

struct cb_json cb_json_record(FILE *out, const char *type, const struct cb_launch *launch)
{
    struct cb_json json = {.out = out};
    cb_json_open(&json, NULL, '{');
    cb_json_text(&json, "type", type);
    cb_json_text(&json, "run_id", launch->run_id);
    return json;
}

void cb_json_finish(struct cb_json *json)
{
    cb_json_close(json, '}');
    fputc('\n', json->out);
}

static void add_warnings(struct cb_json *json, const struct cb_warnings *warnings)
{
    cb_json_open(json, "warnings", '[');
    for (int i = 0; i < warnings->count; i++)
        cb_json_text(json, NULL, warnings->text[i]);
    cb_json_close(json, ']');
}

/* The record shows the method that was really used, so the launch's three parts replace the user's. */
static void add_settings(struct cb_json *json, const struct cb_launch *launch)
{
    struct cb_settings *settings = cb_alloc(1, sizeof *settings);
    *settings = *launch->settings;
    settings->method = launch->method;
    settings->policy = launch->policy;
    settings->call = launch->call;
    cb_settings_write(json, launch->program, settings);
    free(settings);
}

static void add_labels(struct cb_json *json, const struct cb_output_settings *output)
{
    cb_json_open(json, "labels", '{');
    for (int i = 0; i < output->label_count; i++) {
        char key[CB_MAX_LABEL];
        memcpy(key, output->labels[i], sizeof key);
        size_t length = strcspn(key, "=");
        key[length] = '\0';
        cb_json_text(json, key, key + length + 1);
    }
    cb_json_close(json, '}');
}

static void add_placement(struct cb_json *json, const struct cb_launch *launch)
{
    const struct cb_placement *placement = launch->placement;
    cb_json_count(json, "ranks", placement->ranks);
    cb_json_count(json, "nodes", placement->nodes);
    cb_json_text(json, "pairs", launch->pair_kind);
    cb_json_open(json, "hosts", '[');
    for (int node = 0; node < placement->nodes; node++)
        cb_json_text(json, NULL, placement->hosts[node]);
    cb_json_close(json, ']');
    cb_json_open(json, "binding", '[');
    for (int rank = 0; rank < placement->ranks; rank++) {
        cb_json_open(json, NULL, '{');
        cb_json_count(json, "node", placement->node_of[rank]);
        cb_json_text_or_null(json, "cpus", placement->bindings[rank]);
        cb_json_text_or_null(json, "cores", placement->topologies[rank].cores);
        cb_json_text_or_null(json, "caches", placement->topologies[rank].caches);
        cb_json_text_or_null(json, "sockets", placement->topologies[rank].sockets);
        cb_json_close(json, '}');
    }
    cb_json_close(json, ']');
}

static void add_conditions(struct cb_json *json, const struct cb_conditions *conditions)
{
    cb_json_open(json, "conditions", '{');
    for (int i = 0; i < CB_CONDITIONS; i++)
        cb_json_text(json, cb_condition_names[i], conditions->values[i][0] ? conditions->values[i] : NULL);
    cb_json_close(json, '}');
}

static void add_left_out(struct cb_json *json, const struct cb_launch *launch)
{
    cb_json_open(json, "left_out", '[');
    for (int index = 0; index < launch->table_count; index++) {
        const struct cb_table *table = &launch->tables[index];
        for (int i = 0; i < table->left_out_count; i++) {
            cb_json_open(json, NULL, '{');
            cb_json_text(json, "benchmark", table->benchmark->name);
            cb_json_count(json, "ranks", table->membership.group_size);
            cb_json_count(json, "bytes", table->left_out[i].bytes);
            cb_json_close(json, '}');
        }
    }
    cb_json_close(json, ']');
}

static void add_layers(struct cb_json *json, const struct cb_launch *launch)
{
    if (launch->layer_count == 0)
        return;
    cb_json_open(json, "layers", '[');
    for (const struct cb_layer_use *layer = launch->layers; layer < launch->layers + launch->layer_count;
         layer++) {
        cb_json_open(json, NULL, '{');
        cb_json_text(json, "layer", layer->word);
        cb_json_text_or_null(json, "version", layer->version);
        cb_json_text_or_null(json, "path", layer->path);
        cb_json_text_or_null(json, "transport", layer->transport);
        cb_json_text_or_null(json, "device", layer->device);
        cb_json_close(json, '}');
    }
    cb_json_close(json, ']');
}

void cb_json_run(FILE *out, const struct cb_launch *launch)
{
    struct cb_json json = cb_json_record(out, "run", launch);
    cb_json_count(&json, "schema", SCHEMA);
    cb_json_text(&json, "version", PACKAGE_VERSION);
    cb_json_text(&json, "date", launch->utc_date);
    cb_json_text(&json, "program", launch->program->name);
    cb_json_open(&json, "command", '[');
    for (char **word = launch->argv; *word; word++)
        cb_json_text(&json, NULL, *word);
    cb_json_close(&json, ']');
    add_settings(&json, launch);
    add_labels(&json, &launch->settings->output);
    cb_json_text(&json, "mpi", launch->mpi);
    cb_json_text(&json, "mpi_version", launch->mpi_version);
    add_placement(&json, launch);
    add_conditions(&json, &launch->conditions);
    cb_transport_json(&json, launch);
    add_layers(&json, launch);
    add_left_out(&json, launch);
    add_warnings(&json, &launch->warnings);
    cb_json_finish(&json);
}

static void add_field(struct cb_json *json, const char *key, struct cb_field field, const struct cb_row *row)
{
    char cell[CB_MAX_CELL];
    bool has_value = cb_field_format(field, row, -1, cell);
    if (has_value && field.kind != CB_TEXT)
        cb_json_raw(json, key, cell);
    else
        cb_json_text(json, key, has_value ? cell : NULL);
}

static void add_rank_times(struct cb_json *json, const struct cb_launch *launch, const struct cb_row *row)
{
    cb_json_open(json, "per_rank", '[');
    for (int i = 0; i < row->rank_count; i++) {
        cb_json_open(json, NULL, '{');
        cb_json_count(json, "rank", row->rank_times[i].rank);
        cb_json_text(json, "host", cb_host_of(launch->placement, row->rank_times[i].rank));
        cb_json_real(json, "avg_us", row->rank_times[i].us);
        cb_json_close(json, '}');
    }
    cb_json_close(json, ']');
}

void cb_json_row(FILE *out, const struct cb_launch *launch, const struct cb_row *row)
{
    const struct cb_output_settings *output = &launch->settings->output;
    struct cb_json json = cb_json_record(out, "row", launch);
    for (int i = 0; i < cb_field_count; i++)
        add_field(&json, cb_row_fields[i].name, cb_row_fields[i], row);
    if (output->tail_count > 0) {
        cb_json_open(&json, "tails", '{');
        for (int i = 0; i < output->tail_count; i++) {
            char key[16];
            snprintf(key, sizeof key, "p%d", output->tails[i]);
            add_field(&json, key, cb_field_of_percentile(i), row);
        }
        cb_json_close(&json, '}');
    }
    if (row->rank_count > 0)
        add_rank_times(&json, launch, row);
    if (row->delay_count > 0)
        cb_json_reals(&json, "arrival_delays_us", row->delays_us, row->delay_count);
    struct cb_warnings warnings = {0};
    cb_warn_of_row(row, &warnings);
    add_warnings(&json, &warnings);
    cb_json_finish(&json);
}

void cb_json_end(FILE *out, const struct cb_launch *launch, const struct cb_error *error)
{
    struct cb_json json = cb_json_record(out, "end", launch);
    cb_json_count(&json, "status", error->status);
    if (error->status != CB_OK)
        cb_json_text(&json, "reason", error->text);
    cb_json_finish(&json);
}

void cb_json_end_if_cut_short(int fd, const struct cb_launch *launch)
{
    /* The watchdog completes this record with the status and the reason, so it must outlive the call. */
    static char record[100];
    snprintf(record, sizeof record, "{\"type\":\"end\",\"run_id\":\"%s\",", launch->run_id);
    cb_watchdog_set_end_record(fd, record);
}
