#include "suite/congestion/summary.h"

#include "common/base/numbers.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_NAMED_VICTIMS = 5 };

struct cell {
    char text[32];
};

static struct cell cell(double value, int decimals)
{
    struct cell cell = {"-"};
    if (isfinite(value))
        snprintf(cell.text, sizeof cell.text, "%.*f", decimals, value);
    return cell;
}

void cb_congestion_print_roles(FILE *out, const char *prefix, const struct cb_congestion_results *results)
{
    const struct cb_roles *roles = results->roles;
    fprintf(out, "%sVictims: %d of %d nodes, with %d rank(s) on each, chosen by --seed=%" PRId64 "\n", prefix,
            roles->of[CB_VICTIM].count, results->placement->nodes, roles->ranks_per_node, results->own->seed);
    char left_out[64] = "";
    for (int i = 0; i < CB_CONGESTORS && !results->own->congestors; i++)
        if (roles->of[i].count == 0)
            cb_text_append(left_out, sizeof left_out, "%s%s", left_out[0] ? ", " : "", cb_congestor_names[i]);
    if (left_out[0])
        fprintf(out, "%snote: too few nodes to run %s as well. Choose with --congestors\n", prefix, left_out);
}

void cb_congestion_print_load(FILE *out, const char *prefix, const struct cb_congestion_results *results)
{
    fprintf(out, "%s%-14s %7s %7s %12s %18s %7s\n", prefix, "Congestor", "Size", "Nodes", "Total MB/s",
            "Busiest link MB/s", "Share");
    for (int i = 0; i < CB_CONGESTORS; i++) {
        const struct cb_congestor_result *congestor = &results->congestors[i];
        if (results->roles->of[i].count > 0)
            fprintf(out, "%s%-14s %7" PRId64 " %7d %12.1f %18.1f %6.1f%%%s\n", prefix, cb_congestor_names[i],
                    results->own->bytes[CB_CONGESTOR_SIZE], results->roles->of[i].count,
                    congestor->total_mb_per_s, congestor->link_mb_per_s, congestor->share_pct,
                    congestor->is_weak ? "  too weak" : "");
    }
    fprintf(out, "%sShares are of %.0f MB/s, %s\n", prefix, results->reference_mb_per_s,
            results->link_mb_per_s > 0 ? "the rate of a node's links"
                                       : "a victim node's quiet bandwidth, since the links' rate is unknown");
}

static void print_row(FILE *out, const struct cb_congestion_results *results, int test,
                      enum cb_statistic statistic)
{
    const struct cb_traffic_kind *kind = results->list->tests[test];
    const struct cb_impact *impact = &results->tests[test].impacts[statistic];
    bool is_bandwidth = kind->result == CB_RING_BANDWIDTH;
    fprintf(out, "%-14s %7" PRId64 "  %-4s", kind->name, results->own->bytes[kind->size],
            cb_statistic_name(statistic));
    for (int condition = CB_QUIET; condition <= CB_LOADED; condition++) {
        double ns = impact->ns[condition];
        fprintf(out, " %10s",
                cell((is_bandwidth ? cb_congestion_mb_per_s : cb_congestion_us)(results, test, ns), 2).text);
    }
    fprintf(out, "  %-9s %7s", is_bandwidth ? "MB/s/rank" : "us", cell(impact->factor, 2).text);
    /* Rounded outwards, so that the printed interval contains the computed one. */
    if (isfinite(impact->high))
        fprintf(out, "  %.2f to %.2f\n", floor(100 * impact->low + 1e-3) / 100,
                ceil(100 * impact->high - 1e-3) / 100);
    else
        fprintf(out, "  %s\n", results->tests[test].withheld[0] ? "withheld" : "too few iterations");
}

static void print_victims(FILE *out, const struct cb_congestion_results *results)
{
    int count = results->roles->of[CB_VICTIM].count;
    if (!isfinite(results->victims[0].factor))
        return;
    fputs("\nWorst victims in ring-bandwidth:", out);
    for (int i = 0; i < cb_min(count, MAX_NAMED_VICTIMS); i++)
        fprintf(out, "%s %s %.2f", i ? "," : "", results->placement->hosts[results->victims[i].node],
                results->victims[i].factor);
    double median = (results->victims[(count - 1) / 2].factor + results->victims[count / 2].factor) / 2;
    fprintf(out, "; median %.2f\n", median);
}

void cb_congestion_print_impact(FILE *out, const struct cb_congestion_results *results)
{
    fprintf(out, "%-14s %7s  %-4s %10s %10s  %-9s %7s  %s\n", "Test", "Size", "", "Quiet", "Loaded", "Unit",
            "Factor", "95% confidence");
    for (int test = 0; test < results->list->count; test++)
        for (int statistic = 0; statistic < CB_STATISTICS; statistic++)
            print_row(out, results, test, statistic);
    print_victims(out, results);

    struct cb_error verdict = {0};
    if (!cb_congestion_verdict(results, &verdict))
        fprintf(out, "\n%s: %s\n", verdict.status == CB_UNEXPECTED ? "FAIL" : "UNCONFIRMED", verdict.text);
    else if (results->own->max_impact > 0)
        fprintf(out, "\nPASS: no factor exceeds %g under this load\n", results->own->max_impact);
}
