/* The steps that emulations share. Here a block is call->count elements, such as one rank's part of a gather.
 * All counts are in elements. */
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

/* The number of elements in so many blocks. */
static inline int cb_count(const struct cb_call *call, int blocks)
{
    return (int)(call->count * blocks);
}

/* Shorthands for the arguments that follow a buffer in an MPI call: a count and the datatype, or the
 * workspace's counts and displacements and the datatype. Both use the variable `call`. */
#define CB_BLOCKS(blocks) cb_count(call, blocks), call->type
#define CB_VARYING_COUNTS cb_workspace(call)->counts, cb_workspace(call)->displacements, call->type

void cb_copy(const struct cb_call *call, void *to, const void *from, int64_t count);

/* Common amounts of scratch memory, for an emulation's `scratch`. */
int64_t cb_one_block(const struct cb_call *call);
int64_t cb_two_blocks(const struct cb_call *call);
int64_t cb_block_per_rank(const struct cb_call *call);
int64_t cb_block_per_rank_except_root(const struct cb_call *call);

/* The next five functions fill in the workspace's counts and displacements. */

/* A block for each rank. */
void cb_set_counts_per_rank(const struct cb_call *call);

/* One block for the root, and nothing for the others. */
void cb_set_counts_root_only(const struct cb_call *call);

/* For each node, the blocks of its ranks. */
void cb_set_counts_per_node(const struct cb_call *call);

/* This rank's part of a block that is split as evenly as possible. */
struct cb_share {
    int count, offset;
    bool equal; /* all shares are equal, so MPI_Gather will do in place of MPI_Gatherv, and so on */
};

/* Splits a block over all ranks, or over the ranks of this node that are in a lane. */
struct cb_share cb_split_over_ranks(const struct cb_call *call);
struct cb_share cb_split_over_lanes(const struct cb_call *call);

/* The first and the last step of a lane emulation. Both work within the node, and use the counts that
 * cb_split_over_lanes() has set. The first reduces the input, and leaves each rank's share in its `part`. The
 * second completes the block in `buffer`, where each rank has its own share in place. */
void cb_reduce_scatter_lanes(const struct cb_call *call, struct cb_share share, void *part);
void cb_allgather_lanes(const struct cb_call *call, struct cb_share share, void *buffer);

/* Collectives with equal counts need a block that divides by the number of ranks. Any other block is padded
 * with zeros, in scratch memory: 10 elements on 4 ranks become 4 shares of 3. */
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

/* `blocks` has a block for each rank. Returns them rearranged into `order`: a copy in `spare`, or `blocks`
 * itself if they are in that order already. */
void *cb_pack(const struct cb_call *call, const struct cb_rank_order *order, void *blocks, void *spare);

/* The reverse. The first says where to receive blocks that arrive in `order`: in `spare`, or directly in the
 * result if they need no rearranging. The second moves them from there into the result. */
void *cb_unpack_source(const struct cb_call *call, const struct cb_rank_order *order, void *spare);
void cb_unpack(const struct cb_call *call, const struct cb_rank_order *order, void *source);

/* For a gather by a reduction. Each rank fills `blocks` with zeros, except for its own block, so a bitwise or
 * over all ranks gathers the blocks. The result gives the count and the integer type for that reduction. */
struct cb_words {
    int count;
    MPI_Datatype type;
};
struct cb_words cb_spread_among_zeros(const struct cb_call *call, void *blocks);

/* For a rooted collective: where the root is, and which rank of each node is its leader. */
struct cb_leader {
    int root_node;
    int root_local;    /* the root's number within its node */
    int local;         /* the leaders' number within their nodes: the root's if it is in a lane, or else 0 */
    bool at_root_node; /* this rank is on the root's node */
    bool is_self;      /* this rank is its node's leader */
};
struct cb_leader cb_leader(const struct cb_call *call);

/* The scratch memory of a gather or scatter. It holds the blocks of one lane, or of one node, and then, on
 * the ranks that need them, the blocks of all ranks. */
int64_t cb_rooted_lanes_scratch(const struct cb_call *call);
int64_t cb_rooted_leaders_scratch(const struct cb_call *call);

/* Sends blocks from one rank of this node to another, both given by their numbers within the node. Does
 * nothing if they are the same rank. */
void cb_send_within_node(const struct cb_call *call, int from, int to, const void *send, void *recv,
                         int blocks);

#endif
