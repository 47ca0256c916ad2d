#include "suite/check/nodes.h"

#include "common/base/alloc.h"
#include "suite/check/groups.h"

#include <string.h>

enum { CONTENDED_PCT = 10 };

void cb_nodes_init(struct cb_nodes *nodes, int count)
{
    *nodes = (struct cb_nodes){count, .node = cb_alloc(count, sizeof *nodes->node)};
    cb_hosts_number(&nodes->texts, "");
}

void cb_nodes_begin_rail(struct cb_nodes *nodes)
{
    for (struct cb_node *node = nodes->node; node < nodes->node + nodes->count; node++) {
        free(node->why);
        node->why = NULL;
        node->ports = node->severity = 0;
    }
}

void cb_nodes_free(struct cb_nodes *nodes)
{
    cb_nodes_begin_rail(nodes);
    for (int i = 0; i < nodes->count; i++) {
        free(nodes->node[i].growths);
        free(nodes->node[i].rates);
    }
    free(nodes->node);
    cb_hosts_free(&nodes->texts);
}

static int number_of(struct cb_nodes *nodes, const char *text)
{
    char line[CB_MAX_HOST] = "";
    cb_text_append(line, sizeof line, "%s", text);
    cb_text_one_line(line);
    return cb_hosts_number(&nodes->texts, line);
}

void cb_nodes_add_inventory(struct cb_nodes *nodes, const struct cb_inventory *inventory)
{
    struct cb_node *node = &nodes->node[inventory->node];
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++)
        node->facts[aspect] = number_of(nodes, inventory->facts[aspect]);
    node->switches = number_of(nodes, inventory->switches);
    node->active_ports = inventory->active_rdma_ports;
    node->rates = cb_alloc(node->active_ports, sizeof *node->rates);
    for (int i = 0, count = 0; count < node->active_ports; i++)
        if (inventory->ports[i].device.active)
            node->rates[count++] = inventory->ports[i].card.rate;
}

double cb_node_usable_rate(const struct cb_node *node)
{
    struct cb_port_rate rates[64];
    int count = 0;
    for (int i = 0; i < node->active_ports && i < CB_LENGTH(rates); i++)
        if (node->rated_rails >> i & 1)
            rates[count++] = node->rates[i];
    return cb_usable_rate(rates, count);
}

void cb_nodes_add_growths(struct cb_nodes *nodes, int index, const struct cb_growths *growths)
{
    struct cb_node *node = &nodes->node[index];
    if (growths->count > 0 && !node->growths)
        node->growths = cb_alloc(1, sizeof *node->growths);
    for (int i = 0; i < growths->count; i++)
        cb_growths_add(node->growths, &growths->list[i]);
}

static void add_rails(struct cb_node *node, const struct cb_end *end)
{
    const struct cb_end_path *found = &end->found;
    node->rated_rails |= end->gbit_per_s > 0 ? found->rails : 0;
    node->rails |= found->rails;
    node->certain_rails |= found->certain ? found->rails : 0;
    /* The best answer of any rank counts. */
    for (int i = 0; i < CB_MAX_EXPECTATIONS; i++)
        if (node->probes == 0 || node->node_wide[i] == CB_UNEXPECTED || found->node_wide[i] == CB_OK)
            node->node_wide[i] = found->node_wide[i];
    node->probes++;
}

void cb_nodes_add_end(struct cb_nodes *nodes, int index, const struct cb_end *end)
{
    struct cb_node *node = &nodes->node[index];
    const struct cb_end_path *found = &end->found;
    node->tests += end->mb_per_s > 0;
    node->contended_tests += end->lost_pct >= CONTENDED_PCT;
    cb_nodes_add_growths(nodes, index, &end->growths);
    if (!end->probed)
        return;
    add_rails(node, end);
    if (!node->ports)
        node->ports = number_of(nodes, found->ports);
    for (int concern = 0; concern < CB_CHECK_CONCERNS; concern++)
        if (!node->concerns[concern] && found->concerns[concern][0])
            node->concerns[concern] = number_of(nodes, found->concerns[concern]);
    if (!node->why || cb_path_severity(found) > node->severity) {
        free(node->why);
        node->why = cb_copy_of_text(found->why);
        node->severity = cb_path_severity(found);
        node->why_is_expected = found->expectation == CB_OK;
    }
}

enum cb_status cb_node_meets(const struct cb_node *node, const struct cb_settings *settings, int index)
{
    const struct cb_expectation *expectation = &settings->expect.list[index];
    bool has_rails = expectation->kind == CB_EXPECT_RAILS &&
                     __builtin_popcountll(node->certain_rails) >= strtol(expectation->name, NULL, 10);
    return has_rails ? CB_OK : (enum cb_status)node->node_wide[index];
}

struct cb_node_groups cb_nodes_group_by(const struct cb_nodes *nodes, const int *text)
{
    struct cb_node_groups groups = {.count = nodes->texts.count, .commonest = *text};
    int *texts = cb_alloc(nodes->count, sizeof *texts);
    for (int node = 0; node < nodes->count; node++)
        texts[node] = *(const int *)((const char *)text + (size_t)node * sizeof *nodes->node);
    cb_group(texts, nodes->count, groups.count, &groups.first, &groups.nodes);
    for (int i = 0; i < groups.count; i++)
        if (cb_node_group_size(&groups, i) > cb_node_group_size(&groups, groups.commonest))
            groups.commonest = i;
    free(texts);
    return groups;
}

void cb_node_groups_free(struct cb_node_groups *groups)
{
    free(groups->first);
    free(groups->nodes);
}
