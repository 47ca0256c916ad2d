/* Bandwidth between the first node and all others. Each rank of the first node is a hub, and streams from or
 * to the rank at the same place on every other node. With 4 ranks on each of 3 nodes, hub 1 has the partners
 * 5 and 9. */
#include "pt2pt/pt2pt.h"

#include "common/base/alloc.h"

static bool is_hub(const struct cb_call *call)
{
    return call->rank < call->options.ranks_per_node;
}

static int partners(const struct cb_call *call)
{
    return is_hub(call) ? call->ranks / call->options.ranks_per_node - 1 : 1;
}

static int partner(const struct cb_call *call, int index)
{
    return is_hub(call) ? call->rank + (index + 1) * call->options.ranks_per_node
                        : call->rank % call->options.ranks_per_node;
}

static struct cb_shape shape_of(const struct cb_call *call, bool sends)
{
    return sends ? (struct cb_shape){.send = call->count}
                 : (struct cb_shape){.recv = partners(call) * call->count};
}

static struct cb_shape inward_shape(const struct cb_call *call)
{
    return shape_of(call, !is_hub(call));
}

static struct cb_shape outward_shape(const struct cb_call *call)
{
    return shape_of(call, is_hub(call));
}

static struct cb_origin origin(const struct cb_call *call, int block)
{
    return cb_from(partner(call, block), 0, call->count);
}

static void streams(const struct cb_call *call, bool sends)
{
    MPI_Request *requests = call->state, *next = requests;
    for (int i = 0; i < call->window; i++)
        for (int index = 0; index < partners(call); index++, next++)
            if (sends)
                CB_MESSAGE(call, Isend, call->sends[i], partner(call, index), CB_DATA_TAG, next);
            else
                CB_MESSAGE(call, Irecv, cb_nth(call, call->recvs[i], index), partner(call, index),
                           CB_DATA_TAG, next);
    cb_wait_for((int)(next - requests), requests);

    struct cb_call pair = *call;
    pair.leads = sends;
    for (int index = 0; index < partners(call); index++) {
        pair.peer = partner(call, index);
        cb_acknowledge(&pair);
    }
}

static void inward(const struct cb_call *call)
{
    streams(call, !is_hub(call));
}

static void outward(const struct cb_call *call)
{
    streams(call, is_hub(call));
}

static int messages(const struct cb_call *call)
{
    return call->ranks - call->options.ranks_per_node;
}

/* A hub needs more requests than call->requests has: a window for each partner. */
static void attach(struct cb_call *call)
{
    call->state = cb_alloc((int64_t)call->window * partners(call), sizeof(MPI_Request));
}

static void detach(struct cb_call *call)
{
    free(call->state);
}

#define FAN                                                                                                  \
    .timing.windowed = true, .origin = origin, .messages = messages, .attach = attach, .detach = detach
const struct cb_operation cb_fan_in = {FAN, .shape = inward_shape, .call = inward};
static const struct cb_operation fan_out = {FAN, .shape = outward_shape, .call = outward};

CB_PROGRAM(bw_fan_in, "Total bandwidth from all other nodes into the first.", "Bandwidth", &cb_osu_fan,
           &cb_fan_in);
CB_PROGRAM(bw_fan_out, "Total bandwidth from the first node out to all others.", "Bandwidth", &cb_osu_fan,
           &fan_out);
