#include "suite/check/records.h"

#include "common/base/text.h"
#include "common/report/csv.h"
#include "common/report/json_records.h"
#include "suite/check/wording.h"

#include <math.h>

static double or_null(double positive)
{
    return positive > 0 ? positive : NAN;
}

static const char *text_or_null(const char *text)
{
    return text[0] ? text : NULL;
}

void cb_records_node(struct cb_report *report, int node, const struct cb_inventory *inventory)
{
    if (!report->json.text)
        return;
    struct cb_json json = cb_json_record(report->json.text, "node", report->launch);
    cb_json_text(&json, "host", report->launch->placement->hosts[node]);
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++)
        cb_json_text(&json, cb_aspect_names[aspect], text_or_null(inventory->facts.text[aspect]));
    cb_json_open(&json, "ports", '[');
    for (int i = 0; i < inventory->devices.count; i++) {
        const struct cb_device *device = &inventory->devices.device[i];
        cb_json_open(&json, NULL, '{');
        cb_json_text(&json, "name", device->name);
        cb_json_text(&json, "kind", cb_path_kind_name(device->kind));
        cb_json_text(&json, "driver", text_or_null(device->driver));
        cb_json_text(&json, "state", text_or_null(device->state));
        cb_json_real(&json, "gbit_per_s", or_null(device->gbit_per_s));
        cb_json_count(&json, "errors", device->errors);
        cb_json_close(&json, '}');
    }
    cb_json_close(&json, ']');
    cb_json_finish(&json);
}

static void json_hosts(struct cb_json *json, const struct cb_launch *launch, struct cb_pair pair)
{
    cb_json_text(json, "host_a", launch->placement->hosts[pair.a]);
    cb_json_text(json, "host_b", launch->placement->hosts[pair.b]);
}

void cb_records_test(struct cb_report *report, struct cb_pair pair, enum cb_load load, int round,
                     const struct cb_outcome *outcome)
{
    const struct cb_launch *launch = report->launch;
    const char *type = load == CB_IN_SWEEP ? "pair" : "retest";
    const struct {
        const char *name, *text;
    } words[] = {
        {"host_a", launch->placement->hosts[pair.a]},
        {"host_b", launch->placement->hosts[pair.b]},
        {"path", cb_path_kind_name(outcome->path.kind)},
        {"path_known", cb_known_names[outcome->path.known]},
    };
    /* A negative one was not measured. */
    const struct {
        const char *name;
        double value;
        int decimals;
    } numbers[] = {
        {"latency_us", outcome->latency_us, 3},
        {"a_to_b_mb_per_s", outcome->mb_per_s[0], 3},
        {"b_to_a_mb_per_s", outcome->mb_per_s[1], 3},
        {"a_wrong_bytes", outcome->wrong_bytes[0], 0},
        {"b_wrong_bytes", outcome->wrong_bytes[1], 0},
        {"a_errors", outcome->errors[0], 0},
        {"b_errors", outcome->errors[1], 0},
        {"link_gbit_per_s", outcome->gbit_per_s > 0 ? outcome->gbit_per_s : -1, 3},
    };
    char cells[CB_LENGTH(numbers)][48] = {""};
    for (int i = 0; i < CB_LENGTH(numbers); i++)
        if (numbers[i].value >= 0)
            cb_text_append(cells[i], sizeof cells[i], "%.*f", numbers[i].decimals, numbers[i].value);

    if (report->json.text) {
        struct cb_json json = cb_json_record(report->json.text, type, launch);
        cb_json_count(&json, "round", round);
        cb_json_bool(&json, "alone", load == CB_ALONE);
        for (int i = 0; i < CB_LENGTH(words); i++)
            cb_json_text(&json, words[i].name, words[i].text);
        for (int i = 0; i < CB_LENGTH(numbers); i++)
            cb_json_raw(&json, numbers[i].name, cells[i][0] ? cells[i] : "null");
        cb_json_finish(&json);
    }
    FILE *csv = report->csv.text;
    if (csv) {
        cb_csv_begin_line(csv, launch);
        fprintf(csv, ",%s,%d,%s", type, round, load == CB_ALONE ? "true" : "false");
        for (int i = 0; i < CB_LENGTH(words); i++) {
            fputc(',', csv);
            cb_csv_text(csv, words[i].text);
        }
        for (int i = 0; i < CB_LENGTH(numbers); i++)
            fprintf(csv, ",%s", cells[i]);
        cb_csv_end_line(&report->csv, launch, NULL);
    }
}

static void json_ladder(FILE *out, const struct cb_check_results *results)
{
    const struct cb_ladder *ladder = &results->ladder;
    struct cb_json json = cb_json_record(out, "ladder", results->launch);
    json_hosts(&json, results->launch, ladder->pair);
    cb_json_count(&json, "bytes", CB_CHECK_MESSAGE_BYTES);
    cb_json_count(&json, "window", CB_CHECK_WINDOW);
    cb_json_count(&json, "ranks", ladder->ranks);
    cb_json_real(&json, "one_message_mb_per_s", ladder->mb_per_s[CB_ONE_MESSAGE]);
    cb_json_real(&json, "window_mb_per_s", ladder->mb_per_s[CB_ONE_WINDOW]);
    cb_json_real(&json, "every_rank_mb_per_s", ladder->mb_per_s[CB_EVERY_RANK]);
    cb_json_real(&json, "link_mb_per_s", ladder->link_mb_per_s);
    cb_json_text(&json, "text", cb_wording_ladder(ladder));
    cb_json_finish(&json);
}

static void json_finding(FILE *out, const struct cb_check_results *results, const struct cb_finding *finding)
{
    char text[CB_MAX_SENTENCE];
    cb_wording_finding(results, finding, text);
    struct cb_json json = cb_json_record(out, "finding", results->launch);
    cb_json_text(&json, "fault", cb_fault_names[finding->fault]);
    cb_json_text(&json, "scope", cb_scope_names[finding->scope]);
    cb_json_text(&json, "host",
                 finding->scope == CB_OF_NODE ? cb_results_host(results, finding->node) : NULL);
    json_hosts(&json, results->launch, finding->pair);
    cb_json_count(&json, "links", finding->links);
    cb_json_count(&json, "retests", finding->retests);
    cb_json_text(&json, "way", finding->fault == CB_LOW_BANDWIDTH ? cb_way_names[finding->way] : NULL);
    cb_json_real(&json, "figure", or_null(finding->figure));
    cb_json_real(&json, "peers", or_null(finding->peers));
    cb_json_real(&json, "limit", or_null(finding->limit));
    cb_json_text(&json, "text", text);
    cb_json_finish(&json);
}

void cb_records_conclusion(struct cb_report *report, const struct cb_check_results *results)
{
    FILE *out = report->json.text;
    if (!out)
        return;
    json_ladder(out, results);
    for (int i = 0; i < results->verdict.finding_count; i++)
        json_finding(out, results, &results->verdict.findings[i]);

    enum cb_status status = cb_verdict_status(&results->verdict);
    struct cb_json json = cb_json_record(out, "verdict", results->launch);
    cb_json_text(&json, "result",
                 status == CB_OK            ? "pass"
                 : status == CB_UNCONFIRMED ? "unconfirmed"
                                            : "fail");
    cb_json_bool(&json, "compared", results->matrix.nodes > 2);
    cb_json_count(&json, "rounds", results->rounds);
    cb_json_count(&json, "pairs", results->pairs);
    cb_json_count(&json, "retests", results->retests);
    cb_json_count(&json, "findings", results->verdict.finding_count);
    cb_json_count(&json, "unsettled", results->verdict.unsettled);
    cb_json_finish(&json);
}
