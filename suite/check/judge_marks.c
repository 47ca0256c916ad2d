/* Lays faults that a link has or has not at the door of a node, a link or the whole fabric. */
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/check/judges.h"

struct totals {
    int64_t links, marked; /* among the nodes that are not blamed */
    struct cb_pair example;
    bool shares_blame; /* the other end of a marked link has more marks */
    bool blamed;
};

struct search {
    struct cb_inquiry *inquiry;
    enum cb_fault fault;
    bool has_rdma, has_direct;
    struct totals *nodes;
    struct cb_verdict charges;
};

static bool has_mark(const struct search *search, const struct cb_cell *cell)
{
    switch (search->fault) {
    case CB_CORRUPTS:
        return cell->corrupt; /* no retest excuses it */
    case CB_COUNTS_ERRORS:
        return cell->always_erred;
    case CB_WRONG_PATH:
        return cell->expectation == CB_UNEXPECTED || (search->has_direct && cell->staged) ||
               (search->has_rdma && cb_path_crosses_kernel(cell->kind));
    default:
        return cell->expectation == CB_UNCONFIRMED;
    }
}

static bool counts(const struct search *search, const struct cb_walk *walk)
{
    return !search->nodes[walk->pair.a].blamed && !search->nodes[walk->pair.b].blamed &&
           (walk->cell->probed || (search->fault == CB_CORRUPTS && walk->cell->corrupt));
}

static bool next_marked(const struct search *search, struct cb_walk *walk)
{
    while (cb_matrix_next(search->inquiry->matrix, walk))
        if (has_mark(search, walk->cell) && counts(search, walk))
            return true;
    return false;
}

static struct totals count_links(const struct search *search)
{
    struct totals all = {0}, *nodes = search->nodes;
    for (int node = 0; node < search->inquiry->matrix->nodes; node++)
        nodes[node] = (struct totals){.blamed = nodes[node].blamed};
    for (struct cb_walk walk = {0}; cb_matrix_next(search->inquiry->matrix, &walk);) {
        struct totals *tallies[] = {&all, &nodes[walk.pair.a], &nodes[walk.pair.b]};
        bool marked = has_mark(search, walk.cell);
        for (int i = 0; i < 3 && counts(search, &walk); i++) {
            tallies[i]->links++;
            if (marked && tallies[i]->marked++ == 0)
                tallies[i]->example = walk.pair;
        }
    }
    for (struct cb_walk walk = {0}; next_marked(search, &walk);) {
        nodes[walk.pair.a].shares_blame |= nodes[walk.pair.b].marked > 1;
        nodes[walk.pair.b].shares_blame |= nodes[walk.pair.a].marked > 1;
    }
    cb_watchdog_feed();
    return all;
}

static void charge(struct search *search, enum cb_scope scope, int node, const struct totals *totals)
{
    cb_verdict_find(&search->charges, (struct cb_finding){search->fault, scope, node, .pair = totals->example,
                                                          .links = totals->marked});
}

/* A node is to blame if all its links are marked, or several whose other ends have no other mark. */
static bool blame_nodes(struct search *search)
{
    int before = search->charges.finding_count;
    for (int node = 0; node < search->inquiry->matrix->nodes; node++) {
        struct totals *totals = &search->nodes[node];
        if (totals->marked >= 2 &&
            (totals->marked == totals->links || (totals->marked >= 3 && !totals->shares_blame))) {
            charge(search, CB_OF_NODE, node, totals);
            totals->blamed = true;
        }
    }
    return search->charges.finding_count > before;
}

static void make_charges(struct search *search)
{
    struct totals all = count_links(search);
    bool errors = search->fault == CB_COUNTS_ERRORS;
    if (all.marked == all.links) {
        charge(search, all.links > 1 || errors ? CB_OF_FABRIC : CB_OF_LINK, -1, &all);
        return;
    }
    for (int pass = 0; pass < 2 && blame_nodes(search); pass++)
        all = count_links(search);
    /* Some fabrics drop and resend as a matter of course: counters that grow all over accuse nobody. */
    if (errors && all.marked > search->inquiry->matrix->nodes / 2) {
        charge(search, CB_OF_FABRIC, -1, &all);
        return;
    }
    int links = 0;
    for (struct cb_walk walk = {0}; next_marked(search, &walk);) {
        if (++links <= CB_ENOUGH_LINKS)
            charge(search, CB_OF_LINK, -1, &(struct totals){.marked = 1, .example = walk.pair});
        else
            search->inquiry->verdict->unsettled++;
    }
}

/* Errors must recur when few pairs run. A path does not depend on what other pairs do. */
static void judge(struct search *search)
{
    struct cb_inquiry *inquiry = search->inquiry;
    make_charges(search);
    int count = search->charges.finding_count,
        retests = search->fault == CB_COUNTS_ERRORS ? 2 : search->fault == CB_CORRUPTS;
    struct cb_pair *pairs = cb_alloc(count, sizeof *pairs);
    struct cb_outcome *outcomes = cb_alloc(count, sizeof *outcomes);
    for (int i = 0; i < count; i++)
        pairs[i] = search->charges.findings[i].pair;
    for (int i = 0; i < retests; i++)
        cb_inquiry_test(inquiry, pairs, count, inquiry->few_pairs, outcomes);
    for (int i = 0; i < count; i++) {
        const struct cb_cell *cell = cb_cell_of(inquiry->matrix, pairs[i]);
        struct cb_finding finding = search->charges.findings[i];
        finding.retests = (int)cell->tests - 1;
        if (has_mark(search, cell))
            cb_verdict_find(inquiry->verdict, finding);
    }
    free(pairs);
    free(outcomes);
}

void cb_judge_marks(struct cb_inquiry *inquiry)
{
    const struct cb_matrix *matrix = inquiry->matrix;
    bool has_rdma = false, has_direct = false;
    for (struct cb_walk walk = {0}; cb_matrix_next(matrix, &walk);) {
        has_rdma |= cb_path_is_rdma(walk.cell->kind);
        has_direct |= walk.cell->direct;
    }
    /* Corruption comes last, since any retest may find some. */
    static const enum cb_fault faults[] = {CB_WRONG_PATH, CB_COUNTS_ERRORS, CB_UNCONFIRMED_PATH, CB_CORRUPTS};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct search search = {
            inquiry, faults[i], has_rdma, has_direct, cb_alloc(matrix->nodes, sizeof *search.nodes), {0}};
        if (next_marked(&search, &(struct cb_walk){0}))
            judge(&search);
        cb_verdict_free(&search.charges);
        free(search.nodes);
    }
}
