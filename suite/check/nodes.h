/* What rank 0 keeps of each node, apart from its speeds. */
#ifndef CB_CHECK_NODES_H
#define CB_CHECK_NODES_H

#include "suite/check/inventory.h"
#include "suite/check/pair_test.h"

/* Most texts are the same on most nodes, so a node holds their numbers in texts[]. Number 0 is empty. */
struct cb_nodes {
    int count;
    struct cb_hosts texts;
    struct cb_node {
        int facts[CB_ASPECTS], switches, concerns[CB_CHECK_CONCERNS];
        int active_ports;
        struct cb_port_rate *rates; /* of its active RDMA ports, in the order of the bits of `rails` */
        bool had_outage;
        bool is_silent; /* right now, which may or may not turn out to be a fault */

        /* On the current rail */
        int ports;
        int severity; /* of the worst path that it has seen, */
        char *why;    /* and its account of that */
        bool why_is_expected;

        /* Over all its ranks */
        uint64_t rails, certain_rails;
        uint64_t rated_rails; /* those of ranks whose rate is known */
        uint8_t node_wide[CB_MAX_EXPECTATIONS];
        int probes, tests, contended_tests;
        struct cb_growths *growths; /* NULL if there is none */
    } * node;
};

void cb_nodes_init(struct cb_nodes *nodes, int count);
void cb_nodes_free(struct cb_nodes *nodes);

static inline const char *cb_nodes_text(const struct cb_nodes *nodes, int number)
{
    return nodes->texts.names[number];
}

static inline const char *cb_nodes_text_or_unknown(const struct cb_nodes *nodes, int number)
{
    return number ? cb_nodes_text(nodes, number) : "unknown";
}

/* The nodes, grouped by one of their texts. Those with text number t are nodes[first[t]] up to nodes[first[t
 * + 1]]. */
struct cb_node_groups {
    int count, commonest;
    int *first, *nodes;
};

/* `text` points to that field of the first node. */
struct cb_node_groups cb_nodes_group_by(const struct cb_nodes *nodes, const int *text);
void cb_node_groups_free(struct cb_node_groups *groups);

static inline int cb_node_group_size(const struct cb_node_groups *groups, int text)
{
    return groups->first[text + 1] - groups->first[text];
}

void cb_nodes_add_inventory(struct cb_nodes *nodes, const struct cb_inventory *inventory);
void cb_nodes_add_end(struct cb_nodes *nodes, int index, const struct cb_end *end);
void cb_nodes_add_growths(struct cb_nodes *nodes, int index, const struct cb_growths *growths);
void cb_nodes_begin_rail(struct cb_nodes *nodes);

/* The Gb/s that the rails of all its ranks can carry together, or 0 if that is unknown. */
double cb_node_usable_rate(const struct cb_node *node);

/* How a node meets expectation number `index`, which is node-wide. */
enum cb_status cb_node_meets(const struct cb_node *node, const struct cb_settings *settings, int index);

/* Whether other processes took CPU time from it in most of its tests. */
static inline bool cb_node_is_contended(const struct cb_node *node)
{
    return 2 * node->contended_tests > node->tests;
}

static inline int cb_node_untested_ports(const struct cb_node *node)
{
    return node->rails ? node->active_ports - __builtin_popcountll(node->rails) : 0;
}

#endif
