#include "suite/congestion/gpcnet.h"

#include "common/base/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define TOP_RULE "+------------------------------------------------------------------------------+\n"
#define RESULT_RULE "+---------------------------------+--------------+--------------+--------------+\n"
#define HEADING_RULE "+---------------------------------+--------------------------------------------+\n"
#define FACTOR_RULE "+---------------------------------+----------------------+---------------------+\n"
enum { TITLE_WIDTH = 76 };

void cb_gpcnet_print_title(FILE *out, const struct cb_congestion_results *results)
{
    const struct cb_roles *roles = results->roles;
    int nodes = results->placement->nodes, victims = roles->of[CB_VICTIM].count, smallest = nodes;
    for (int i = 0; i < CB_CONGESTORS; i++)
        if (roles->of[i].count > 0)
            smallest = (int)cb_min(smallest, roles->of[i].count);
    fprintf(out, "Network%s Tests v1.3\n  Test with %d MPI ranks (%d nodes)\n", results->loaded ? "Load" : "",
            results->placement->ranks, nodes);
    if (results->loaded)
        fprintf(out,
                "  %d nodes running Network Tests\n"
                "  %d nodes running Congestion Tests (min %d nodes per congestor)\n",
                victims, nodes - victims, smallest);
    fprintf(out,
            "\n  Legend\n   RR = random ring communication pattern\n%s"
            "   Lat = latency\n   BW = bandwidth\n   BW+Sync = bandwidth with barrier\n",
            results->loaded ? "" : "   Nat = natural ring communication pattern\n");
}

static void print_title(FILE *out, const char *title)
{
    int indent = (TITLE_WIDTH - (int)strlen(title)) / 2;
    fprintf(out, TOP_RULE "| %*s%-*s |\n", indent, "", TITLE_WIDTH - indent, title);
}

static void print_name(FILE *out, const struct cb_congestion_results *results, int test)
{
    const struct cb_traffic_kind *kind = results->list->tests[test];
    char name[64];
    snprintf(name, sizeof name, "%s (%" PRId64 " B)", kind->gpcnet_name, results->own->bytes[kind->size]);
    fprintf(out, "| %31s |", name);
}

/* printf() would write the sign of a NaN too. */
static double unsigned_nan(double value)
{
    return isfinite(value) ? value : NAN;
}

static void print_results(FILE *out, const struct cb_congestion_results *results, int condition)
{
    print_title(out, condition == CB_QUIET ? "Isolated Network Tests"
                                           : "Network Tests running with Congestion Tests");
    fprintf(out, RESULT_RULE "| %31s | %12s | %12s | %12s |\n" RESULT_RULE, "Name", "Avg", "99%", "Units");
    for (int test = 0; test < results->list->count; test++) {
        bool is_time = isnan(cb_congestion_mb_per_s(results, test, 1));
        print_name(out, results, test);
        for (int i = 0; i < CB_STATISTICS; i++) {
            double ns = results->tests[test].impacts[i].ns[condition];
            fprintf(out, " %12.1f |",
                    unsigned_nan(is_time ? cb_congestion_us(results, test, ns)
                                         : cb_congestion_mb_per_s(results, test, ns) * 1e6 / CB_MIB));
        }
        fprintf(out, " %12s |\n" RESULT_RULE, is_time ? "usec" : "MiB/s/rank");
    }
}

static void print_factors(FILE *out, const struct cb_congestion_results *results)
{
    print_title(out, "Network Tests running with Congestion Tests - Key Results");
    fprintf(out, HEADING_RULE "| %31s | %42s |\n" FACTOR_RULE, "Name", "Congestion Impact Factor");
    fprintf(out, "| %31s | %20s | %19s |\n" FACTOR_RULE, "", "Avg", "99%");
    for (int test = 0; test < results->list->count; test++) {
        const struct cb_impact *impacts = results->tests[test].impacts;
        print_name(out, results, test);
        fprintf(out, " %19.1fX | %18.1fX |\n" FACTOR_RULE, unsigned_nan(impacts[CB_MEAN].factor),
                unsigned_nan(impacts[CB_P99].factor));
    }
}

void cb_gpcnet_print_tables(FILE *out, const struct cb_congestion_results *results)
{
    print_results(out, results, CB_QUIET);
    if (!results->loaded)
        return;
    fputc('\n', out);
    print_results(out, results, CB_LOADED);
    fputc('\n', out);
    print_factors(out, results);
}

void cb_gpcnet_print_too_few_nodes(FILE *out, int minimum)
{
    fprintf(out, "ERROR: this application must be run on at least %d nodes\n", minimum);
}
