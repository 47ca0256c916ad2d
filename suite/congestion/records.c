#include "suite/congestion/records.h"

#include "common/base/numbers.h"
#include "common/cli/scan.h"
#include "common/report/csv.h"
#include "common/report/json_records.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A stored distribution joins this many bins into one, which is then at most 3% wide. */
enum { JOINED_BINS = 8 };

/* A text, or else a number. NaN is written as null, or as an empty cell. A list ends with a NULL key. */
struct field {
    const char *key, *text;
    double number;
    bool is_literal; /* the text is JSON's true or false */
};

static void print_cell(FILE *out, const char *column, const struct field *field)
{
    while (field->key && strcmp(field->key, column) != 0)
        field++;
    fputc(',', out);
    if (field->text)
        cb_csv_text(out, field->text);
    else if (field->key && isfinite(field->number))
        fprintf(out, "%.10g", field->number);
}

/* Writes a line of the CSV file, with those fields that have a column, and begins the same JSON record. The
 * caller finishes that if its `out` is not NULL. */
static struct cb_json store(struct cb_report *report, const struct cb_congestion_results *results,
                            const char *type, const struct field *fields)
{
    if (report->csv.text) {
        cb_csv_begin_line(report->csv.text, report->launch);
        fprintf(report->csv.text, ",%s", type);
        struct cb_fields columns = cb_fields(strstr(CB_CONGESTION_CSV_HEADING, "name,"), ',');
        while (cb_fields_next(&columns) && columns.rest)
            print_cell(report->csv.text, columns.field, fields);
        fprintf(report->csv.text, ",%" PRId64, results->own->seed);
        cb_csv_end_line(&report->csv, report->launch, NULL);
    }
    if (!report->json.text)
        return (struct cb_json){0};
    struct cb_json json = cb_json_record(report->json.text, type, report->launch);
    for (const struct field *field = fields; field->key; field++) {
        if (field->is_literal)
            cb_json_raw(&json, field->key, field->text);
        else if (field->text)
            cb_json_text_or_null(&json, field->key, field->text);
        else if (strcmp(field->key, "bytes") == 0)
            cb_json_count(&json, field->key, (int64_t)field->number);
        else
            cb_json_real(&json, field->key, field->number);
    }
    return json;
}

static void store_congestor(struct cb_report *report, const struct cb_congestion_results *results, int role)
{
    const struct cb_congestor_result *congestor = &results->congestors[role];
    const struct field fields[] = {
        {"name", .text = cb_congestor_names[role]},
        {"bytes", .number = (double)results->own->bytes[CB_CONGESTOR_SIZE]},
        {"total_mb_per_s", .number = congestor->total_mb_per_s},
        {"link_mb_per_s", .number = congestor->link_mb_per_s},
        {"share_pct", .number = congestor->share_pct},
        {"ranks", .number = results->roles->of[role].count * results->roles->ranks_per_node},
        {"weak", .text = congestor->is_weak ? "true" : "false", .is_literal = true},
        {0}};
    struct cb_json json = store(report, results, "congestor", fields);
    if (!json.out)
        return;
    cb_json_open(&json, "hosts", '[');
    for (int i = 0; i < results->roles->of[role].count; i++)
        cb_json_text(&json, NULL, results->placement->hosts[results->roles->of[role].nodes[i]]);
    cb_json_close(&json, ']');
    cb_json_finish(&json);
}

static void store_impact(struct cb_report *report, const struct cb_congestion_results *results, int test,
                         enum cb_statistic statistic)
{
    const struct cb_traffic_kind *kind = results->list->tests[test];
    const struct cb_impact *impact = &results->tests[test].impacts[statistic];
    const struct field fields[] = {
        {"name", .text = kind->name},
        {"bytes", .number = (double)results->own->bytes[kind->size]},
        {"statistic", .text = cb_statistic_name(statistic)},
        {"quiet_us", .number = cb_congestion_us(results, test, impact->ns[CB_QUIET])},
        {"loaded_us", .number = cb_congestion_us(results, test, impact->ns[CB_LOADED])},
        {"quiet_mb_per_s", .number = cb_congestion_mb_per_s(results, test, impact->ns[CB_QUIET])},
        {"loaded_mb_per_s", .number = cb_congestion_mb_per_s(results, test, impact->ns[CB_LOADED])},
        {"factor", .number = impact->factor},
        {"factor_low", .number = impact->low},
        {"factor_high", .number = impact->high},
        {"withheld", .text = results->tests[test].withheld},
        {"lost_pct", .number = results->tests[test].lost_pct},
        {0}};
    struct cb_json json = store(report, results, "impact", fields);
    if (json.out)
        cb_json_finish(&json);
}

static void store_victim(struct cb_report *report, const struct cb_congestion_results *results,
                         const struct cb_victim_result *victim)
{
    const struct field fields[] = {{"name", .text = results->placement->hosts[victim->node]},
                                   {"quiet_us", .number = exp(victim->log_us[CB_QUIET])},
                                   {"loaded_us", .number = exp(victim->log_us[CB_LOADED])},
                                   {"factor", .number = victim->factor},
                                   {0}};
    struct cb_json json = store(report, results, "victim", fields);
    if (json.out)
        cb_json_finish(&json);
}

/* Each bin that is not empty becomes a pair: the mean time of its iterations, and their share in per cent. */
static void store_distribution(struct cb_report *report, const struct cb_congestion_results *results,
                               int test, int condition)
{
    struct cb_times pooled = cb_test_times_pooled(&results->tests[test].times, condition);
    const struct cb_histogram *histogram = &pooled.histogram;
    struct cb_json json = cb_json_record(report->json.text, "distribution", report->launch);
    cb_json_text(&json, "name", results->list->tests[test]->name);
    cb_json_count(&json, "bytes", results->own->bytes[results->list->tests[test]->size]);
    cb_json_bool(&json, "loaded", condition == CB_LOADED);
    cb_json_open(&json, "bins", '[');
    for (int octave = 0; octave < CB_HISTOGRAM_OCTAVES; octave++) {
        for (int first = 0; histogram->octaves[octave] && first < CB_TIME_BINS; first += JOINED_BINS) {
            int64_t count = 0;
            double sum_ns = 0;
            for (int bin = first; bin < first + JOINED_BINS; bin++) {
                count += histogram->octaves[octave][bin];
                sum_ns +=
                    (double)histogram->octaves[octave][bin] * cb_histogram_value(histogram, octave, bin);
            }
            if (count == 0)
                continue;
            cb_json_open(&json, NULL, '[');
            cb_json_real(&json, NULL, cb_congestion_us(results, test, sum_ns / (double)count));
            cb_json_real(&json, NULL, 100 * (double)count / (double)histogram->total);
            cb_json_close(&json, ']');
        }
    }
    cb_json_close(&json, ']');
    cb_json_finish(&json);
    cb_histogram_free(&pooled.histogram);
}

static void store_run(struct cb_report *report, const struct cb_congestion_results *results)
{
    struct cb_json json = cb_json_record(report->json.text, "congestion", report->launch);
    cb_json_count(&json, "blocks", results->blocks);
    cb_json_real(&json, "seconds", results->seconds);
    cb_json_real(&json, "link_rate_mb_per_s", results->link_mb_per_s > 0 ? results->link_mb_per_s : NAN);
    cb_json_finish(&json);
}

bool cb_congestion_store(struct cb_report *report, const struct cb_congestion_results *results,
                         struct cb_error *error)
{
    for (int role = 0; role < CB_CONGESTORS; role++)
        if (results->roles->of[role].count > 0)
            store_congestor(report, results, role);
    for (int test = 0; test < results->list->count; test++) {
        for (int statistic = 0; statistic < CB_STATISTICS; statistic++)
            store_impact(report, results, test, statistic);
        for (int condition = 0; report->json.text && condition < 1 + results->loaded; condition++)
            store_distribution(report, results, test, condition);
    }
    for (int i = 0; results->loaded && i < results->roles->of[CB_VICTIM].count; i++)
        store_victim(report, results, &results->victims[i]);
    if (report->json.text)
        store_run(report, results);
    return cb_report_commit(report, error);
}
