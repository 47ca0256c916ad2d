/* Lays faults that a link has or has not at the door of a node, a link or the whole fabric. */
#include "common/base/alloc.h"
#include "suite/check/judges.h"

struct inquiry {
    struct cb_verdict *verdict;
    const struct cb_matrix *matrix;
    enum cb_fault fault;
    bool has_rdma;
    struct totals {
        int links, marked; /* among the nodes that are not blamed */
        bool blamed;
    } * nodes;
};

static bool is_marked(const struct inquiry *inquiry, int one, int other)
{
    const struct cb_cell *cell = cb_cell_of(inquiry->matrix, one, other);
    if (cell->tests == 0 || inquiry->nodes[one].blamed || inquiry->nodes[other].blamed)
        return false;
    switch (inquiry->fault) {
    case CB_CORRUPTS:
        return cell->corrupt_tests > 0; /* no retest excuses it */
    case CB_COUNTS_ERRORS:
        return cell->erring_tests == cell->tests;
    case CB_WRONG_PATH:
        return cell->best.expectation == CB_UNEXPECTED ||
               (inquiry->has_rdma && cb_path_crosses_kernel(cell->best.path.kind));
    default:
        return cell->best.expectation == CB_UNCONFIRMED;
    }
}

static void accuse(const struct inquiry *inquiry, enum cb_scope scope, int node, struct cb_pair pair,
                   int links)
{
    /* A path does not depend on what other pairs do. */
    int needed = inquiry->fault == CB_COUNTS_ERRORS ? 2 : inquiry->fault == CB_CORRUPTS ? 1 : 0;
    int retests = cb_cell_of(inquiry->matrix, pair.a, pair.b)->tests_alone;
    if (retests < needed)
        cb_verdict_retest(inquiry->verdict, pair);
    else
        cb_verdict_find(inquiry->verdict, (struct cb_finding){.fault = inquiry->fault,
                                                              .scope = scope,
                                                              .node = node,
                                                              .pair = pair,
                                                              .links = links,
                                                              .retests = retests});
}

static struct totals count_links(struct inquiry *inquiry)
{
    struct totals all = {0}, *nodes = inquiry->nodes;
    for (int node = 0; node < inquiry->matrix->nodes; node++)
        nodes[node].links = nodes[node].marked = 0;
    for (struct cb_pair pair = {0}; cb_matrix_next(inquiry->matrix, &pair);) {
        if (nodes[pair.a].blamed || nodes[pair.b].blamed)
            continue;
        struct totals *tallies[] = {&all, &nodes[pair.a], &nodes[pair.b]};
        for (int i = 0; i < 3; i++) {
            tallies[i]->links++;
            tallies[i]->marked += is_marked(inquiry, pair.a, pair.b);
        }
    }
    return all;
}

/* A node is to blame if all its links are marked, or several whose other ends have no other mark. */
static bool is_to_blame(const struct inquiry *inquiry, int node)
{
    const struct totals *totals = &inquiry->nodes[node];
    if (totals->marked < 3 || totals->marked == totals->links)
        return totals->marked >= 2 && totals->marked == totals->links;
    for (int other = 0; other < inquiry->matrix->nodes; other++)
        if (other != node && is_marked(inquiry, node, other) && inquiry->nodes[other].marked > 1)
            return false;
    return true;
}

/* The one with most marks goes first, since it may explain those of its partners. */
static bool blame_a_node(struct inquiry *inquiry)
{
    int worst = -1, partner = 0;
    for (int node = 0; node < inquiry->matrix->nodes; node++)
        if ((worst < 0 || inquiry->nodes[node].marked > inquiry->nodes[worst].marked) &&
            is_to_blame(inquiry, node))
            worst = node;
    if (worst < 0)
        return false;
    while (partner == worst || !is_marked(inquiry, worst, partner))
        partner++;
    accuse(inquiry, CB_OF_NODE, worst, cb_pair_of(worst, partner), inquiry->nodes[worst].marked);
    inquiry->nodes[worst].blamed = true;
    return true;
}

static void blame_links(const struct inquiry *inquiry)
{
    int links = 0;
    for (struct cb_pair pair = {0}; cb_matrix_next(inquiry->matrix, &pair);) {
        if (!is_marked(inquiry, pair.a, pair.b))
            continue;
        if (++links <= CB_ENOUGH_LINKS)
            accuse(inquiry, CB_OF_LINK, -1, pair, 1);
        else
            inquiry->verdict->unsettled++;
    }
}

void cb_judge_marks(struct cb_verdict *verdict, const struct cb_matrix *matrix, enum cb_fault fault)
{
    struct inquiry inquiry = {verdict, matrix, fault, false, cb_alloc(matrix->nodes, sizeof *inquiry.nodes)};
    for (struct cb_pair pair = {0}; cb_matrix_next(matrix, &pair);)
        inquiry.has_rdma |= cb_path_is_rdma(cb_cell_of(matrix, pair.a, pair.b)->best.path.kind);

    struct totals all = count_links(&inquiry);
    if (all.marked < all.links) {
        while (blame_a_node(&inquiry))
            all = count_links(&inquiry);
        /* Some fabrics drop and resend as a matter of course: counters that grow all over accuse nobody. */
        if (fault != CB_COUNTS_ERRORS || all.marked <= matrix->nodes / 2)
            blame_links(&inquiry);
    } else if (fault != CB_COUNTS_ERRORS) {
        struct cb_pair first = {0};
        cb_matrix_next(matrix, &first);
        accuse(&inquiry, all.links > 1 ? CB_OF_FABRIC : CB_OF_LINK, -1, first, all.links);
    }
    free(inquiry.nodes);
}
