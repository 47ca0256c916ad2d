/* The library's own call, made several times, each time on one piece of every block. */
#include "suite/guidelines/emulations/steps.h"

/* How many blocks this rank's buffers hold. If a buffer holds several, their pieces are not contiguous, and
 * must be packed into scratch memory. */
static struct cb_shape blocks_of(const struct cb_call *call)
{
    struct cb_call one = *call;
    one.count = 1;
    return cb_workspace(call)->library->shape(&one);
}

static void in_pieces(const struct cb_call *call, int pieces)
{
    struct cb_shape blocks = blocks_of(call);
    struct cb_call piece = *call;
    for (int i = 0; i < pieces; i++) {
        int64_t offset = call->count * i / pieces;
        piece.count = call->count * (i + 1) / pieces - offset;
        void *send = blocks.send ? cb_at(call, call->send, offset) : call->send;
        void *recv = blocks.recv ? cb_at(call, call->recv, offset) : call->recv;
        piece.send = blocks.send > 1 ? cb_scratch(call, 0) : send;
        piece.recv = blocks.recv > 1 ? cb_scratch(&piece, blocks.send) : recv;
        for (int block = 0; block < blocks.send && blocks.send > 1; block++)
            cb_copy(call, cb_nth(&piece, piece.send, block), cb_nth(call, send, block), piece.count);
        cb_workspace(call)->library->call(&piece);
        for (int block = 0; block < blocks.recv && blocks.recv > 1; block++)
            cb_copy(call, cb_nth(call, recv, block), cb_nth(&piece, piece.recv, block), piece.count);
    }
}

static void in_two(const struct cb_call *call)
{
    in_pieces(call, 2);
}

static void in_eight(const struct cb_call *call)
{
    in_pieces(call, 8);
}

static int64_t scratch(const struct cb_call *call)
{
    struct cb_shape blocks = blocks_of(call);
    return blocks.send > 1 || blocks.recv > 1 ? (blocks.send + blocks.recv) * ((call->count + 1) / 2) : 0;
}

const struct cb_emulation cb_in_pieces[] = {
    {"2-pieces", in_two, scratch, .pieces = 2},
    {"8-pieces", in_eight, scratch, .pieces = 8},
    {0},
};
