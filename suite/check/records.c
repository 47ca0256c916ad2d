#include "suite/check/records.h"

#include "common/base/text.h"
#include "common/report/csv.h"
#include "common/report/json_records.h"
#include "common/report/ports.h"
#include "suite/check/notes.h"
#include "suite/check/wording.h"

#include <math.h>
#include <stdlib.h>

static double or_null(double positive)
{
    return positive > 0 ? positive : NAN;
}

void cb_records_node(struct cb_report *report, const struct cb_inventory *inventory)
{
    if (!report->json.text)
        return;
    struct cb_json json = cb_json_record(report->json.text, "node", report->launch);
    cb_json_text(&json, "host", report->launch->placement->hosts[inventory->node]);
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++)
        cb_json_text_or_null(&json, cb_aspect_names[aspect], inventory->facts[aspect]);
    cb_json_open(&json, "ports", '[');
    for (const struct cb_stock *port = inventory->ports; port < inventory->ports + inventory->port_count;
         port++) {
        cb_json_open(&json, NULL, '{');
        cb_port_json(&json, &port->device, &port->card);
        cb_json_count(&json, "errors", port->errors);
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

void cb_records_test(struct cb_report *report, struct cb_pair pair, struct cb_occasion occasion,
                     const struct cb_outcome *outcome)
{
    const struct cb_launch *launch = report->launch;
    /* Scripts count on one "pair" for each pair of nodes. */
    static const char *const types[2][2] = {{"pair", "retest"}, {"rail_pair", "rail_retest"}};
    const char *type = types[occasion.rail > 0][occasion.retest];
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
        cb_json_count(&json, "round", occasion.round);
        cb_json_count(&json, "rail", occasion.rail);
        cb_json_bool(&json, "alone", occasion.alone);
        for (int i = 0; i < CB_LENGTH(words); i++)
            cb_json_text(&json, words[i].name, words[i].text);
        for (int i = 0; i < CB_LENGTH(numbers); i++)
            cb_json_raw(&json, numbers[i].name, cells[i][0] ? cells[i] : "null");
        cb_json_count(&json, "a_lost_pct", outcome->lost_pct[0]);
        cb_json_count(&json, "b_lost_pct", outcome->lost_pct[1]);
        cb_json_finish(&json);
    }
    FILE *csv = report->csv.text;
    if (csv) {
        cb_csv_begin_line(csv, launch);
        fprintf(csv, ",%s,%d,%s", type, occasion.round, occasion.alone ? "true" : "false");
        for (int i = 0; i < CB_LENGTH(words); i++) {
            fputc(',', csv);
            cb_csv_text(csv, words[i].text);
        }
        for (int i = 0; i < CB_LENGTH(numbers); i++)
            fprintf(csv, ",%s", cells[i]);
        cb_csv_end_line(&report->csv, launch, NULL);
    }
}

void cb_records_uplink_test(struct cb_report *report, const struct cb_check_results *results, int round,
                            const struct cb_group_test *test, const struct cb_outcome *outcome)
{
    if (!report->json.text)
        return;
    char name[CB_MAX_HOST];
    struct cb_json json = cb_json_record(report->json.text, "uplink_test", report->launch);
    cb_json_count(&json, "round", round);
    cb_json_count(&json, "rail", results->rail);
    cb_json_count(&json, "level", test->level);
    cb_json_text(&json, "switch_a", cb_wording_switch(results, test->level, test->switches[0], name));
    cb_json_text(&json, "switch_b", cb_wording_switch(results, test->level, test->switches[1], name));
    cb_json_count(&json, "pairs", test->count);
    cb_json_real(&json, "a_to_b_mb_per_s", outcome->mb_per_s[0]);
    cb_json_real(&json, "b_to_a_mb_per_s", outcome->mb_per_s[1]);
    cb_json_finish(&json);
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

static void json_list(struct cb_json *json, const char *key, char *list)
{
    cb_json_text(json, key, list);
    free(list);
}

static void json_switches(FILE *out, const struct cb_check_results *results, int level)
{
    const struct cb_level *switches = &results->switches.level[level];
    for (int index = 0; index < switches->count; index++) {
        struct cb_json json = cb_json_record(out, "switch", results->launch);
        cb_json_count(&json, "rail", results->rail);
        cb_json_count(&json, "level", level);
        cb_json_text(&json, "name", results->switches.inferred ? NULL : switches->names.names[index]);
        cb_json_open(&json, "hosts", '[');
        for (int i = switches->first[index]; i < switches->first[index + 1]; i++)
            cb_json_text(&json, NULL, cb_results_host(results, switches->nodes[i]));
        cb_json_close(&json, ']');
        cb_json_finish(&json);
    }
}

void cb_records_rail(struct cb_report *report, const struct cb_check_results *results)
{
    FILE *out = report->json.text;
    for (int level = 0; out && level < results->switches.levels; level++)
        json_switches(out, results, level);
    for (int node = 0; out && node < results->nodes.count; node++) {
        const struct cb_node_best *best = &results->matrix.best[node];
        if (best->links == 0)
            continue;
        struct cb_json json = cb_json_record(out, "node_speed", results->launch);
        cb_json_text(&json, "host", cb_results_host(results, node));
        cb_json_count(&json, "rail", results->rail);
        cb_json_text_or_null(&json, "ports", cb_nodes_text(&results->nodes, results->nodes.node[node].ports));
        cb_json_real(&json, "send_mb_per_s", best->speed[CB_BY_BANDWIDTH][0]);
        cb_json_real(&json, "receive_mb_per_s", best->speed[CB_BY_BANDWIDTH][1]);
        cb_json_real(&json, "latency_us", cb_value_of_speed(CB_BY_LATENCY, best->speed[CB_BY_LATENCY][0]));
        cb_json_real(&json, "share_pct", 100 * cb_node_share(best));
        cb_json_real(&json, "baseline_mb_per_s",
                     results->earlier.nodes ? or_null(results->earlier.nodes[node][CB_BY_BANDWIDTH]) : NAN);
        cb_json_finish(&json);
    }
}

static void json_node_notes(FILE *out, const struct cb_check_results *results, int index)
{
    const struct cb_node *node = &results->nodes.node[index];
    for (int i = 0; node->growths && i < node->growths->count; i++) {
        struct cb_json json = cb_json_record(out, "counter", results->launch);
        cb_json_text(&json, "host", cb_results_host(results, index));
        cb_json_text(&json, "port", node->growths->list[i].port);
        cb_json_text(&json, "name", node->growths->list[i].counter);
        cb_json_count(&json, "growth", node->growths->list[i].amount);
        cb_json_finish(&json);
    }
    for (int concern = 0; concern < CB_CHECK_CONCERNS; concern++) {
        if (!node->concerns[concern])
            continue;
        struct cb_json json = cb_json_record(out, "warning", results->launch);
        cb_json_text(&json, "host", cb_results_host(results, index));
        cb_json_text(&json, "text", cb_nodes_text(&results->nodes, node->concerns[concern]));
        cb_json_finish(&json);
    }
}

static void json_load_node(FILE *out, const struct cb_check_results *results, int index, double total)
{
    const struct cb_load_node *node = &results->load.node[index];
    struct cb_json json = cb_json_record(out, "load_node", results->launch);
    cb_json_text(&json, "host", cb_results_host(results, index));
    cb_json_real(&json, "mb_per_s", cb_load_mean(node));
    cb_json_real(&json, "share_pct", 100 * node->sum / (double)results->load.pairings / total);
    cb_json_real(&json, "least_mb_per_s", node->min);
    cb_json_count(&json, "sags", node->drops);
    cb_json_count(&json, "contested", node->contended);
    cb_json_count(&json, "wrong_bytes", node->wrong_bytes);
    for (int minima = 0; minima < 2; minima++) {
        cb_json_open(&json, minima ? "period_least_mb_per_s" : "period_mb_per_s", '[');
        for (const struct cb_load_period *period = node->periods; period < node->periods + CB_LOAD_PERIODS;
             period++)
            cb_json_real(&json, NULL,
                         !period->count ? NAN
                         : minima       ? period->min
                                        : period->sum / (float)period->count);
        cb_json_close(&json, ']');
    }
    cb_json_finish(&json);
}

static void json_load(FILE *out, const struct cb_check_results *results)
{
    const struct cb_load_tally *load = &results->load;
    double total = cb_load_total(load);
    struct cb_json json = cb_json_record(out, "load", results->launch);
    cb_json_real(&json, "seconds", load->seconds);
    cb_json_real(&json, "ran_seconds", load->ran_s);
    cb_json_count(&json, "pairings", load->pairings);
    cb_json_real(&json, "mb_per_s", total);
    cb_json_real(&json, "p50_us", cb_load_latencies(load).p50_us);
    cb_json_real(&json, "p99_us", cb_load_latencies(load).p99_us);
    cb_json_real(&json, "max_us", cb_load_latencies(load).max_us);
    cb_json_finish(&json);
    for (int node = 0; node < load->nodes; node++)
        if (load->node[node].pairings > 0)
            json_load_node(out, results, node, total);
}

void cb_records_finding(struct cb_report *report, const struct cb_check_results *results,
                        const struct cb_statement *statement)
{
    const struct cb_finding *finding = &statement->finding;
    if (!report->json.text)
        return;
    struct cb_json json = cb_json_record(report->json.text, "finding", results->launch);
    cb_json_text(&json, "fault", cb_fault_names[finding->fault]);
    cb_json_text(&json, "scope", cb_scope_names[finding->scope]);
    cb_json_text(&json, "result", cb_finding_status(finding) == CB_UNCONFIRMED ? "unconfirmed" : "fail");
    cb_json_text(&json, "host",
                 statement->absent_host         ? statement->absent_host
                 : finding->scope == CB_OF_NODE ? cb_results_host(results, finding->node)
                                                : NULL);
    cb_json_text(&json, "port", statement->port);
    cb_json_text(&json, "aspect", finding->aspect);
    cb_json_text(&json, "switch", statement->switch_name);
    cb_json_count(&json, "rail", cb_is_of_rail(finding) ? statement->rail : -1);
    bool has_pair = finding->pair.a != finding->pair.b;
    cb_json_text(&json, "host_a", has_pair ? cb_results_host(results, finding->pair.a) : NULL);
    cb_json_text(&json, "host_b", has_pair ? cb_results_host(results, finding->pair.b) : NULL);
    cb_json_count(&json, "hung_bytes", finding->hung_bytes > 0 ? finding->hung_bytes : -1);
    cb_json_count(&json, "links", finding->under_load ? -1 : finding->links);
    cb_json_count(&json, "retests", finding->under_load ? -1 : finding->retests);
    cb_json_text(&json, "way", finding->fault == CB_LOW_BANDWIDTH ? cb_way_names[finding->way] : NULL);
    cb_json_real(&json, "figure", or_null(finding->value));
    cb_json_real(&json, "peers", or_null(finding->peers));
    cb_json_real(&json, "limit", or_null(finding->limit));
    cb_json_real(&json, "baseline", or_null(finding->baseline));
    cb_json_text_or_null(&json, "raw_layer", finding->raw.layer);
    cb_json_real(&json, "raw_figure", or_null(finding->raw.value));
    cb_json_text_or_null(&json, "cause", cb_cause_names[finding->raw.cause]);
    cb_json_text(&json, "text", statement->text);
    cb_json_finish(&json);
}

static void json_verdict(FILE *out, const struct cb_check_results *results)
{
    enum cb_status status = cb_results_status(results);
    struct cb_json json = cb_json_record(out, "verdict", results->launch);
    cb_json_text(&json, "result",
                 status == CB_OK            ? "pass"
                 : status == CB_UNCONFIRMED ? "unconfirmed"
                                            : "fail");
    cb_json_bool(&json, "compared", results->judged_rails > 0 && results->verdicts[0].compared);
    int uplinks_judged = 0;
    for (int rail = 0; rail < results->judged_rails; rail++)
        uplinks_judged += results->verdicts[rail].uplinks_judged;
    cb_json_count(&json, "uplinks_judged", uplinks_judged);
    cb_json_count(&json, "rails", results->rail_count);
    cb_json_count(&json, "gpus", results->gpu_count);
    cb_json_count(&json, "rounds", results->rounds);
    cb_json_count(&json, "pairs", results->pairs);
    cb_json_count(&json, "retests", results->retests);
    cb_json_count(&json, "retest_rounds", results->retest_rounds);
    cb_json_count(&json, "findings", results->statement_count);
    cb_json_count(&json, "unsettled", results->unsettled);
    cb_json_count(&json, "crowded", results->crowded);
    cb_json_real(&json, "share_pct", 100 * results->share);
    cb_json_text_or_null(&json, "baseline_date", results->baseline.date);
    json_list(&json, "bad_nodes", cb_results_bad_nodes(results));
    cb_json_open(&json, "bad_hosts", '[');
    int count;
    char(*hosts)[CB_MAX_HOST] = cb_results_bad_hosts(results, &count);
    for (int i = 0; i < count; i++)
        cb_json_text(&json, NULL, hosts[i]);
    free(hosts);
    cb_json_close(&json, ']');
    cb_json_open(&json, "passed_hosts", '[');
    for (int node = 0; node < results->nodes.count; node++)
        if (cb_results_node_passed(results, node))
            cb_json_text(&json, NULL, cb_results_host(results, node));
    cb_json_close(&json, ']');
    cb_json_open(&json, "reference_hosts", '[');
    for (int node = 0; node < results->nodes.count; node++)
        if (results->references.has[node])
            cb_json_text(&json, NULL, cb_results_host(results, node));
    cb_json_close(&json, ']');
    cb_json_finish(&json);
}

void cb_records_conclusion(struct cb_report *report, const struct cb_check_results *results)
{
    FILE *out = report->json.text;
    if (!out)
        return;
    if (results->ladder.measured)
        json_ladder(out, results);
    if (results->load.latencies.total > 0)
        json_load(out, results);
    for (int node = 0; node < results->nodes.count; node++)
        json_node_notes(out, results, node);
    for (int i = 0; i < results->note_count; i++) {
        struct cb_json json = cb_json_record(out, "note", results->launch);
        cb_json_text(&json, "kind", cb_note_kind_names[results->notes[i].kind]);
        cb_json_text(&json, "text", results->notes[i].text);
        cb_json_finish(&json);
    }
    json_verdict(out, results);
}
