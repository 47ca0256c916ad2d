#include "collective/collective.h"

static struct cb_origin up_to_this_rank(const struct cb_call *call, int block)
{
    (void)block;
    return (struct cb_origin){.count = call->count, .last = call->rank};
}

/* MPI leaves rank 0's result undefined. */
static struct cb_origin below_this_rank(const struct cb_call *call, int block)
{
    (void)block;
    return (struct cb_origin){.count = call->count, .last = call->rank - 1, .unused = call->rank == 0};
}

CB_DEFINE_FORMS(scan, Scan, call->send, call->recv, call->count, call->type, call->op, call->comm)
CB_DEFINE_FORMS(exscan, Exscan, call->send, call->recv, call->count, call->type, call->op, call->comm)

#define SCAN                                                                                                 \
    .ranks.grouping = CB_COLLECTIVE, .data.allows_in_place = true, .data.reduces = true, .shape = cb_same_size

const struct cb_operation cb_scan = {SCAN, CB_FORMS(scan), .origin = up_to_this_rank};
const struct cb_operation cb_exscan = {SCAN, CB_FORMS(exscan), .origin = below_this_rank};

CB_PROGRAMS(scan, "Scan");
CB_PROGRAMS(exscan, "Exscan");
