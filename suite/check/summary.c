#include "suite/check/summary.h"

#include "suite/check/wording.h"

#include <inttypes.h>

enum { MAX_LINES = 8 };

/* Prints a line for each group but one, with its hosts. */
static void print_groups(FILE *out, const struct cb_check_results *results,
                         const struct cb_node_groups *groups, int but, const char *prefix)
{
    int lines = 0;
    for (int text = 0; text < groups->count; text++) {
        if (text == but || cb_node_group_size(groups, text) == 0 || ++lines > MAX_LINES)
            continue;
        char hosts[CB_MAX_SENTENCE];
        cb_wording_hosts(results, groups->nodes + groups->first[text], cb_node_group_size(groups, text),
                         hosts);
        fprintf(out, "%s%s: %s\n", prefix, hosts, cb_nodes_text_or_unknown(&results->nodes, text));
    }
    if (lines > MAX_LINES)
        fprintf(out, "%s others in %d more ways; --json has them\n", prefix, lines - MAX_LINES);
}

static void print_aspect(FILE *out, const struct cb_check_results *results, const char *name, const int *text,
                         bool always)
{
    struct cb_node_groups groups = cb_nodes_group_by(&results->nodes, text);
    if (always || cb_node_group_size(&groups, 0) < results->nodes.count) {
        fprintf(out, "  %-9s %s\n", name, cb_nodes_text_or_unknown(&results->nodes, groups.commonest));
        print_groups(out, results, &groups, groups.commonest, "    differs on");
    }
    cb_node_groups_free(&groups);
}

void cb_summary_nodes(FILE *out, const struct cb_check_results *results)
{
    fputs("\nNodes\n", out);
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++)
        print_aspect(out, results, cb_aspect_names[aspect], &results->nodes.node->facts[aspect],
                     aspect < CB_FIRMWARE);
}

static void print_range(FILE *out, const char *name, const char *unit, struct cb_range range)
{
    fprintf(out, "  %-9s minimum %.*f, median %.*f, maximum %.*f %s\n", name, CB_DIGITS(range.min),
            CB_DIGITS(range.median), CB_DIGITS(range.max), unit);
}

static void print_paths(FILE *out, const struct cb_rail_totals *totals)
{
    const char *prefix = "  path     ";
    for (enum cb_path_kind kind = 0; kind < CB_PATH_KINDS; kind++) {
        for (enum cb_known known = 0; known <= CB_BY_MEASUREMENT; known++) {
            if (totals->paths[kind][known] == 0)
                continue;
            char name[CB_MAX_PATH_NAME];
            cb_path_name((struct cb_path){kind, known}, name);
            fprintf(out, "%s %s on %" PRId64, prefix, name, totals->paths[kind][known]);
            prefix = ",";
        }
    }
    fputc('\n', out);
}

static void print_share(FILE *out, const struct cb_rail_totals *totals)
{
    if (isnan(totals->median_share))
        fputs("  share     unknown: the links do not report their rate\n", out);
    else
        fprintf(out, "  share     a node's best link carries %.0f%% of its rate; the slowest node's %.0f%%\n",
                100 * totals->median_share, 100 * totals->min_share);
}

static void print_switches(FILE *out, const struct cb_switches *switches)
{
    fputs("  switches  ", out);
    for (int level = 0; level < switches->levels; level++)
        fprintf(out, level ? ", under %d" : "%d", switches->level[level].count);
    fputs(!switches->levels    ? "none could be inferred from the speeds\n"
          : switches->inferred ? " (inferred from the speeds)\n"
                               : " (as given)\n",
          out);
}

void cb_summary_pairs(FILE *out, const struct cb_check_results *results)
{
    const struct cb_rail_totals *totals = &results->totals;
    fputs("\nPairs", out);
    if (cb_results_gpu(results) >= 0)
        fprintf(out, " on GPU %d", cb_results_gpu(results));
    else if (results->rail_count > 1)
        fprintf(out, " on rail %d of %d", results->rail + 1, results->rail_count);
    fprintf(out, ": %" PRId64 " of %" PRId64 " in %d round%s, then %" PRId64 " retest%s\n", totals->pairs,
            cb_matrix_size(&results->matrix), totals->rounds, cb_plural(totals->rounds), totals->retests,
            cb_plural(totals->retests));
    print_paths(out, totals);
    print_aspect(out, results, "ports", &results->nodes.node->ports, false);
    if (cb_results_gpu(results) >= 0)
        fprintf(out, "  GPU path  direct on %" PRId64 ", staged on %" PRId64 ", unknown on %" PRId64 "\n",
                totals->direct, totals->staged, totals->pairs - totals->direct - totals->staged);
    print_switches(out, &results->switches);
    print_range(out, "latency", "us", totals->latency_us);
    print_range(out, "bandwidth", "MB/s", totals->mb_per_s);
    print_share(out, totals);
    if (results->earlier.nodes && results->earlier.usual[CB_BY_BANDWIDTH] > 0)
        fprintf(out,
                "  baseline  of %s, with %d of these nodes: a node's best link had %.*f MB/s and %.*f us\n",
                results->baseline.date, results->baseline_nodes,
                CB_DIGITS(results->earlier.usual[CB_BY_BANDWIDTH]),
                CB_DIGITS(1 / results->earlier.usual[CB_BY_LATENCY]));
    else if (results->earlier.nodes)
        fputs("  baseline  has none of these nodes on this rail\n", out);
    fprintf(out, "  data      intact on %" PRId64 ", corrupt on %" PRId64 "\n",
            totals->links - totals->corrupt, totals->corrupt);
    if (totals->uncounted == totals->links && totals->erring == 0)
        fputs("  errors    no counters could be read\n", out);
    else
        fprintf(out, "  errors    counters grew on %" PRId64 ", unreadable on %" PRId64 "\n", totals->erring,
                totals->uncounted);
}

void cb_summary_load(FILE *out, const struct cb_check_results *results)
{
    const struct cb_load_tally *load = &results->load;
    int slowest = -1, fastest = -1, nodes = 0;
    int64_t drops = 0, contended = 0, wrong_bytes = 0;
    for (int node = 0; node < load->nodes; node++) {
        if (load->node[node].pairings == 0)
            continue;
        slowest = slowest < 0 || cb_load_mean(&load->node[node]) < cb_load_mean(&load->node[slowest])
                      ? node
                      : slowest;
        fastest = fastest < 0 || cb_load_mean(&load->node[node]) > cb_load_mean(&load->node[fastest])
                      ? node
                      : fastest;
        nodes++;
        drops += load->node[node].drops;
        contended += load->node[node].contended;
        wrong_bytes += load->node[node].wrong_bytes;
    }
    struct cb_load_latencies latencies = cb_load_latencies(load);
    fprintf(out, "\nLoad: all ranks of %d nodes for %.3g s, in %" PRId64 " pairings\n", nodes, load->ran_s,
            load->pairings);
    fprintf(out, "  total     %.*f MB/s\n", CB_DIGITS(cb_load_total(load)));
    fprintf(out, "  a node    carries from %.*f (%s) to %.*f MB/s (%s) each way\n",
            CB_DIGITS(cb_load_mean(&load->node[slowest])), cb_results_host(results, slowest),
            CB_DIGITS(cb_load_mean(&load->node[fastest])), cb_results_host(results, fastest));
    fprintf(out, "  latency   median %.*f, P99 %.*f, maximum %.*f us\n", CB_DIGITS(latencies.p50_us),
            CB_DIGITS(latencies.p99_us), CB_DIGITS(latencies.max_us));
    fprintf(out,
            "  drops     the throughput of a pair dropped %" PRId64 " times, and %" PRId64
            " more times because of a busy CPU\n",
            drops / 2, contended / 2);
    fprintf(out, "  data      %" PRId64 " wrong byte%s\n", wrong_bytes, cb_plural(wrong_bytes));
}

void cb_summary_ladder(FILE *out, const struct cb_check_results *results)
{
    const struct cb_ladder *ladder = &results->ladder;
    char names[CB_RUNGS][48] = {"one message in flight"};
    snprintf(names[CB_ONE_WINDOW], sizeof *names, "a window of %d", CB_CHECK_WINDOW);
    snprintf(names[CB_EVERY_RANK], sizeof *names, "every rank (%d)", ladder->ranks);
    fprintf(out, "\nLadder: %s to %s, messages of %d KiB\n", cb_results_host(results, ladder->pair.a),
            cb_results_host(results, ladder->pair.b), CB_CHECK_MESSAGE_BYTES / 1024);
    for (int rung = 0; rung < CB_RUNGS; rung++) {
        double mb_per_s = ladder->mb_per_s[rung];
        if (isnan(mb_per_s)) {
            fprintf(out, "  %-22s not run: it needs several ranks on each node\n", "every rank");
            continue;
        }
        fprintf(out, "  %-22s %7.*f MB/s", names[rung], CB_DIGITS(mb_per_s));
        if (!isnan(ladder->link_mb_per_s))
            fprintf(out, " %4.0f%%", 100 * mb_per_s / ladder->link_mb_per_s);
        fputc('\n', out);
    }
    if (!isnan(ladder->link_mb_per_s))
        fprintf(out, "  %-22s %7.*f MB/s\n", "the link's rate", CB_DIGITS(ladder->link_mb_per_s));
    fprintf(out, "  %s\n", cb_wording_ladder(ladder));
}

void cb_summary_verdict(FILE *out, const struct cb_check_results *results)
{
    static const char *const labels[] = {
        [CB_JUDGED] = "checked", [CB_NOT_JUDGED] = "not checked", [CB_NOTE] = "note"};
    fputc('\n', out);
    if (results->statement_count == 0) {
        fprintf(out, "PASS: %d nodes, %s", results->nodes.count,
                results->nodes.count > 2 ? "no node or link stands out" : "no fault found");
        fprintf(out, isnan(results->share) ? "\n" : ", at %.0f%% of the links' rate\n", 100 * results->share);
    }
    for (int i = 0; i < results->statement_count && i < CB_FINDINGS_SHOWN; i++)
        fprintf(out, "%s: %s\n", cb_wording_status(&results->statements[i].finding),
                results->statements[i].text);
    if (results->statement_count > CB_FINDINGS_SHOWN)
        fprintf(out, "note: %d more findings; --json lists them\n",
                results->statement_count - CB_FINDINGS_SHOWN);
    for (int concern = 0; concern < CB_CHECK_CONCERNS; concern++) {
        if (concern == CB_SATURATED) /* it is among the findings */
            continue;
        struct cb_node_groups groups =
            cb_nodes_group_by(&results->nodes, &results->nodes.node->concerns[concern]);
        print_groups(out, results, &groups, 0, "warning: on");
        cb_node_groups_free(&groups);
    }
    for (enum cb_note_kind kind = CB_JUDGED; kind <= CB_NOTE; kind++)
        for (int i = 0; i < results->note_count; i++)
            if (results->notes[i].kind == kind)
                fprintf(out, "%s: %s\n", labels[kind], results->notes[i].text);
}
