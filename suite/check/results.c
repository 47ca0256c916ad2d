#include "suite/check/results.h"

#include "common/base/alloc.h"
#include "common/stats/median.h"
#include "suite/check/host_list.h"

#include <stdio.h>
#include <string.h>

void cb_results_init(struct cb_check_results *results, const struct cb_launch *launch)
{
    int nodes = launch->placement->nodes;
    *results = (struct cb_check_results){launch,
                                         .rail_count = 1,
                                         .share = NAN,
                                         .lost = cb_alloc(nodes, sizeof(bool)),
                                         .references.has = cb_alloc(nodes, sizeof(bool)),
                                         .doubted = cb_alloc(nodes, sizeof(bool)),
                                         .bad = cb_alloc(nodes, sizeof(bool)),
                                         .bad_on_host = cb_alloc(nodes, sizeof(bool))};
    cb_nodes_init(&results->nodes, nodes);
}

double cb_node_share(const struct cb_node_best *best)
{
    return best->gbit_per_s > 0 ? cb_node_speed(best, CB_BY_BANDWIDTH) / cb_mb_per_s_of(best->gbit_per_s)
                                : NAN;
}

static void add_shares(struct cb_rail_totals *totals, const struct cb_matrix *matrix)
{
    double *shares = cb_alloc(matrix->nodes, sizeof *shares);
    int count = 0;
    for (int node = 0; node < matrix->nodes; node++)
        if (matrix->best[node].gbit_per_s > 0)
            shares[count++] = cb_node_share(&matrix->best[node]);
    totals->median_share = cb_median(shares, count);
    totals->min_share = count ? cb_select(shares, count, 0) : NAN;
    free(shares);
}

static struct cb_range take_range(struct cb_histogram *values)
{
    struct cb_range range = {cb_histogram_kth(values, 1), cb_histogram_median(values),
                             cb_histogram_kth(values, values->total)};
    cb_histogram_free(values);
    return range;
}

void cb_results_end_rail(struct cb_check_results *results, const struct cb_verdict *verdict)
{
    struct cb_rail_totals *totals = &results->totals;
    struct cb_histogram latencies = {.unit = 1e-4}, bandwidths = {.unit = 1e-4};
    for (struct cb_walk walk = {0}; cb_matrix_next(&results->matrix, &walk); totals->links++) {
        const struct cb_cell *cell = walk.cell;
        totals->paths[cell->kind][cell->known] += cell->probed;
        totals->staged += cell->staged;
        totals->direct += cell->direct;
        totals->corrupt += cell->corrupt;
        totals->erring += cell->erred;
        totals->uncounted += cell->uncounted;
        results->by_tcp |= cell->probed && (cell->kind == CB_PATH_TCP || cell->kind == CB_PATH_MIXED);
        results->unknown_path |= cell->probed && cell->kind == CB_PATH_UNKNOWN;
        cb_histogram_add(&latencies, cell->latency_us);
        for (int end = 0; end < 2; end++)
            cb_histogram_add(&bandwidths, cell->mb_per_s[end]);
    }
    totals->latency_us = take_range(&latencies);
    totals->mb_per_s = take_range(&bandwidths);
    add_shares(totals, &results->matrix);

    results->rounds += totals->rounds;
    results->pairs += totals->pairs;
    results->erring_links += totals->erring;
    results->share = fmin(results->share, totals->median_share);
    if (verdict) {
        results->verdicts = cb_room_for_one_more(results->verdicts, results->judged_rails, sizeof *verdict);
        results->verdicts[results->judged_rails++] = *verdict;
        results->unsettled += verdict->unsettled;
        results->crowded += verdict->crowded;
    }
}

char *cb_results_switch_nodes(const struct cb_check_results *results, int level, int index)
{
    const struct cb_level *switches = &results->switches.level[level];
    return cb_host_list_of(results->launch->placement->hosts, switches->nodes + switches->first[index],
                           cb_switch_size(switches, index));
}

bool cb_results_node_passed(const struct cb_check_results *results, int node)
{
    /* Suspect links that were only counted may be any node's. */
    bool complete = results->judged_rails == results->rail_count + results->gpu_count &&
                    (results->unsettled == 0 || results->statement_count == 0);
    return complete && !results->references.are_doubted && !results->references.has[node] &&
           !results->doubted[node] && !results->bad[node] && !results->lost[node];
}

char (*cb_results_bad_hosts(const struct cb_check_results *results, int *count))[CB_MAX_HOST]
{
    char(*hosts)[CB_MAX_HOST] = cb_alloc(results->nodes.count + results->statement_count, sizeof *hosts);
    *count = 0;
    for (int node = 0; node < results->nodes.count; node++)
        if ((results->bad[node] || results->nodes.node[node].is_silent) && !results->references.has[node])
            snprintf(hosts[(*count)++], CB_MAX_HOST, "%s", cb_results_host(results, node));
    /* A name with a space, such as "rank 5", is no host's. */
    for (int i = 0; i < results->statement_count; i++) {
        const char *absent = results->statements[i].absent_host;
        if (absent && !strchr(absent, ' ') && cb_hosts_find(&results->references.names, absent) < 0)
            snprintf(hosts[(*count)++], CB_MAX_HOST, "%s", absent);
    }
    return hosts;
}

char *cb_results_bad_nodes(const struct cb_check_results *results)
{
    int count;
    char(*hosts)[CB_MAX_HOST] = cb_results_bad_hosts(results, &count);
    int *all = cb_alloc(count, sizeof *all);
    for (int i = 0; i < count; i++)
        all[i] = i;
    char *list = cb_host_list_of(hosts, all, count);
    free(all);
    free(hosts);
    return list;
}

enum cb_status cb_results_status(const struct cb_check_results *results)
{
    enum cb_status status = CB_OK;
    for (int i = 0; i < results->statement_count && status != CB_UNEXPECTED; i++)
        status = cb_finding_status(&results->statements[i].finding);
    return status;
}

void cb_results_free(struct cb_check_results *results)
{
    for (int i = 0; i < results->statement_count; i++) {
        free(results->statements[i].text);
        free(results->statements[i].port);
        free(results->statements[i].switch_name);
    }
    for (int i = 0; i < results->note_count; i++)
        free(results->notes[i].text);
    free(results->statements);
    free(results->notes);
    free(results->verdicts);
    free(results->lost);
    free(results->doubted);
    free(results->bad);
    free(results->references.has);
    cb_hosts_free(&results->references.names);
    free(results->bad_on_host);
    cb_load_tally_free(&results->load);
    cb_switches_free(&results->switches);
    cb_baseline_free(&results->baseline);
    cb_nodes_free(&results->nodes);
}
