#include "suite/guidelines/emulations/steps.h"

static void by_alltoallv(const struct cb_call *call)
{
    cb_set_counts_per_rank(call);
    MPI_Alltoallv(call->send, CB_VARYING_COUNTS, call->recv, CB_VARYING_COUNTS, call->comm);
}

/* A block first travels along its sender's lane to the receiver's node, and then within that node. */
static void by_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    void *outgoing = cb_scratch(call, 0), *incoming = cb_scratch(call, call->ranks);
    MPI_Alltoall(cb_pack(call, &nodes->by_node, call->send, outgoing), CB_BLOCKS(nodes->lanes), incoming,
                 CB_BLOCKS(nodes->lanes), nodes->lane);
    for (int64_t node = 0; node < nodes->count; node++)
        for (int64_t local = 0; local < nodes->lanes; local++)
            cb_copy(call, cb_nth(call, outgoing, local * nodes->count + node),
                    cb_nth(call, incoming, node * nodes->lanes + local), call->count);
    void *all = cb_unpack_source(call, &nodes->by_lane, incoming);
    MPI_Alltoall(outgoing, CB_BLOCKS(nodes->count), all, CB_BLOCKS(nodes->count), nodes->within);
    cb_unpack(call, &nodes->by_lane, all);
}

static int64_t lanes_scratch(const struct cb_call *call)
{
    return 2 * cb_block_per_rank(call);
}

static const struct cb_emulation emulations[] = {
    {"alltoallv", .call = by_alltoallv},
    {"lane", by_lanes, lanes_scratch, .needs = CB_NEEDS_EVEN_NODES},
    {0},
};

const struct cb_emulated cb_emulated_alltoall = {&cb_alltoall, emulations};
