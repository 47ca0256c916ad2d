#include "suite/check/summary.h"

#include "common/base/alloc.h"
#include "suite/check/groups.h"
#include "suite/check/quantiles.h"
#include "suite/check/wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_FINDINGS_SHOWN = 16, MOST_LINES = 8, HOSTS_A_LINE = 8 };

/* The nodes, grouped by one of their texts. */
struct groups {
    int count, commonest, *first, *nodes;
};

static int group_size(const struct groups *groups, int text)
{
    return groups->first[text + 1] - groups->first[text];
}

/* `text` is that of the first node. */
static struct groups group_by(const struct cb_nodes *nodes, const int *text)
{
    struct groups groups = {.count = nodes->texts.count, .commonest = *text};
    int *texts = cb_alloc(nodes->count, sizeof *texts);
    for (int node = 0; node < nodes->count; node++)
        texts[node] = *(const int *)((const char *)text + (size_t)node * sizeof *nodes->node);
    cb_group(texts, nodes->count, groups.count, &groups.first, &groups.nodes);
    for (int i = 0; i < groups.count; i++)
        if (group_size(&groups, i) > group_size(&groups, groups.commonest))
            groups.commonest = i;
    free(texts);
    return groups;
}

static void free_groups(struct groups *groups)
{
    free(groups->first);
    free(groups->nodes);
}

static void print_hosts(FILE *out, const struct cb_check_results *results, const int *nodes, int count)
{
    for (int i = 0; i < count && i < HOSTS_A_LINE; i++)
        fprintf(out, " %s", cb_results_host(results, nodes[i]));
    if (count > HOSTS_A_LINE)
        fprintf(out, " and %d more", count - HOSTS_A_LINE);
}

static const char *or_unknown(const struct cb_check_results *results, int text)
{
    return text ? cb_nodes_text(&results->nodes, text) : "unknown";
}

/* Prints a line for each group but one, with its hosts. */
static void print_groups(FILE *out, const struct cb_check_results *results, const struct groups *groups,
                         int but, const char *lead)
{
    int lines = 0;
    for (int text = 0; text < groups->count; text++) {
        if (text == but || group_size(groups, text) == 0 || ++lines > MOST_LINES)
            continue;
        fputs(lead, out);
        print_hosts(out, results, groups->nodes + groups->first[text], group_size(groups, text));
        fprintf(out, ": %s\n", or_unknown(results, text));
    }
    if (lines > MOST_LINES)
        fprintf(out, "%s others in %d more ways; --json has them\n", lead, lines - MOST_LINES);
}

static void print_aspect(FILE *out, const struct cb_check_results *results, const char *name, const int *text,
                         bool always)
{
    struct groups groups = group_by(&results->nodes, text);
    if (always || group_size(&groups, 0) < results->nodes.count) {
        fprintf(out, "  %-9s %s\n", name, or_unknown(results, groups.commonest));
        print_groups(out, results, &groups, groups.commonest, "    differs on");
    }
    free_groups(&groups);
}

void cb_summary_nodes(FILE *out, const struct cb_check_results *results)
{
    fputs("\nNodes\n", out);
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++)
        print_aspect(out, results, cb_aspect_names[aspect], &results->nodes.node->facts[aspect],
                     aspect < CB_FIRMWARE);
}

static int differing_nodes(const struct cb_nodes *nodes)
{
    int commonest[CB_ASPECTS], count = 0;
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++) {
        struct groups groups = group_by(nodes, &nodes->node->facts[aspect]);
        commonest[aspect] = groups.commonest;
        free_groups(&groups);
    }
    for (int node = 0; node < nodes->count; node++)
        count += memcmp(nodes->node[node].facts, commonest, sizeof commonest) != 0;
    return count;
}

struct totals {
    int64_t pairs, staged, direct, corrupt, erring, uncounted, paths[CB_PATH_KINDS][CB_BY_MEASUREMENT + 1];
    struct cb_quantiles latencies, bandwidths;
};

static void add_up(struct totals *totals, const struct cb_matrix *matrix)
{
    for (struct cb_walk walk = {0}; cb_matrix_next(matrix, &walk); totals->pairs++) {
        const struct cb_cell *cell = walk.cell;
        totals->paths[cell->kind][cell->known] += cell->probed;
        totals->staged += cell->staged;
        totals->direct += cell->direct;
        totals->corrupt += cell->corrupt;
        totals->erring += cell->erred;
        totals->uncounted += cell->uncounted;
        cb_quantiles_add(&totals->latencies, cell->latency_us);
        for (int end = 0; end < 2; end++)
            cb_quantiles_add(&totals->bandwidths, cell->mb_per_s[end]);
    }
}

static void print_spread(FILE *out, const char *name, const char *unit, const struct cb_quantiles *values)
{
    fprintf(out, "  %-9s least %.*f, median %.*f, most %.*f %s\n", name, CB_FIGURE(values->least),
            CB_FIGURE(cb_quantile(values, 0.5)), CB_FIGURE(values->most), unit);
}

static void print_paths(FILE *out, struct cb_check_results *results, const struct totals *totals)
{
    const char *lead = "  path     ";
    for (enum cb_path_kind kind = 0; kind < CB_PATH_KINDS; kind++) {
        for (enum cb_known known = 0; known <= CB_BY_MEASUREMENT; known++) {
            if (totals->paths[kind][known] == 0)
                continue;
            char name[CB_MAX_PATH_NAME];
            cb_path_name((struct cb_path){kind, known}, name);
            fprintf(out, "%s %s on %" PRId64, lead, name, totals->paths[kind][known]);
            lead = ",";
            results->by_tcp |= kind == CB_PATH_TCP || kind == CB_PATH_MIXED;
            results->unknown_path |= kind == CB_PATH_UNKNOWN;
        }
    }
    fputc('\n', out);
}

static void print_share(FILE *out, struct cb_check_results *results)
{
    double median = cb_median_share(&results->matrix), least = median;
    for (int node = 0; node < results->matrix.nodes; node++)
        least = fmin(least, cb_node_share(&results->matrix.best[node]));
    results->share = fmin(results->share, median);
    if (isnan(median))
        fputs("  share     unknown: the links do not tell their rate\n", out);
    else
        fprintf(out, "  share     a node's best link carries %.0f%% of its rate; the slowest node's %.0f%%\n",
                100 * median, 100 * least);
}

static void print_switches(FILE *out, const struct cb_switches *switches)
{
    fputs("  switches  ", out);
    for (int level = 0; level < switches->levels; level++)
        fprintf(out, level ? ", under %d" : "%d", switches->level[level].count);
    fputs(!switches->levels    ? "none can be told apart\n"
          : switches->inferred ? " (inferred from the speeds)\n"
                               : " (as given)\n",
          out);
}

void cb_summary_pairs(FILE *out, struct cb_check_results *results)
{
    struct totals *totals = cb_alloc(1, sizeof *totals);
    add_up(totals, &results->matrix);
    results->erring_links += totals->erring;
    fputs("\nPairs", out);
    if (cb_results_gpu(results) >= 0)
        fprintf(out, " on GPU %d", cb_results_gpu(results));
    else if (results->rail_count > 1)
        fprintf(out, " on rail %d of %d", results->rail + 1, results->rail_count);
    fprintf(out, ": %" PRId64 " of %" PRId64 " in %d round%s, then %" PRId64 " retest%s\n",
            results->rail_pairs, cb_matrix_size(&results->matrix), results->rail_rounds,
            cb_plural(results->rail_rounds), results->rail_retests, cb_plural(results->rail_retests));
    print_paths(out, results, totals);
    print_aspect(out, results, "ports", &results->nodes.node->ports, false);
    if (cb_results_gpu(results) >= 0)
        fprintf(out, "  GPU path  direct on %" PRId64 ", staged on %" PRId64 ", unknown on %" PRId64 "\n",
                totals->direct, totals->staged, results->rail_pairs - totals->direct - totals->staged);
    print_switches(out, &results->switches);
    print_spread(out, "latency", "us", &totals->latencies);
    print_spread(out, "bandwidth", "MB/s", &totals->bandwidths);
    print_share(out, results);
    if (results->earlier.nodes && results->earlier.usual[CB_BY_BANDWIDTH] > 0)
        fprintf(out,
                "  baseline  of %s, with %d of these nodes: a node's best link had %.*f MB/s and %.*f us\n",
                results->baseline.date, results->baseline_nodes,
                CB_FIGURE(results->earlier.usual[CB_BY_BANDWIDTH]),
                CB_FIGURE(1 / results->earlier.usual[CB_BY_LATENCY]));
    else if (results->earlier.nodes)
        fputs("  baseline  does not have this rail\n", out);
    fprintf(out, "  data      intact on %" PRId64 ", corrupt on %" PRId64 "\n",
            totals->pairs - totals->corrupt, totals->corrupt);
    if (totals->uncounted == totals->pairs && totals->erring == 0)
        fputs("  errors    no counters could be read\n", out);
    else
        fprintf(out, "  errors    counters grew on %" PRId64 ", unreadable on %" PRId64 "\n", totals->erring,
                totals->uncounted);
    free(totals);
}

void cb_summary_load(FILE *out, const struct cb_check_results *results)
{
    const struct cb_load_tally *load = &results->load;
    int slowest = 0, fastest = 0;
    int64_t sags = 0, contested = 0, wrong_bytes = 0;
    for (int node = 0; node < load->nodes; node++) {
        slowest = cb_load_mean(&load->node[node]) < cb_load_mean(&load->node[slowest]) ? node : slowest;
        fastest = cb_load_mean(&load->node[node]) > cb_load_mean(&load->node[fastest]) ? node : fastest;
        sags += load->node[node].sags;
        contested += load->node[node].contested;
        wrong_bytes += load->node[node].wrong_bytes;
    }
    fprintf(out, "\nLoad: %d ranks for %g s, in %" PRId64 " pairings\n", results->launch->placement->ranks,
            load->seconds, load->pairings);
    fprintf(out, "  total     %.*f MB/s\n", CB_FIGURE(cb_load_total(load)));
    fprintf(out, "  a node    carries from %.*f (%s) to %.*f MB/s (%s) each way\n",
            CB_FIGURE(cb_load_mean(&load->node[slowest])), cb_results_host(results, slowest),
            CB_FIGURE(cb_load_mean(&load->node[fastest])), cb_results_host(results, fastest));
    fprintf(out, "  latency   median %.*f, P99 %.*f, most %.*f us\n",
            CB_FIGURE(cb_load_quantile(load->latencies, 0.5)),
            CB_FIGURE(cb_load_quantile(load->latencies, 0.99)),
            CB_FIGURE(cb_load_quantile(load->latencies, 1)));
    fprintf(out,
            "  sags      %" PRId64 " over all nodes; %" PRId64
            " more results were set aside for a busy CPU\n",
            sags, contested);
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
        double figure = ladder->mb_per_s[rung];
        if (isnan(figure)) {
            fprintf(out, "  %-22s not run: it needs several ranks on each node\n", "every rank");
            continue;
        }
        fprintf(out, "  %-22s %7.*f MB/s", names[rung], CB_FIGURE(figure));
        if (!isnan(ladder->link_mb_per_s))
            fprintf(out, " %4.0f%%", 100 * figure / ladder->link_mb_per_s);
        fputc('\n', out);
    }
    if (!isnan(ladder->link_mb_per_s))
        fprintf(out, "  %-22s %7.*f MB/s\n", "the link's rate", CB_FIGURE(ladder->link_mb_per_s));
    fprintf(out, "  %s\n", cb_wording_ladder(ladder));
}

static void print_step(FILE *out, const struct cb_check_results *results, const struct cb_step *step,
                       const char *unit)
{
    if (step->links > 0)
        fprintf(out,
                "note: a step, as of a switch level, on %" PRId64 " link%s between groups of nodes: %.*f %s "
                "(%s - %s), against %.*f within a group\n",
                step->links, cb_plural(step->links), CB_FIGURE(step->figure), unit,
                cb_results_host(results, step->example.a), cb_results_host(results, step->example.b),
                CB_FIGURE(step->within));
}

static bool is_contested(const struct cb_node *node)
{
    return 2 * node->contested_tests > node->tests;
}

static bool has_untested_ports(const struct cb_node *node)
{
    return cb_node_untested_ports(node) > 0;
}

static void note_nodes(FILE *out, const struct cb_check_results *results,
                       bool (*applies)(const struct cb_node *), const char *text)
{
    int *nodes = cb_alloc(results->nodes.count, sizeof *nodes), count = 0;
    for (int node = 0; node < results->nodes.count; node++)
        if (applies(&results->nodes.node[node]))
            nodes[count++] = node;
    if (count > 0) {
        fputs("note: on", out);
        print_hosts(out, results, nodes, count);
        fprintf(out, ", %s\n", text);
    }
    free(nodes);
}

static void note_counters(FILE *out, const struct cb_check_results *results)
{
    if (results->erring_links)
        fprintf(out, "note: error counters grew on %" PRId64 " of %" PRId64 " links\n", results->erring_links,
                results->pairs);
    int lines = 0;
    char text[CB_MAX_HOST];
    for (int node = 0; node < results->nodes.count; node++)
        if (results->nodes.node[node].growths && ++lines <= MOST_LINES)
            fprintf(out, "note: counters on %s: %s\n", cb_results_host(results, node),
                    cb_wording_growths(results->nodes.node[node].growths, text));
    if (lines > MOST_LINES)
        fprintf(out, "note: counters grew on %d more nodes; --json names them\n", lines - MOST_LINES);
}

/* What the verdict does not cover. */
static void print_notes(FILE *out, const struct cb_check_results *results)
{
    int64_t nodes = results->nodes.count,
            untested = (results->rail_count + results->gpu_count) * nodes * (nodes - 1) / 2 - results->pairs;
    int differing = differing_nodes(&results->nodes);
    if (nodes == 2)
        fputs("note: two nodes have no peers to compare with, so only --min-bw, --max-latency and --baseline "
              "judge their "
              "speed, and a bad node cannot be told from a bad link\n",
              out);
    if (untested > 0)
        fprintf(out, "note: --quick left %" PRId64 " links untested\n", untested);
    if (results->crowded)
        fprintf(out,
                "note: %" PRId64
                " links were slow in the sweep, where pairs share uplinks. Only the slowest were retested\n",
                results->crowded);
    if (results->launch->settings->expect.count == 0 && (results->by_tcp || results->unknown_path))
        fprintf(out, "note: %s. Say with --expect what the path must be\n",
                results->by_tcp ? "TCP carried data between nodes" : "the path is unknown");
    if (differing)
        fprintf(out, "note: the set-up differs on %d node%s, named above\n", differing, cb_plural(differing));
    note_nodes(out, results, has_untested_ports,
               "an active port carried no rank's data, and is untested. Run at least a rank for each rail");
    note_nodes(out, results, is_contested, "other work contested the CPU in most tests");
    note_counters(out, results);
    print_step(out, results, &results->steps[CB_BY_BANDWIDTH], "MB/s");
    print_step(out, results, &results->steps[CB_BY_LATENCY], "us");
}

void cb_summary_verdict(FILE *out, const struct cb_check_results *results)
{
    fputc('\n', out);
    if (results->statement_count == 0) {
        fprintf(out, "PASS: %d nodes, %s", results->nodes.count,
                results->nodes.count > 2 ? "no node or link stands out" : "no fault found");
        fprintf(out, isnan(results->share) ? "\n" : ", at %.0f%% of the links' rate\n", 100 * results->share);
    }
    for (int i = 0; i < results->statement_count && i < MOST_FINDINGS_SHOWN; i++)
        fprintf(out, "%s: %s\n",
                cb_finding_status(&results->statements[i].finding) == CB_UNCONFIRMED ? "UNCONFIRMED" : "FAIL",
                results->statements[i].text);
    for (int concern = 0; concern < CB_CHECK_CONCERNS; concern++) {
        struct groups groups = group_by(&results->nodes, &results->nodes.node->concerns[concern]);
        print_groups(out, results, &groups, 0, "warning: on");
        free_groups(&groups);
    }
    if (results->statement_count > MOST_FINDINGS_SHOWN)
        fprintf(out, "note: %d more findings; --json lists them\n",
                results->statement_count - MOST_FINDINGS_SHOWN);
    if (results->unsettled)
        fprintf(out, "note: %" PRId64 " more links or nodes are suspect, and were not retested to the end\n",
                results->unsettled);
    print_notes(out, results);
}
