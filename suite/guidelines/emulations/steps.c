#include "suite/guidelines/emulations/steps.h"

#include "common/memory/memory.h"

void cb_copy(const struct cb_call *call, void *to, const void *from, int64_t count)
{
    call->memory->copy(to, from, count * call->element_bytes);
    call->memory->wait();
}

static void clear(const struct cb_call *call, void *payload, int64_t count)
{
    call->memory->fill(payload, 0, count * call->element_bytes);
    call->memory->wait();
}

int64_t cb_one_block(const struct cb_call *call)
{
    return call->count;
}

int64_t cb_two_blocks(const struct cb_call *call)
{
    return 2 * call->count;
}

int64_t cb_block_per_rank(const struct cb_call *call)
{
    return call->ranks * call->count;
}

int64_t cb_block_per_rank_except_root(const struct cb_call *call)
{
    return call->rank == call->root ? 0 : cb_block_per_rank(call);
}

static void set_count(const struct cb_call *call, int index, int count, int displacement)
{
    cb_workspace(call)->counts[index] = count;
    cb_workspace(call)->displacements[index] = displacement;
}

void cb_set_counts_per_rank(const struct cb_call *call)
{
    for (int rank = 0; rank < call->ranks; rank++)
        set_count(call, rank, cb_count(call, 1), cb_count(call, rank));
}

void cb_set_counts_root_only(const struct cb_call *call)
{
    for (int rank = 0; rank < call->ranks; rank++)
        set_count(call, rank, cb_count(call, rank == call->root), cb_count(call, rank > call->root));
}

void cb_set_counts_per_node(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    for (int node = 0; node < nodes->count; node++)
        set_count(call, node, cb_count(call, nodes->sizes[node]), cb_count(call, nodes->firsts[node]));
}

/* Splits a block over the first `parts` of `members` ranks. This rank is number `own` among them. */
static struct cb_share split(const struct cb_call *call, int parts, int members, int own)
{
    int each = cb_count(call, 1) / parts, remainder = cb_count(call, 1) % parts;
    for (int i = 0, offset = 0; i < members; i++) {
        int count = i < parts ? each + (i < remainder) : 0;
        set_count(call, i, count, offset);
        offset += count;
    }
    return (struct cb_share){cb_workspace(call)->counts[own], cb_workspace(call)->displacements[own],
                             remainder == 0 && parts == members};
}

struct cb_share cb_split_over_ranks(const struct cb_call *call)
{
    return split(call, call->ranks, call->ranks, call->rank);
}

struct cb_share cb_split_over_lanes(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    return split(call, nodes->lanes, nodes->size, nodes->local);
}

void cb_reduce_scatter_lanes(const struct cb_call *call, struct cb_share share, void *part)
{
    MPI_Comm within = cb_nodes(call)->within;
    if (share.equal)
        MPI_Reduce_scatter_block(call->send, part, share.count, call->type, call->op, within);
    else
        MPI_Reduce_scatter(call->send, part, cb_workspace(call)->counts, call->type, call->op, within);
}

void cb_allgather_lanes(const struct cb_call *call, struct cb_share share, void *buffer)
{
    MPI_Comm within = cb_nodes(call)->within;
    if (share.equal)
        MPI_Allgather(MPI_IN_PLACE, 0, call->type, buffer, share.count, call->type, within);
    else
        MPI_Allgatherv(MPI_IN_PLACE, 0, call->type, buffer, CB_VARYING_COUNTS, within);
}

void *cb_pad_input(const struct cb_call *call)
{
    if (!cb_needs_padding(call))
        return call->send;
    cb_copy(call, cb_scratch(call, 0), call->send, call->count);
    clear(call, cb_scratch(call, 1), cb_padded_block(call) - call->count);
    return cb_scratch(call, 0);
}

void *cb_pack(const struct cb_call *call, const struct cb_rank_order *order, void *blocks, void *spare)
{
    if (order->is_identity)
        return blocks;
    for (int i = 0; i < call->ranks; i++)
        cb_copy(call, cb_nth(call, spare, i), cb_nth(call, blocks, order->ranks[i]), call->count);
    return spare;
}

void *cb_unpack_source(const struct cb_call *call, const struct cb_rank_order *order, void *spare)
{
    return order->is_identity ? call->recv : spare;
}

void cb_unpack(const struct cb_call *call, const struct cb_rank_order *order, void *source)
{
    for (int i = 0; i < call->ranks && !order->is_identity; i++)
        cb_copy(call, cb_nth(call, call->recv, order->ranks[i]), cb_nth(call, source, i), call->count);
}

struct cb_words cb_spread_among_zeros(const struct cb_call *call, void *blocks)
{
    int64_t bytes = cb_block_per_rank(call) * call->element_bytes;
    clear(call, blocks, cb_block_per_rank(call));
    cb_copy(call, cb_nth(call, blocks, call->rank), call->send, call->count);
    /* Libraries reduce wide integers faster than bytes. */
    return bytes % 8 == 0   ? (struct cb_words){(int)(bytes / 8), MPI_UINT64_T}
           : bytes % 4 == 0 ? (struct cb_words){(int)(bytes / 4), MPI_UINT32_T}
                            : (struct cb_words){(int)bytes, MPI_UNSIGNED_CHAR};
}

struct cb_leader cb_leader(const struct cb_call *call)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    struct cb_leader leader = {.root_node = nodes->node_of[call->root],
                               .root_local = nodes->local_of[call->root]};
    leader.local = leader.root_local < nodes->lanes ? leader.root_local : 0;
    leader.at_root_node = nodes->node == leader.root_node;
    leader.is_self = nodes->local == leader.local;
    return leader;
}

int64_t cb_rooted_lanes_scratch(const struct cb_call *call)
{
    return (cb_nodes(call)->count + (call->rank == call->root ? call->ranks : 0)) * call->count;
}

int64_t cb_rooted_leaders_scratch(const struct cb_call *call)
{
    struct cb_leader leader = cb_leader(call);
    bool holds_all = call->rank == call->root || (leader.at_root_node && leader.is_self);
    return holds_all || leader.is_self ? (cb_nodes(call)->size + (holds_all ? call->ranks : 0)) * call->count
                                       : 0;
}

void cb_send_within_node(const struct cb_call *call, int from, int to, const void *send, void *recv,
                         int blocks)
{
    const struct cb_nodes *nodes = cb_nodes(call);
    if (from != to && nodes->local == from)
        MPI_Send(send, CB_BLOCKS(blocks), to, 0, nodes->within);
    else if (from != to && nodes->local == to)
        MPI_Recv(recv, CB_BLOCKS(blocks), from, 0, nodes->within, MPI_STATUS_IGNORE);
}
