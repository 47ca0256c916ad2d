#include "suite/check/workers.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/check/leave.h"

#include <math.h>
#include <stdio.h>

/* TCP's first retransmissions and a lost RDMA packet cost up to about a second. A longer silence is an
 * outage. */
#define OUTAGE_S 2.0

/* Rank 0 looks through all ranks this often. It takes a longer gap between its own looks for a pause of its
 * own. */
#define SCAN_EVERY_S 0.05

static const struct cb_check_order stay = {.task = CB_STAY}, ping = {.task = CB_PING},
                                   report = {.task = CB_REPORT}, take_inventory = {.task = CB_TAKE_INVENTORY};

static const struct cb_placement *placement_of(const struct cb_workers *workers)
{
    return &workers->own.job->placement;
}

static void tell_all(const struct cb_workers *workers, const struct cb_check_order *order)
{
    for (int node = 1; node < placement_of(workers)->nodes; node++)
        if (!workers->contacts[node].lost || order->task == CB_LEAVE)
            cb_worker_send(&workers->own, cb_node_rank(&workers->own.by_node, node, 0), order);
    cb_worker_pass_on(&workers->own, order);
}

/* Ranks with nothing to do would otherwise take a long check for being cut off. */
static void heartbeat(struct cb_workers *workers)
{
    if (MPI_Wtime() - workers->heartbeat_wtime_s > workers->own.patience_s / 4) {
        tell_all(workers, &stay);
        workers->heartbeat_wtime_s = MPI_Wtime();
    }
}

static struct cb_channel replies_of(const struct cb_workers *workers)
{
    struct cb_channel replies = workers->own.job->world;
    replies.tag = CB_REPLY_TO_ORDER_TAG;
    return replies;
}

static void take_reply(struct cb_workers *workers)
{
    const struct cb_reply *reply = &workers->inbox;
    int index = workers->assignment_of[reply->rank];
    struct cb_assignment *assignment = index ? &workers->assignments[index - 1] : NULL;
    if (placement_of(workers)->node_of[reply->rank] != 0)
        workers->heard_anyone_s = workers->clock_s;
    if (assignment && assignment->reply.kind == CB_WORKING) {
        /* A rank that was busy with something else says so, and its first connection may take long. */
        double silent_s = workers->clock_s - assignment->heard_s - reply->away_s;
        if (assignment->culprit >= 0 && silent_s > OUTAGE_S && workers->contacted[reply->rank]) {
            struct cb_contact *contact = &workers->contacts[assignment->culprit];
            contact->outages++;
            contact->longest_s = fmax(contact->longest_s, silent_s);
        }
        assignment->heard_s = workers->clock_s;
        assignment->culprit = -1;
        if (reply->kind != CB_WORKING && reply->round == workers->round) {
            assignment->reply = *reply;
            workers->waiting_for--;
        }
    }
    workers->contacted[reply->rank] = true;
}

/* If a rank is silent, rank 0's own link may be the dead one. Two other nodes, taken in turn, show whether it
 * is. */
static void ping_witnesses(struct cb_workers *workers)
{
    int nodes = placement_of(workers)->nodes;
    for (int tried = 1, pinged = 0; tried < nodes && pinged < 2; tried++) {
        workers->witness = workers->witness % (nodes - 1) + 1;
        if (!workers->contacts[workers->witness].lost) {
            cb_worker_send(&workers->own, cb_node_rank(&workers->own.by_node, workers->witness, 0), &ping);
            pinged++;
        }
    }
    workers->pinged_s = workers->clock_s;
}

static int culprit_of_silence(const struct cb_workers *workers, int rank)
{
    int others = 0, node = placement_of(workers)->node_of[rank];
    for (int other = 1; other < placement_of(workers)->nodes && others == 0; other++)
        others += other != node && !workers->contacts[other].lost;
    return others > 0 && workers->clock_s - workers->heard_anyone_s > 0.75 * OUTAGE_S ? 0 : node;
}

static void scan_for_silence(struct cb_workers *workers)
{
    bool any_silent = false;
    for (struct cb_assignment *each = workers->assignments; each < workers->assignments + workers->count;
         each++) {
        double silent_s =
            each->rank != 0 && each->reply.kind == CB_WORKING ? workers->clock_s - each->heard_s : 0;
        any_silent |= silent_s > 1.5 * CB_ALIVE_EVERY_S;
        if (silent_s > OUTAGE_S && each->culprit < 0) {
            each->culprit = culprit_of_silence(workers, each->rank);
            workers->on_silence(workers->context, each->culprit);
        }
        if (silent_s > fmax(workers->own.patience_s, OUTAGE_S)) {
            /* Rank 0's link may have come back in the meantime, and this node's not. */
            struct cb_contact *contact = &workers->contacts[culprit_of_silence(workers, each->rank)];
            contact->lost = true;
            contact->longest_s = silent_s;
            each->reply.kind = CB_SILENT;
            workers->waiting_for--;
        }
    }
    if (any_silent && workers->clock_s - workers->pinged_s > CB_ALIVE_EVERY_S)
        ping_witnesses(workers);
}

static void while_waiting(void *context, double waited_s, MPI_Request *request)
{
    struct cb_workers *workers = context;
    double now_s = MPI_Wtime();
    cb_watchdog_feed();
    workers->clock_s += fmin(now_s - workers->wtime_s, SCAN_EVERY_S);
    workers->wtime_s = now_s;
    if (workers->clock_s - workers->scanned_s < SCAN_EVERY_S)
        return;
    workers->scanned_s = workers->clock_s;
    heartbeat(workers);
    /* During its own test, rank 0 waits for something else. Only short signs of life arrive then. */
    struct cb_channel replies = replies_of(workers);
    for (MPI_Status status; !workers->collecting && cb_channel_has_message(&replies, &status);) {
        MPI_Recv(&workers->inbox, sizeof workers->inbox, MPI_UINT8_T, status.MPI_SOURCE, replies.tag,
                 replies.comm, MPI_STATUS_IGNORE);
        take_reply(workers);
    }
    scan_for_silence(workers);
    if (workers->collecting && workers->waiting_for == 0) {
        cb_channel_abandon(request);
        longjmp(workers->all_answered, 1);
    }
    cb_worker_limit_wait(&workers->own, waited_s, request);
}

void cb_workers_start(struct cb_workers *workers, const struct cb_job *job)
{
    *workers = (struct cb_workers){0};
    cb_worker_init(&workers->own, job);
    if (job->world.rank != 0) {
        cb_worker_serve(&workers->own);
        cb_worker_free(&workers->own);
        return;
    }
    workers->contacts = cb_alloc(job->placement.nodes, sizeof *workers->contacts);
    workers->assignment_of = cb_alloc(job->placement.ranks, sizeof *workers->assignment_of);
    workers->contacted = cb_alloc(job->placement.ranks, sizeof *workers->contacted);
    for (int node = 0; node < job->placement.nodes; node++)
        workers->contacted[cb_node_rank(&workers->own.by_node, node, 0)] = true;
}

void cb_workers_take_inventory(struct cb_workers *workers, cb_item_visitor *visit, void *context)
{
    tell_all(workers, &take_inventory);
    cb_worker_take_inventory(&workers->own, visit, context);
    cb_watchdog_arm("cb_check", workers->own.job->settings->timeout_s, true);
}

struct cb_check_order *cb_workers_new_order(const struct cb_workers *workers, enum cb_task task, int members)
{
    struct cb_check_order *order = cb_alloc(1, sizeof *order + (size_t)members * sizeof *order->members);
    order->task = task;
    order->round = workers->round + 1;
    order->epoch = workers->epoch;
    order->member_count = members;
    return order;
}

static void collect(struct cb_workers *workers)
{
    workers->collecting = true;
    if (setjmp(workers->all_answered) == 0) {
        while (workers->waiting_for > 0) {
            struct cb_channel replies = replies_of(workers);
            cb_channel_recv_asleep(&replies, MPI_ANY_SOURCE, &workers->inbox, sizeof workers->inbox);
            take_reply(workers);
        }
    }
    workers->collecting = false;
}

static void end_round(struct cb_workers *workers)
{
    bool all_done = true;
    for (int i = 0; i < workers->count; i++) {
        all_done &= workers->assignments[i].reply.kind == CB_DONE;
        workers->assignment_of[workers->assignments[i].rank] = 0;
    }
    /* An order that was not answered may still be on its way, so it must stay. */
    for (int i = 0; all_done && i < workers->count; i++)
        if (i + 1 == workers->count || workers->assignments[i + 1].order != workers->assignments[i].order)
            free((void *)workers->assignments[i].order);
    workers->broken |= !all_done;
    workers->epoch += !all_done;
    workers->count = 0;
}

void cb_workers_run(struct cb_workers *workers, struct cb_assignment *assignments, int count,
                    const char *stage)
{
    heartbeat(workers);
    workers->round++;
    workers->assignments = assignments;
    workers->count = count;
    workers->waiting_for = 0;
    workers->heard_anyone_s = workers->clock_s;
    struct cb_assignment *own = NULL;
    cb_watchdog_doing("giving the orders (%s)", stage);
    for (struct cb_assignment *each = assignments; each < assignments + count; each++) {
        each->reply.kind = CB_WORKING;
        each->heard_s = workers->clock_s;
        each->culprit = -1;
        workers->assignment_of[each->rank] = (int)(each - assignments) + 1;
        workers->waiting_for += each->rank != 0;
        if (each->rank == 0)
            own = each;
        else
            cb_worker_send(&workers->own, each->rank, each->order);
    }
    cb_channel_watch_waits(while_waiting, workers);
    if (own) {
        char(*hosts)[CB_MAX_HOST] = placement_of(workers)->hosts;
        cb_watchdog_doing("testing the pair %.150s and %.150s (%s)", hosts[0], hosts[own->partner_node],
                          stage);
        cb_worker_carry_out(&workers->own, own->order, &own->reply);
    }
    cb_watchdog_doing("collecting the results (%s)", stage);
    for (int i = 0; i < count; i++)
        if (assignments[i].rank != 0 && assignments[i].reply.kind == CB_WORKING)
            cb_worker_send(&workers->own, assignments[i].rank, &report);
    collect(workers);
    cb_channel_watch_waits(NULL, NULL);
    end_round(workers);
}

void cb_workers_stop(struct cb_workers *workers, const struct cb_error *error)
{
    static struct cb_check_order leave = {.task = CB_LEAVE};
    leave.status = !workers->broken ? CB_OK : error->status == CB_OK ? CB_UNCONFIRMED : error->status;
    /* Before the others leave, since the launcher may then end this rank. */
    if (workers->broken)
        fprintf(stderr, "cb_check: %s\n", error->text);
    fflush(NULL);
    tell_all(workers, &leave);
    if (workers->broken) {
        /* The orders leave only while MPI makes progress. */
        for (double until_s = MPI_Wtime() + CB_ALIVE_EVERY_S; MPI_Wtime() < until_s;)
            cb_channel_progress(&workers->own.job->world);
        cb_leave_broken_job(leave.status, workers->own.patience_s);
    }
    cb_worker_free(&workers->own);
    free(workers->contacts);
    free(workers->assignment_of);
    free(workers->contacted);
}
