#include "suite/check/reference.h"

#include "common/base/alloc.h"
#include "suite/check/connect.h"
#include "suite/check/host_list.h"
#include "suite/check/options.h"

#include <string.h>

static void add_name(const char *name, void *names)
{
    cb_hosts_number(names, name);
}

/* Marks the references among the nodes that could be reached. Returns a name that is no node's, or NULL. */
static const char *mark_nodes(struct cb_references *references, const struct cb_placement *placement)
{
    const struct cb_hosts *names = &references->names;
    bool *found = cb_alloc(names->count, sizeof *found);
    for (int node = 0; node < placement->nodes; node++) {
        char aliases[CB_NODE_ALIASES][CB_MAX_HOST];
        cb_node_aliases(placement, node, aliases);
        for (int i = 0; i < CB_NODE_ALIASES; i++) {
            int number = cb_hosts_find(names, aliases[i]);
            if (number >= 0)
                found[number] = references->has[node] = true;
        }
        if (references->has[node] && references->count++ == 0)
            references->first = node;
    }
    const char *unknown = NULL;
    for (int i = names->count - 1; i >= 0; i--)
        unknown = found[i] ? unknown : names->names[i];
    free(found);
    return unknown;
}

bool cb_reference_find(struct cb_check_results *results, struct cb_error *error)
{
    const struct cb_check_settings *own = cb_check_own(results->launch->settings);
    const struct cb_placement *placement = results->launch->placement;
    struct cb_references *references = &results->references;
    cb_host_list_each(own->reference, add_name, &references->names);
    const char *unknown = mark_nodes(references, placement);
    int absent;
    cb_absent_nodes(&absent);
    /* A node that cannot be reached may be the unknown one. Its finding says more than a refusal would. */
    if (absent > 0 || !own->reference[0])
        return true;
    if (unknown)
        return cb_fail(error, "--reference: %s is not one of the job's nodes, such as %s", unknown,
                       placement->hosts[0]);
    if (references->count == placement->nodes)
        return cb_fail(error, "--reference names all nodes of the job, which leaves none to judge");
    return references->count > 1 || own->min_mb_per_s > 0 || own->min_pct > 0 ||
           cb_baseline_node(&results->baseline, placement, references->first) ||
           cb_fail(
               error,
               "--reference: beside one node, a slow node cannot be told from a good one. Add a --baseline "
               "in which %s passed, a second reference, or --min-bw",
               placement->hosts[references->first]);
}

void cb_reference_share_speeds(struct cb_check_results *results)
{
    struct cb_references *references = &results->references;
    float(*speeds)[CB_MEASURES] = results->earlier.nodes;
    references->are_baseline = references->count == 1 && speeds[references->first][CB_BY_BANDWIDTH] > 0;
    if (!references->are_baseline)
        return;
    memcpy(results->earlier.usual, speeds[references->first], sizeof *speeds);
    for (int node = 0; node < results->nodes.count; node++)
        memcpy(speeds[node], results->earlier.usual, sizeof *speeds);
}
