#include "suite/check/summary.h"

#include "common/base/alloc.h"
#include "suite/check/wording.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_FINDINGS_SHOWN = 8 };

static void print_spread(FILE *out, const char *name, const char *unit, int64_t *thousandths, int count)
{
    cb_sort(thousandths, count);
    int64_t median = thousandths[count / 2];
    fprintf(out, "  %-9s least %.*f, median %.*f, most %.*f %s\n", name, CB_FIGURE(thousandths[0] / 1e3),
            CB_FIGURE(median / 1e3), CB_FIGURE(thousandths[count - 1] / 1e3), unit);
}

static void print_speeds(FILE *out, const struct cb_matrix *matrix)
{
    int64_t *latencies = cb_alloc(cb_matrix_size(matrix), sizeof *latencies);
    int64_t *bandwidths = cb_alloc(2 * cb_matrix_size(matrix), sizeof *bandwidths);
    int count = 0;
    for (struct cb_pair pair = {0}; cb_matrix_next(matrix, &pair); count++) {
        const struct cb_outcome *best = &cb_cell_of(matrix, pair.a, pair.b)->best;
        latencies[count] = llround(best->latency_us * 1e3);
        for (int end = 0; end < 2; end++)
            bandwidths[2 * count + end] = llround(best->mb_per_s[end] * 1e3);
    }
    print_spread(out, "latency", "us", latencies, count);
    print_spread(out, "bandwidth", "MB/s", bandwidths, 2 * count);
    free(latencies);
    free(bandwidths);
}

struct totals {
    int pairs, corrupt, erring, uncounted, by_tcp, unknown;
    int paths[CB_PATH_KINDS][CB_BY_MEASUREMENT + 1];
};

static struct totals add_up(const struct cb_matrix *matrix)
{
    struct totals totals = {0};
    for (struct cb_pair pair = {0}; cb_matrix_next(matrix, &pair); totals.pairs++) {
        const struct cb_cell *cell = cb_cell_of(matrix, pair.a, pair.b);
        struct cb_path path = cell->best.path;
        totals.paths[path.kind][path.known]++;
        totals.by_tcp += path.kind == CB_PATH_TCP || path.kind == CB_PATH_MIXED;
        totals.unknown += path.kind == CB_PATH_UNKNOWN;
        totals.corrupt += cell->corrupt_tests > 0;
        totals.erring += cell->erring_tests > 0;
        totals.uncounted += cell->best.errors[0] < 0 || cell->best.errors[1] < 0;
    }
    return totals;
}

void cb_summary_pairs(FILE *out, const struct cb_check_results *results)
{
    struct totals totals = add_up(&results->matrix);
    fprintf(out, "\nPairs: %d of %" PRId64 " in %d round%s, then %d retest%s\n  path     ", results->pairs,
            cb_matrix_size(&results->matrix), results->rounds, cb_plural(results->rounds), results->retests,
            cb_plural(results->retests));
    const char *comma = "";
    for (enum cb_path_kind kind = 0; kind < CB_PATH_KINDS; kind++) {
        for (enum cb_known known = 0; known <= CB_BY_MEASUREMENT; known++) {
            if (totals.paths[kind][known] == 0)
                continue;
            char name[CB_MAX_PATH_NAME];
            cb_path_name((struct cb_path){kind, known}, name);
            fprintf(out, "%s %s on %d", comma, name, totals.paths[kind][known]);
            comma = ",";
        }
    }
    fputc('\n', out);
    print_speeds(out, &results->matrix);
    fprintf(out, "  data      intact on %d, corrupt on %d\n", totals.pairs - totals.corrupt, totals.corrupt);
    if (totals.uncounted == totals.pairs && totals.erring == 0)
        fputs("  errors    no counters could be read\n", out);
    else
        fprintf(out, "  errors    counters grew on %d, unreadable on %d\n", totals.erring, totals.uncounted);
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
                "note: a step, as of a switch level, on %d link%s between groups of nodes: %.*f %s "
                "(%s - %s), against %.*f within a group\n",
                step->links, cb_plural(step->links), CB_FIGURE(step->figure), unit,
                cb_results_host(results, step->example.a), cb_results_host(results, step->example.b),
                CB_FIGURE(step->within));
}

/* What the verdict does not cover. */
static void print_notes(FILE *out, const struct cb_check_results *results)
{
    struct totals totals = add_up(&results->matrix);
    if (results->matrix.nodes == 2)
        fputs("note: two nodes have no peers to compare with, so only --min-bw and --max-latency judge their "
              "speed, and a bad node cannot be told from a bad link\n",
              out);
    if (totals.pairs < cb_matrix_size(&results->matrix))
        fprintf(out, "note: --quick left %" PRId64 " links untested\n",
                cb_matrix_size(&results->matrix) - totals.pairs);
    if (results->launch->settings->expect.count == 0 && (totals.by_tcp || totals.unknown))
        fprintf(out, "note: %s. Say with --expect what the path must be\n",
                totals.by_tcp ? "TCP carried data between nodes" : "the path is unknown");
    if (results->differing_nodes)
        fprintf(out, "note: the set-up differs on %d node%s, named above\n", results->differing_nodes,
                cb_plural(results->differing_nodes));
    if (totals.erring)
        fprintf(out, "note: error counters grew on %d of %d links\n", totals.erring, totals.pairs);
    print_step(out, results, &results->verdict.bandwidth_step, "MB/s");
    print_step(out, results, &results->verdict.latency_step, "us");
}

void cb_summary_verdict(FILE *out, const struct cb_check_results *results)
{
    const struct cb_verdict *verdict = &results->verdict;
    fputc('\n', out);
    if (verdict->finding_count == 0)
        fprintf(out, "PASS: %d nodes, %s\n", results->matrix.nodes,
                results->matrix.nodes > 2 ? "no node or link stands out" : "no fault found");
    for (int i = 0; i < verdict->finding_count && i < MOST_FINDINGS_SHOWN; i++) {
        char text[CB_MAX_SENTENCE];
        cb_wording_finding(results, &verdict->findings[i], text);
        fprintf(out, "%s: %s\n", verdict->findings[i].fault == CB_UNCONFIRMED_PATH ? "UNCONFIRMED" : "FAIL",
                text);
    }
    if (verdict->finding_count > MOST_FINDINGS_SHOWN)
        fprintf(out, "note: %d more findings; --json lists them\n",
                verdict->finding_count - MOST_FINDINGS_SHOWN);
    if (verdict->unsettled)
        fprintf(out, "note: %d more links are suspect, and were not retested alone\n", verdict->unsettled);
    print_notes(out, results);
}
