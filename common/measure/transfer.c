#include "common/measure/transfer.h"

#include "common/base/alloc.h"

#include <stdio.h>

struct cb_transfer *cb_transfer_new(const struct cb_job *job, MPI_Comm comm)
{
    struct cb_transfer *transfer = cb_alloc(1, sizeof *transfer);
    cb_settings_init(&transfer->settings);
    transfer->settings.gpu = job->settings->gpu;
    transfer->settings.gpu.compute = CB_COMPUTE_CPU;
    transfer->job = *job;
    transfer->job.settings = &transfer->settings;
    transfer->comm = comm;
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
    int own = transfer->job.world.rank;
    cb_team_form_pair(team, &transfer->job, leads ? own : peer, leads ? peer : own, transfer->comm);
    transfer->settings.method.validate = checkable;
    transfer->benchmark = (struct cb_benchmark){"transfer", "", &cb_osu_latency, .operation = operation};
    transfer->point = point;
    transfer->table = (struct cb_table){.benchmark = &transfer->benchmark,
                                        .type = CB_BYTE,
                                        .membership = team->membership,
                                        .method = {.start = CB_START_NONE, .touch = CB_TOUCH_NONE},
                                        .points = &transfer->point,
                                        .point_count = 1};
    struct cb_buffers *buffers = &transfer->buffers, earlier = *buffers;
    cb_team_buffers(team, &transfer->table, buffers);
    cb_buffers_inherit(buffers, &earlier);
    buffers->pattern.round = transfer->seed;
    /* No other rank could be told, and these buffers are small: as when cb_alloc fails. */
    if (!cb_rounds_begin(&transfer->rounds, &transfer->table, team, buffers, point, transfer->comm,
                         &transfer->error)) {
        fprintf(stderr, "cb: %s\n", transfer->error.text);
        exit(CB_FAILED);
    }
}

int64_t cb_transfer_run(struct cb_transfer *transfer, int64_t rounds, bool validate)
{
    const struct cb_burst *burst = &transfer->burst;
    int64_t ns = 0;
    transfer->rounds.validates = validate;
    for (; rounds > 0; rounds -= burst->count) {
        struct cb_order order = {.rounds = (int)cb_min(rounds, CB_BURST_ROUNDS)};
        cb_rounds_run(&transfer->rounds, &order, &transfer->burst);
        for (int i = 0; i < burst->count; i++)
            ns += burst->exit_ns[i] - burst->entry_ns[i];
    }
    return ns;
}

int64_t cb_transfer_end(struct cb_transfer *transfer)
{
    cb_rounds_end(&transfer->rounds);
    return transfer->rounds.wrong_bytes;
}
