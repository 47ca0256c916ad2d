/* The benchmarks of IMB-P2P with random partners. Each iteration has a new ring through all ranks, which
 * every rank draws from the same seed. So all ranks send and receive equally often, and every message can be
 * validated. */
#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "pt2pt/touched/touched.h"

struct ring {
    uint64_t iteration;
    int previous, next; /* this rank's neighbours */
    /* Whether this rank uses its link to `next` before its link to `previous`. All ranks use the links in one
     * random order, so that blocking calls cannot wait for each other in a circle. */
    bool next_first;
    int order[]; /* the ranks around the ring */
};

static void attach(struct cb_call *call)
{
    call->state = cb_alloc(1, sizeof(struct ring) + (size_t)call->ranks * sizeof(int));
}

static void detach(struct cb_call *call)
{
    free(call->state);
}

static void draw(const struct cb_call *call)
{
    struct ring *ring = call->state;
    uint64_t seed = cb_mix(++ring->iteration);
    cb_shuffle(ring->order, call->ranks, seed);
    int place = 0;
    while (ring->order[place] != call->rank)
        place++;
    ring->previous = ring->order[(place + call->ranks - 1) % call->ranks];
    ring->next = ring->order[(place + 1) % call->ranks];
    /* The links are ordered by a hash of the rank that they lead from. No two ranks have the same hash. */
    ring->next_first = cb_mix(seed ^ (uint64_t)call->rank) < cb_mix(seed ^ (uint64_t)ring->previous);
}

/* A rank's first message travels forwards, and its second backwards. */
static struct cb_origin origin(const struct cb_call *call, int block)
{
    const struct ring *ring = call->state;
    return cb_from(block == 0 ? ring->previous : ring->next, block * call->count, call->count);
}

static void one_way(const struct cb_call *call)
{
    const struct ring *ring = call->state;
    if (ring->next_first)
        cb_write_and_send(call, ring->next);
    cb_receive_and_read(call, ring->previous);
    if (!ring->next_first)
        cb_write_and_send(call, ring->next);
}

static void both_ways(const struct cb_call *call)
{
    const struct ring *ring = call->state;
    if (ring->next_first)
        cb_cross(call, call->send, ring->next, cb_nth(call, call->recv, 1), ring->next);
    cb_cross(call, cb_nth(call, call->send, 1), ring->previous, call->recv, ring->previous);
    if (!ring->next_first)
        cb_cross(call, call->send, ring->next, cb_nth(call, call->recv, 1), ring->next);
}

static void at_once(const struct cb_call *call)
{
    const struct ring *ring = call->state;
    cb_cross(call, call->send, ring->next, call->recv, ring->previous);
}

#define RANDOM                                                                                               \
    .timing.touches = true, .origin = origin, .messages = cb_one_a_rank, .attach = attach, .detach = detach, \
    .next = draw

const struct cb_operation cb_random_one_way = {RANDOM, .shape = cb_both_ways, .call = one_way};
const struct cb_operation cb_random_both_ways = {RANDOM, .shape = cb_two_each_way, .call = both_ways,
                                                 .legs = cb_two};
const struct cb_operation cb_random_at_once = {RANDOM, .shape = cb_both_ways, .call = at_once};
