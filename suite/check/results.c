#include "suite/check/results.h"

#include "common/base/alloc.h"
#include "suite/check/host_list.h"
#include "suite/check/quantiles.h"

#include <math.h>

double cb_node_share(const struct cb_node_best *best)
{
    return best->gbit_per_s > 0 ? cb_node_speed(best, CB_BY_BANDWIDTH) / cb_mb_per_s_of(best->gbit_per_s)
                                : NAN;
}

double cb_median_share(const struct cb_matrix *matrix)
{
    float *shares = cb_alloc(matrix->nodes, sizeof *shares);
    int count = 0;
    for (int node = 0; node < matrix->nodes; node++)
        if (matrix->best[node].gbit_per_s > 0)
            shares[count++] = (float)cb_node_share(&matrix->best[node]);
    double median = count ? cb_median_of(shares, count) : NAN;
    free(shares);
    return median;
}

char *cb_results_switch_nodes(const struct cb_check_results *results, int level, int index)
{
    const struct cb_level *switches = &results->switches.level[level];
    return cb_host_list_of(results->launch->placement->hosts, switches->nodes + switches->first[index],
                           cb_switch_size(switches, index));
}

char *cb_results_bad_nodes(const struct cb_check_results *results)
{
    int *nodes = cb_alloc(results->nodes.count, sizeof *nodes), count = 0;
    for (int node = 0; node < results->nodes.count; node++)
        if (results->bad[node])
            nodes[count++] = node;
    char *list = cb_host_list_of(results->launch->placement->hosts, nodes, count);
    free(nodes);
    return list;
}

enum cb_status cb_results_status(const struct cb_check_results *results)
{
    return results->statement_count ? cb_finding_status(&results->statements[0].finding) : CB_OK;
}

void cb_results_free(struct cb_check_results *results)
{
    for (int i = 0; i < results->statement_count; i++) {
        free(results->statements[i].text);
        free(results->statements[i].port);
        free(results->statements[i].switch_name);
    }
    free(results->statements);
    free(results->bad);
    free(results->bad_on_host);
    free(results->load.node);
    cb_switches_free(&results->switches);
    cb_baseline_free(&results->baseline);
    cb_nodes_free(&results->nodes);
}
