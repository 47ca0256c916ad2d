/* The steps that emulations share. A block is the call's count of elements; counts are in elements. */
#ifndef CB_GUIDELINES_EMULATIONS_STEPS_H
#define CB_GUIDELINES_EMULATIONS_STEPS_H

#include "suite/guidelines/emulations/emulation.h"

static inline const struct cb_workspace *cb_workspace(const struct cb_call *call)
{
    return call->state;
}

static inline const struct cb_nodes *cb_nodes(const struct cb_call *call)
{
    return &cb_workspace(call)->nodes;
}

static inline void *cb_at(const struct cb_call *call, void *buffer, int64_t element)
{
    return (char *)buffer + element * call->element_bytes;
}

/* The scratch memory from this block on. */
static inline void *cb_scratch(const struct cb_call *call, int64_t block)
{
    return cb_nth(call, cb_workspace(call)->scratch, block);
}

static inline int cb_count(const struct cb_call *call, int blocks)
{
    return (int)(call->count * blocks);
}

/* Arguments of an MPI call: a buffer's so many blocks, and the workspace's counts. */
#define CB_BLOCKS(blocks) cb_count(call, blocks), call->type
#define CB_COUNTED cb_workspace(call)->counts, cb_workspace(call)->displacements, call->type

void cb_copy(const struct cb_call *call, void *to, const void *from, int64_t count);

/* Common amounts of scratch memory. */
int64_t cb_one_block(const struct cb_call *call);
int64_t cb_two_blocks(const struct cb_call *call);
int64_t cb_block_a_rank(const struct cb_call *call);
int64_t cb_block_a_rank_but_at_root(const struct cb_call *call);

/* These fill in the workspace's counts and displacements. */

/* A block for each rank. */
void cb_count_blocks(const struct cb_call *call);

/* One block for the root, and nothing for the others. */
void cb_count_root_only(const struct cb_call *call);

/* For each node, the blocks of its ranks. */
void cb_count_nodes(const struct cb_call *call);

/* One rank's part of a block that is split as evenly as it goes. */
struct cb_share {
    int count, offset;
    bool equal; /* all have as much, so the regular collectives will do */
};

/* Splits a block over all ranks, or over the ranks of this node that are in a lane. */
struct cb_share cb_count_shares(const struct cb_call *call);
struct cb_share cb_count_lane_shares(const struct cb_call *call);

/* Within the node, after cb_count_lane_shares: reduces the input into each rank's `part`; completes the block
 * in `buffer`, in which each rank has its share. */
void cb_reduce_to_lanes(const struct cb_call *call, struct cb_share share, void *part);
void cb_join_lanes(const struct cb_call *call, struct cb_share share, void *buffer);

/* The regular collectives need a block that divides by the ranks. One that does not is padded, in scratch. */
static inline int cb_padded_share(const struct cb_call *call)
{
    return (int)((call->count + call->ranks - 1) / call->ranks);
}

static inline bool cb_needs_padding(const struct cb_call *call)
{
    return call->count % call->ranks != 0;
}

static inline int64_t cb_padded_block(const struct cb_call *call)
{
    return (int64_t)cb_padded_share(call) * call->ranks;
}

/* The input, or a padded copy of it at the start of the scratch memory. */
void *cb_pad_input(const struct cb_call *call);

/* A block for each rank, rearranged from the order of ranks into `order`: in `spare`, unless that is the
 * same.
 */
void *cb_pack(const struct cb_call *call, const struct cb_rank_order *order, void *blocks, void *spare);

/* The way back: where blocks in `order` should arrive, and then their move from there to the result. */
void *cb_arrival(const struct cb_call *call, const struct cb_rank_order *order, void *spare);
void cb_unpack(const struct cb_call *call, const struct cb_rank_order *order, void *arrival);

/* Gathering as a reduction: bitwise or, of integers that are zero outside each rank's own block. */
struct cb_words {
    int count;
    MPI_Datatype type;
};
struct cb_words cb_spread_among_zeros(const struct cb_call *call, void *blocks);

/* Where the root is, and which lane leads the nodes: the root's own, if it is in one. */
struct cb_lead {
    int root_node, root_local, leader;
    bool at_root_node, leads;
};
struct cb_lead cb_lead(const struct cb_call *call);

/* The scratch memory of a gather or scatter. By lanes: a lane's blocks, then everyone's. By leaders: a node's
 * blocks, then everyone's. */
int64_t cb_rooted_lanes_scratch(const struct cb_call *call);
int64_t cb_rooted_leaders_scratch(const struct cb_call *call);

/* Moves blocks between two ranks of a node, given by their places there, unless they are the same. */
void cb_hand_over(const struct cb_call *call, int from, int to, const void *send, void *recv, int blocks);

#endif
