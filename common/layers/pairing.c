#include "common/layers/pairing.h"

#include "common/base/alloc.h"
#include "common/fabric/hooks.h"

#include <sched.h>

/* MPI's tags, which the tools leave free, and the raw layer's tag for the first message. */
enum { PAIR_TAG = CB_FIRST_FREE_TAG + 16, NOTICE_TAG, GREETING_TAG };

/* A call to MPI takes up to a few microseconds, which is nothing beside a wait this long. */
#define NOTICE_EVERY_S 0.01

struct cb_pairing {
    struct cb_channel world;
    struct cb_pairing_rules rules;
    int connection_count;
    struct connection {
        int rank;
        uintptr_t peer;
    } * connections;

    struct cb_channel pair; /* with the present partner */
    int peer;               /* the present partner's rank */
    double patience_s;      /* of the present wait */
    double began_s, checked_s;
    bool notified;                /* the partner has been sent the notice */
    struct cb_error sent, notice; /* to the partner, and from it */
    MPI_Request sending, receiving;
};

static void keep_going(void *context)
{
    struct cb_layer *layer = context;
    if (cb_layer_works(layer))
        layer->functions->progress(layer);
}

static void notify_partner(struct cb_layer *layer)
{
    struct cb_pairing *pairing = layer->pairing;
    if (pairing->notified)
        return;
    pairing->notified = true;
    pairing->sent = layer->error;
    MPI_Isend(&pairing->sent, cb_layer_works(layer) ? sizeof pairing->sent.status : sizeof pairing->sent,
              MPI_UINT8_T, pairing->peer, NOTICE_TAG, pairing->world.comm, &pairing->sending);
}

/* A rank whose layer has failed skips its raw waits, and next waits for one of cb's own messages. */
static void keep_going_or_notify(void *context)
{
    struct cb_layer *layer = context;
    keep_going(layer);
    if (!cb_layer_works(layer))
        notify_partner(layer);
}

void cb_pairing_keep_going(struct cb_layer *layer)
{
    cb_channel_keep_going(layer ? keep_going : NULL, layer);
}

static void take_notice(struct cb_layer *layer)
{
    if (cb_layer_works(layer) && layer->pairing->notice.status != CB_OK)
        layer->error = layer->pairing->notice;
}

static void still_waiting(struct cb_layer *layer, bool first)
{
    struct cb_pairing *pairing = layer->pairing;
    double now_s = MPI_Wtime();
    if (first)
        pairing->began_s = pairing->checked_s = now_s;
    if (pairing->rules.yields)
        sched_yield();
    if (now_s - pairing->checked_s < NOTICE_EVERY_S)
        return;
    pairing->checked_s = now_s;
    cb_channel_call_watcher();
    int arrived;
    MPI_Test(&pairing->receiving, &arrived, MPI_STATUS_IGNORE);
    if (arrived)
        take_notice(layer);
    if (pairing->patience_s > 0 && now_s - pairing->began_s > pairing->patience_s)
        cb_fail(&layer->error,
                "no message got through between ranks %d and %d for %.3g s, although MPI's do. "
                "The layer may be on another network than MPI, or a firewall may block it. "
                "Name a device, as in --layer=ofi:tcp@eth1",
                pairing->world.rank, pairing->peer, pairing->patience_s);
}

void cb_pairing_init(struct cb_layer *layer, const struct cb_channel *world, struct cb_pairing_rules rules)
{
    layer->pairing = cb_alloc(1, sizeof *layer->pairing);
    *layer->pairing =
        (struct cb_pairing){*world, rules, .sending = MPI_REQUEST_NULL, .receiving = MPI_REQUEST_NULL};
    layer->still_waiting = still_waiting;
}

void cb_pairing_set_patience(struct cb_layer *layer, double seconds)
{
    layer->pairing->rules.patience_s = seconds;
}

void cb_pairing_free(struct cb_layer *layer)
{
    free(layer->pairing->connections);
    free(layer->pairing);
}

/* A rank that has failed sends an empty address. */
static void connect_to_partner(struct cb_layer *layer)
{
    struct cb_pairing *pairing = layer->pairing;
    char *own = cb_alloc(2, CB_MAX_ADDRESS), *theirs = own + CB_MAX_ADDRESS;
    int64_t bytes = cb_layer_works(layer) ? (int64_t)layer->functions->address(layer, own) : 0;
    const struct cb_channel *pair = &pairing->pair;
    for (int turn = 0; turn < 2; turn++)
        if (cb_channel_is_root(pair) == (turn == 0))
            cb_channel_send(pair, pairing->peer, own, (size_t)bytes);
        else
            cb_channel_recv(pair, pairing->peer, theirs, CB_MAX_ADDRESS);
    if (cb_channel_agree(pair, &layer->error)) {
        cb_hooks_pause(true);
        layer->peer = layer->functions->connect(layer, theirs);
        cb_hooks_pause(false);
    }
    free(own);
    pairing->connections =
        cb_room_for_one_more(pairing->connections, pairing->connection_count, sizeof *pairing->connections);
    pairing->connections[pairing->connection_count++] = (struct connection){pairing->peer, layer->peer};
}

static void greet_partner(struct cb_layer *layer, char *buffer)
{
    layer->pairing->patience_s = layer->pairing->rules.first_patience_s;
    cb_layer_receive(layer, buffer, 0, GREETING_TAG);
    cb_layer_send(layer, buffer, 0, GREETING_TAG);
    cb_layer_wait(layer);
}

void cb_pairing_begin(struct cb_layer *layer, int peer, const struct cb_span spans[2], int window)
{
    struct cb_pairing *pairing = layer->pairing;
    int rank = pairing->world.rank, members[] = {rank < peer ? rank : peer, rank < peer ? peer : rank};
    cb_channel_init(&pairing->pair, pairing->world.comm, members, 2, NULL);
    pairing->pair.tag = PAIR_TAG;
    pairing->peer = peer;
    pairing->notified = false;
    pairing->notice.status = CB_OK;
    MPI_Irecv(&pairing->notice, sizeof pairing->notice, MPI_UINT8_T, peer, NOTICE_TAG, pairing->world.comm,
              &pairing->receiving);
    int known = 0;
    while (known < pairing->connection_count && pairing->connections[known].rank != peer)
        known++;
    bool is_new = known == pairing->connection_count;
    if (is_new)
        connect_to_partner(layer);
    layer->peer = pairing->connections[known].peer;
    if (layer->functions->register_memory && cb_layer_works(layer))
        layer->functions->register_memory(layer, spans, 2 * (int64_t)window);
    cb_channel_keep_going(keep_going_or_notify, layer);
    if (is_new)
        greet_partner(layer, spans[0].base);
    pairing->patience_s = pairing->rules.patience_s;
}

void cb_pairing_end(struct cb_layer *layer)
{
    struct cb_pairing *pairing = layer->pairing;
    /* A message that was only queued can still fail, until the partner has received it. */
    cb_channel_barrier(&pairing->pair);
    notify_partner(layer);
    cb_channel_wait(&pairing->sending);
    cb_channel_wait(&pairing->receiving);
    cb_channel_keep_going(NULL, NULL);
    /* An error that came after the notice has harmed no message, and the partner does not know of it. */
    layer->error = pairing->sent.status == CB_OK ? (struct cb_error){0} : layer->error;
    take_notice(layer);
    /* After a failure, the library may still have operations in this memory. */
    if (layer->functions->release_memory && cb_layer_works(layer))
        layer->functions->release_memory(layer);
}

void cb_pairing_disconnect_all(struct cb_layer *layer)
{
    struct cb_pairing *pairing = layer->pairing;
    pairing->patience_s = pairing->rules.first_patience_s;
    for (int i = 0; i < pairing->connection_count && layer->functions->disconnect; i++) {
        layer->peer = pairing->connections[i].peer;
        layer->functions->disconnect(layer);
    }
    cb_layer_wait(layer);
}
