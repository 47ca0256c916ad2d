#include "suite/check/roll_call.h"

#include "common/base/alloc.h"
#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/base/watchdog.h"
#include "common/clock/timer.h"
#include "suite/check/host_list.h"
#include "suite/check/leave.h"
#include "suite/check/orders.h"

#include <stdio.h>
#include <string.h>

enum { TREE_TAG = CB_FIRST_FREE_TAG + 2, DIRECT_TAG, SUBTREE_TAG, DECISION_TAG };

/* The first carries a node's name, and the last is larger than a jumbo frame. */
enum { MAX_BYTES = 16 << 10 };
static const int sizes[] = {CB_MAX_HOST, 1 << 10, 2 << 10, 4 << 10, 8 << 10, MAX_BYTES};

/* What every echo sends. It is static because a send to a dead node never ends. */
static char own_name[MAX_BYTES];

/* The messages with one peer. The rank that `asks` sends first. */
struct echo {
    int peer, tag;
    bool asks;
    int passed; /* how many of the sizes */
    MPI_Request receive;
    char buffer[MAX_BYTES];
};

static void send_and_forget(const void *data, int bytes, int rank, int tag, MPI_Comm comm)
{
    MPI_Request request;
    if (MPI_Isend(data, bytes, MPI_UINT8_T, rank, tag, comm, &request) == MPI_SUCCESS)
        MPI_Request_free(&request);
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the request is freed, not awaited */

/* A request that fails counts as one that never ends. */
static bool has_arrived(MPI_Request *request)
{
    int done = 0;
    return *request != MPI_REQUEST_NULL && MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done;
}

static void abandon(MPI_Request *request)
{
    if (*request != MPI_REQUEST_NULL) {
        MPI_Cancel(request);
        MPI_Request_free(request);
    }
}

static bool is_done(const struct echo *echo)
{
    return echo->passed == CB_LENGTH(sizes);
}

static void next_size(struct echo *echo, MPI_Comm comm)
{
    MPI_Irecv(echo->buffer, sizes[echo->passed], MPI_UINT8_T, echo->peer, echo->tag, comm, &echo->receive);
    if (echo->asks)
        send_and_forget(own_name, sizes[echo->passed], echo->peer, echo->tag, comm);
}

static struct echo *begin_echo(int peer, int tag, bool asks, MPI_Comm comm)
{
    struct echo *echo = cb_alloc(1, sizeof *echo);
    *echo = (struct echo){peer, tag, asks, .receive = MPI_REQUEST_NULL};
    next_size(echo, comm);
    return echo;
}

/* Returns whether it has got further. */
static bool advance(struct echo *echo, MPI_Comm comm)
{
    if (!echo || !has_arrived(&echo->receive))
        return false;
    if (!echo->asks)
        send_and_forget(own_name, sizes[echo->passed], echo->peer, echo->tag, comm);
    if (++echo->passed < CB_LENGTH(sizes))
        next_size(echo, comm);
    return true;
}

/* The library may yet write to the buffer of an echo that has begun and not finished. */
static void end_echo(struct echo *echo)
{
    if (echo)
        abandon(&echo->receive);
    if (echo && (is_done(echo) || echo->passed == 0))
        free(echo);
}

struct tree {
    struct cb_identities *identities;
    struct echo
        *echoes[CB_CHANNEL_DEPTH + 1]; /* by neighbour; NULL until it has shown that it runs this program */
    MPI_Request subtrees[CB_CHANNEL_DEPTH]; /* by child: its word that all below it have answered */
    int subtrees_done;
};

/* Returns whether this rank's neighbours, and all ranks below it, have answered. */
static bool advance_tree(struct tree *tree)
{
    struct cb_identities *identities = tree->identities;
    const struct cb_channel *channel = &identities->tree;
    bool done = true;
    for (int i = 0; i < identities->count; i++) {
        struct cb_neighbour *neighbour = &identities->neighbours[i];
        if (!tree->echoes[i] && has_arrived(&neighbour->receive)) {
            struct cb_error error = {0};
            if (!cb_identities_compare(identities, i, &error))
                cb_abort_job(identities, &error);
            tree->echoes[i] =
                begin_echo(neighbour->rank, TREE_TAG, neighbour->rank != channel->parent, channel->comm);
        }
        advance(tree->echoes[i], channel->comm);
        done &= tree->echoes[i] && is_done(tree->echoes[i]);
    }
    for (int i = 0; i < channel->child_count; i++)
        tree->subtrees_done += has_arrived(&tree->subtrees[i]);
    cb_watchdog_feed();
    cb_sleep(100 * CB_US);
    return done && tree->subtrees_done == channel->child_count;
}

static void end_tree(struct tree *tree)
{
    struct cb_identities *identities = tree->identities;
    for (int i = 0; i < identities->tree.child_count; i++)
        abandon(&tree->subtrees[i]);
    /* What is left of the exchange of identities would wait for a dead neighbour. */
    for (int i = 0; i < identities->count; i++) {
        end_echo(tree->echoes[i]);
        abandon(&identities->neighbours[i].receive);
        if (identities->neighbours[i].send != MPI_REQUEST_NULL)
            MPI_Request_free(&identities->neighbours[i].send);
    }
    identities->count = 0;
}

static void note_name(char path[CB_MAX_PATH + 20], const char *note_path, int rank)
{
    snprintf(path, CB_MAX_PATH + 20, "%s.rank%d", note_path, rank);
}

static void add_absent(struct cb_roll_call *call, const char *name, int64_t hung_bytes)
{
    for (int i = 0; i < call->absent_count; i++)
        if (strcmp(call->absent[i].name, name) == 0)
            return;
    call->absent = cb_room_for_one_more(call->absent, call->absent_count, sizeof *call->absent);
    call->absent[call->absent_count] = (struct cb_absent_node){.hung_bytes = hung_bytes};
    snprintf(call->absent[call->absent_count++].name, CB_MAX_HOST, "%s", name);
}

struct elimination {
    struct cb_roll_call *call;
    struct cb_hosts heard;
};

static void add_if_unheard(const char *name, void *context)
{
    struct elimination *elimination = context;
    int known = elimination->heard.count;
    if (cb_hosts_number(&elimination->heard, name) == known)
        add_absent(elimination->call, name, 0);
}

/* A rank that never answered has not told its node's name. It may have left a note; and Slurm lists the
 * step's nodes, of which the missing ones are those that did not answer. */
static void name_absent_nodes(struct cb_roll_call *call, struct echo *const *echoes, int ranks,
                              const char *note_path)
{
    struct elimination elimination = {.call = call};
    for (int rank = 0; rank < ranks; rank++) {
        const struct echo *echo = echoes[rank];
        char path[CB_MAX_PATH + 20];
        note_name(path, note_path, rank);
        if (rank == 0 || (echo && echo->passed > 0))
            snprintf(call->names[rank], CB_MAX_HOST, "%.*s", CB_MAX_HOST - 1,
                     rank == 0 ? own_name : echo->buffer);
        else if (*note_path && cb_host_read(call->names[rank], CB_MAX_HOST, "%s", path))
            remove(path);
        cb_hosts_number(&elimination.heard, call->names[rank]);
        call->excluded[rank] = rank > 0 && !(echo && is_done(echo));
        if (call->excluded[rank] && call->names[rank][0])
            add_absent(call, call->names[rank], echo && echo->passed > 0 ? sizes[echo->passed] : 0);
    }
    int named = call->absent_count;
    const char *slurm_nodes = cb_host_variable("SLURM_STEP_ID") && cb_host_variable("SLURM_PROCID") &&
                                      !cb_host_variable("OMPI_COMM_WORLD_RANK")
                                  ? cb_host_variable("SLURM_STEP_NODELIST")
                                  : NULL;
    if (slurm_nodes)
        cb_host_list_each(slurm_nodes, add_if_unheard, &elimination);
    for (int rank = 1, found = call->absent_count - named; rank < ranks && found == 0; rank++) {
        char name[CB_MAX_HOST];
        snprintf(name, sizeof name, "rank %d", rank);
        if (!call->names[rank][0])
            add_absent(call, name, 0);
    }
    cb_hosts_free(&elimination.heard);
    for (int rank = 1; rank < ranks; rank++)
        for (int i = 0; i < call->absent_count; i++)
            call->excluded[rank] |= strcmp(call->names[rank], call->absent[i].name) == 0;
}

/* Rank 0's echoes with its own neighbours go on. Behind a stuck message, a new one would not get through. */
static void call_every_rank(struct cb_roll_call *call, struct tree *tree, double patience_s,
                            const char *note_path)
{
    const struct cb_channel *channel = &tree->identities->tree;
    struct echo **echoes = cb_alloc(channel->count, sizeof(struct echo *));
    bool *is_neighbour = cb_alloc(channel->count, sizeof *is_neighbour);
    for (int i = 0; i < channel->child_count; i++)
        is_neighbour[channel->children[i]] = true;
    for (int rank = 1; rank < channel->count; rank++)
        echoes[rank] = is_neighbour[rank] ? NULL : begin_echo(rank, DIRECT_TAG, true, channel->comm);
    for (double advanced_s = MPI_Wtime(); MPI_Wtime() - advanced_s < patience_s / 2;) {
        advance_tree(tree);
        for (int rank = 1; rank < channel->count; rank++)
            advanced_s = advance(echoes[rank], channel->comm) ? MPI_Wtime() : advanced_s;
    }
    for (int i = 0; i < channel->child_count; i++) {
        echoes[channel->children[i]] = tree->echoes[i];
        tree->echoes[i] = NULL;
    }
    call->names = cb_alloc(channel->count, sizeof *call->names);
    call->excluded = cb_alloc(channel->count, sizeof *call->excluded);
    name_absent_nodes(call, echoes, channel->count, note_path);
    for (int rank = 1; rank < channel->count; rank++) {
        send_and_forget(call->excluded, channel->count, rank, DECISION_TAG, channel->comm);
        end_echo(echoes[rank]);
    }
    free(is_neighbour);
    free(echoes);
}

static void lead(struct cb_roll_call *call, struct tree *tree, double patience_s, const char *note_path)
{
    for (double began_s = MPI_Wtime(); !call->by_tree && MPI_Wtime() - began_s < patience_s / 2;)
        call->by_tree = advance_tree(tree);
    if (!call->by_tree)
        call_every_rank(call, tree, patience_s, note_path);
}

static void leave_note(const char *path)
{
    FILE *note = fopen(path, "w");
    if (note) {
        fprintf(note, "%s\n", own_name);
        fclose(note);
    }
}

/* The decision is an empty message from the parent if all are present, and otherwise rank 0's list of
 * excluded ranks. */
static void follow(struct cb_roll_call *call, struct tree *tree, double timeout_s, const char *note_path)
{
    const struct cb_channel *channel = &tree->identities->tree;
    struct echo *direct = begin_echo(0, DIRECT_TAG, false, channel->comm);
    double began_s = MPI_Wtime(), patience_s = cb_patience_s(timeout_s);
    char path[CB_MAX_PATH + 20];
    note_name(path, note_path, channel->rank);
    call->excluded = cb_alloc(channel->count, sizeof *call->excluded);
    struct cb_channel decisions = *channel;
    decisions.tag = DECISION_TAG;
    MPI_Status status;
    int decided = 0, bytes = 0;
    for (bool reported = false, noted = false;
         !decided && MPI_Wtime() - began_s < cb_cut_off_after_s(patience_s);) {
        if (advance_tree(tree) && !reported) {
            send_and_forget(NULL, 0, channel->parent, SUBTREE_TAG, channel->comm);
            reported = true;
        }
        advance(direct, channel->comm);
        bool heard_root =
            direct->passed > 0 || (channel->parent == 0 && tree->echoes[0] && tree->echoes[0]->passed > 0);
        if (*note_path && !noted && !heard_root && MPI_Wtime() - began_s > 0.75 * patience_s) {
            leave_note(path);
            noted = true;
        }
        decided = cb_channel_has_message(&decisions, &status);
    }
    if (*note_path && MPI_Wtime() - began_s > 0.75 * patience_s)
        remove(path);
    end_echo(direct);
    if (decided)
        cb_channel_recv(&decisions, status.MPI_SOURCE, call->excluded, (size_t)channel->count);
    if (!decided || call->excluded[channel->rank])
        cb_leave_cut_off(timeout_s);
    MPI_Get_count(&status, MPI_UINT8_T, &bytes);
    call->by_tree = bytes == 0;
}

struct cb_roll_call cb_roll_call(struct cb_identities *identities, double timeout_s, const char *note_path)
{
    const struct cb_channel *channel = &identities->tree;
    struct cb_roll_call call = {0};
    struct tree tree = {.identities = identities};
    cb_own_node_name(own_name);
    for (int i = 0; i < channel->child_count; i++)
        MPI_Irecv(NULL, 0, MPI_UINT8_T, channel->children[i], SUBTREE_TAG, channel->comm, &tree.subtrees[i]);
    if (cb_channel_is_root(channel))
        lead(&call, &tree, cb_patience_s(timeout_s), note_path);
    else
        follow(&call, &tree, timeout_s, note_path);
    for (int i = 0; call.by_tree && i < channel->child_count; i++)
        send_and_forget(NULL, 0, channel->children[i], DECISION_TAG, channel->comm);
    end_tree(&tree);
    if (call.by_tree) {
        free(call.excluded);
        call.excluded = NULL;
    }
    return call;
}
