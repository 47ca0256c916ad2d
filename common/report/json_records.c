#include "common/report/json_records.h"

#include "common/base/watchdog.h"
#include "common/report/fields.h"
#include "common/report/transport.h"

#include <inttypes.h>
#include <string.h>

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

static void add_notes(struct cb_json *json, const struct cb_notes *notes)
{
    cb_json_open(json, "warnings", '[');
    for (int i = 0; i < notes->count; i++)
        cb_json_text(json, NULL, notes->text[i]);
    cb_json_close(json, ']');
}

static void add_method(struct cb_json *json, const struct cb_launch *launch)
{
    const struct cb_settings *settings = launch->settings;
    cb_json_bool(json, "classic", settings->classic);
    cb_json_text(json, "start", launch->start);
    cb_json_text(json, "root", launch->root);
    cb_json_text(json, "touch", launch->touch);
    cb_json_text(json, "policy", launch->policy);
    cb_json_text(json, "suite", cb_dialect_of(launch->program) == CB_IMB ? "imb" : "osu");
    cb_json_text(json, "timer", launch->timer);
    cb_json_text(json, "pairs", cb_pairs_names[settings->pairs]);
    cb_json_count(json, "iterations",
                  settings->rounds.given ? settings->rounds.otherwise : settings->imb_rounds);
    cb_json_count(json, "warmup", settings->imb_warmup ? settings->warmup.otherwise : 0);
    cb_json_count(json, "shuffle", settings->shuffle ? settings->shuffle_seed : CB_UNSET);
    cb_json_count(json, "cache_bytes", settings->cache_bytes);
    cb_json_count(json, "multi", settings->multi);
    cb_json_bool(json, "validation", settings->validate);
    struct cb_call call = cb_table_call(&launch->tables[0], settings, launch->tables[0].points[0], 0);
    bool one_sided = cb_has(launch->tables[0].benchmark, CB_ONE_SIDED);
    cb_json_text(json, "window_kind", one_sided ? cb_window_names[call.window_kind] : NULL);
    cb_json_text(json, "sync", one_sided ? cb_epoch_names[call.epoch] : NULL);
    cb_json_bool(json, "in_place", settings->in_place);
    cb_json_bool(json, "multiple_buffers", settings->multiple_buffers);
    char map[48] = "";
    if (settings->map_rows > 1 && settings->map_columns > 1)
        snprintf(map, sizeof map, "%" PRId64 "x%" PRId64, settings->map_rows, settings->map_columns);
    cb_json_text(json, "map", map[0] ? map : NULL);
}

static void add_settings(struct cb_json *json, const struct cb_launch *launch)
{
    const struct cb_settings *settings = launch->settings;
    cb_json_open(json, "settings", '{');
    if (cb_has_one_method(launch->program))
        add_method(json, launch);
    cb_json_open(json, "expect", '[');
    for (int i = 0; i < settings->expectation_count; i++) {
        char word[CB_MAX_EXPECTATION];
        cb_expectation_word(&settings->expectations[i], word);
        cb_json_text(json, NULL, word);
    }
    cb_json_close(json, ']');
    cb_json_real(json, "timeout_s", settings->timeout_s);
    cb_json_close(json, '}');
}

static void add_labels(struct cb_json *json, const struct cb_settings *settings)
{
    cb_json_open(json, "labels", '{');
    for (int i = 0; i < settings->label_count; i++) {
        char key[CB_MAX_LABEL];
        memcpy(key, settings->labels[i], sizeof key);
        size_t length = strcspn(key, "=");
        key[length] = '\0';
        cb_json_text(json, key, key + length + 1);
    }
    cb_json_close(json, '}');
}

static void add_list(struct cb_json *json, const char *key, const char *list)
{
    cb_json_text(json, key, *list ? list : NULL);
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
        add_list(json, "cpus", placement->bindings[rank]);
        add_list(json, "cores", placement->topologies[rank].cores);
        add_list(json, "caches", placement->topologies[rank].caches);
        add_list(json, "sockets", placement->topologies[rank].sockets);
        cb_json_close(json, '}');
    }
    cb_json_close(json, ']');
}

void cb_json_run(FILE *out, const struct cb_launch *launch)
{
    struct tm utc;
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&launch->date, &utc));

    struct cb_json json = cb_json_record(out, "run", launch);
    cb_json_count(&json, "schema", SCHEMA);
    cb_json_text(&json, "version", PACKAGE_VERSION);
    cb_json_text(&json, "date", date);
    cb_json_text(&json, "program", launch->program->name);
    cb_json_open(&json, "command", '[');
    for (char **word = launch->argv; *word; word++)
        cb_json_text(&json, NULL, *word);
    cb_json_close(&json, ']');
    add_settings(&json, launch);
    add_labels(&json, launch->settings);
    cb_json_text(&json, "mpi", launch->mpi);
    cb_json_text(&json, "mpi_version", launch->mpi_version);
    add_placement(&json, launch);
    cb_transport_json(&json, launch);
    add_notes(&json, &launch->warnings);
    cb_json_finish(&json);
}

static void add_field(struct cb_json *json, const char *key, struct cb_field field, const struct cb_row *row)
{
    char cell[CB_MAX_CELL];
    bool measured = cb_field_format(field, row, -1, cell);
    if (measured && field.kind != CB_TEXT)
        cb_json_raw(json, key, cell);
    else
        cb_json_text(json, key, measured ? cell : NULL);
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
    const struct cb_settings *settings = launch->settings;
    struct cb_json json = cb_json_record(out, "row", launch);
    for (int i = 0; i < cb_field_count; i++)
        add_field(&json, cb_fields_of_row[i].name, cb_fields_of_row[i], row);
    if (settings->tail_count > 0) {
        cb_json_open(&json, "tails", '{');
        for (int i = 0; i < settings->tail_count; i++) {
            char key[16];
            snprintf(key, sizeof key, "p%d", settings->tails[i]);
            add_field(&json, key, cb_field_of_tail(i), row);
        }
        cb_json_close(&json, '}');
    }
    if (row->rank_count > 0)
        add_rank_times(&json, launch, row);
    struct cb_notes doubts = {0};
    cb_row_doubts(row, &doubts);
    add_notes(&json, &doubts);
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
    static char record[100];
    snprintf(record, sizeof record, "{\"type\":\"end\",\"run_id\":\"%s\",", launch->run_id);
    cb_watchdog_last_words(fd, record);
}
