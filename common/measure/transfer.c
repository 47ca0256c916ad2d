#include "common/measure/transfer.h"

#include "common/base/alloc.h"
#include "common/messages.h"

#include <stdio.h>

struct cb_transfer *cb_transfer_new(const struct cb_job *job, MPI_Comm comm,
                                    const struct cb_gpu_settings *gpu)
{
    struct cb_transfer *transfer = cb_alloc(1, sizeof *transfer);
    transfer->job = job;
    transfer->gpu = *gpu;
    transfer->comm = comm;
    transfer->probe_operation = &cb_stream;
    return transfer;
}

void cb_transfer_free(struct cb_transfer *transfer)
{
    cb_team_free(&transfer->team);
    cb_buffers_free(&transfer->buffers);
    free(transfer);
}

void cb_transfer_begin(struct cb_transfer *transfer, const struct cb_operation *operation, int peer,
                       bool leads, struct cb_point point, bool checkable)
{
    struct cb_team *team = &transfer->team;
    int own = transfer->job->world.rank;
    cb_team_form_pair(team, transfer->job, leads ? own : peer, leads ? peer : own, transfer->comm);
    transfer->benchmark = (struct cb_benchmark){.name = "transfer", .operation = operation};
    transfer->point = point;
    transfer->table =
        (struct cb_table){.benchmark = &transfer->benchmark,
                          .type = CB_BYTE,
                          .layers = &transfer->layer,
                          .layer_count = 1,
                          .membership = team->membership,
                          .method = {.start = CB_START_NONE, .touch = CB_TOUCH_NONE, .validate = checkable},
                          .memory = cb_memory_of(&transfer->gpu),
                          .points = &transfer->point,
                          .point_count = 1};
    struct cb_buffers *buffers = &transfer->buffers, earlier = *buffers;
    cb_team_buffers(team, &transfer->table, buffers);
    cb_buffers_inherit(buffers, &earlier);
    buffers->pattern.iteration = transfer->seed;
    /* This can fail only for lack of memory. The ranks outside the pair could not be told, so we end the
     * process, as cb_alloc() does. */
    if (!cb_loop_begin(&transfer->loop, &transfer->table, team, buffers, point, transfer->comm,
                       &transfer->error)) {
        fprintf(stderr, "cb: %s\n", transfer->error.text);
        exit(CB_FAILED);
    }
}

int64_t cb_transfer_run(struct cb_transfer *transfer, int64_t iterations, bool validate)
{
    const struct cb_burst *burst = &transfer->burst;
    int64_t ns = 0;
    transfer->loop.validates = validate;
    for (; iterations > 0; iterations -= burst->count) {
        struct cb_burst_spec spec = {.timed = (int)cb_min(iterations, CB_MAX_BURST)};
        cb_loop_run(&transfer->loop, spec, &transfer->burst);
        for (int i = 0; i < burst->count; i++)
            ns += burst->exit_ns[i] - burst->entry_ns[i];
    }
    return ns;
}

int64_t cb_transfer_end(struct cb_transfer *transfer)
{
    cb_loop_end(&transfer->loop);
    return transfer->loop.validation.wrong_bytes;
}
