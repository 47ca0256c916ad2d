/* Ping-pong between two ranks that have forked. The children only wait. What is measured is whether the
 * library gets slower, since it must then guard its registered memory against copy-on-write. */
#include "pt2pt/pt2pt.h"

#include "common/base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct children {
    int lifeline[2]; /* a pipe; the children exit when the rank closes it, or dies */
    int count;
    pid_t ids[];
};

static void fork_children(struct cb_call *call)
{
    /* As in OSU, the count includes the rank itself. */
    int count = (call->leads ? call->options.senders : call->options.receivers) - 1;
    struct children *children = cb_alloc(1, sizeof *children + (size_t)count * sizeof(pid_t));
    call->state = children;
    for (bool ok = pipe(children->lifeline) == 0; children->count < count; children->count++) {
        pid_t id = ok ? fork() : -1;
        if (id < 0) {
            fprintf(stderr, "cb_latency_mp: cannot fork: %s; ask for fewer processes with -t\n",
                    strerror(errno));
            MPI_Abort(call->comm, 1);
        }
        if (id == 0) {
            close(children->lifeline[1]);
            _exit(read(children->lifeline[0], &(char){0}, 1) < 0);
        }
        children->ids[children->count] = id;
    }
}

static void end_children(struct cb_call *call)
{
    struct children *children = call->state;
    close(children->lifeline[0]);
    close(children->lifeline[1]);
    for (int i = 0; i < children->count; i++)
        waitpid(children->ids[i], NULL, 0);
    free(children);
}

static const struct cb_operation forked = {CB_THERE_AND_BACK, .ranks.workers = CB_CHILD_PROCESSES,
                                           .call = cb_round_trip, .attach = fork_children,
                                           .detach = end_children};

CB_PROGRAM(latency_mp, "Half the round trip between two ranks that have forked children.",
           "Multi-process Latency", &cb_osu_latency, &forked);
