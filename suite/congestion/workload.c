#include "suite/congestion/workload.h"

#include "common/base/alloc.h"
#include "common/plan/choose.h"

const struct cb_family cb_congestion_family = {.dialect = CB_OSU, .ranks = CB_EQUAL_NODES};

/* A burst begins with a barrier, and its first iteration would time how unevenly the ranks left that. So one
 * iteration is untimed, unless the burst is too short to afford it. */
enum { MIN_BURST_WITH_UNTIMED = 4 };

void cb_workload_init(struct cb_workload *workload, const struct cb_traffic_kind *kind, struct cb_team *team)
{
    const struct cb_settings *settings = team->job->settings;
    bool reduces = kind->operation->data.reduces;
    *workload = (struct cb_workload){
        .kind = kind,
        .team = team,
        .benchmark = {.name = kind->name, .family = &cb_congestion_family, .operation = kind->operation},
        .point = {cb_congestion_own(settings)->bytes[kind->size], .window = kind->window},
        .table = {.benchmark = &workload->benchmark,
                  .type = reduces ? CB_DOUBLE : CB_BYTE,
                  .reduction = reduces ? CB_SUM : CB_OP_DEFAULT,
                  .membership = team->membership,
                  .points = &workload->point,
                  .point_count = 1,
                  .state = &workload->exchange_s},
        .ring = {.in_degree = 2, .sources = workload->neighbours},
    };
    /* A group has one rank on each of its nodes. */
    cb_table_apply_settings(&workload->table, settings, 1);
    cb_team_buffers(team, &workload->table, &workload->buffers);
}

bool cb_workload_open(struct cb_workload *workload, bool validated, struct cb_error *error)
{
    struct cb_error own = {0};
    workload->buffers.validated = validated;
    workload->is_open = cb_loop_begin(&workload->loop, &workload->table, workload->team, &workload->buffers,
                                      workload->point, workload->team->comm, &own);
    workload->loop.call.error = error;
    workload->loop.call.neighbours = &workload->ring;
    if (workload->is_open)
        return true;
    cb_buffers_free(&workload->buffers);
    bool is_optional = cb_is_one_sided(&workload->benchmark) && !workload->kind->gpcnet_name;
    return cb_fail(error, "%s: %s%s", workload->kind->name, own.text,
                   is_optional ? ". Or do without one-sided calls: --congestors=alltoall,incast" : "");
}

void cb_workload_run(struct cb_workload *workload, int64_t iterations, struct cb_burst *burst,
                     struct cb_times *times)
{
    for (; iterations > 0; iterations -= burst->count) {
        int count = (int)cb_min(iterations, CB_MAX_BURST);
        struct cb_burst_spec spec = {.untimed = times && count >= MIN_BURST_WITH_UNTIMED, .timed = count};
        cb_loop_run(&workload->loop, spec, burst);
        for (int i = 0; times && i < count; i++)
            cb_times_add(times, burst->exit_ns[i] - burst->entry_ns[i]);
        workload->calls += spec.untimed + count;
    }
    int64_t nothing = 0;
    cb_channel_reduce(&workload->team->all, &nothing, 1, 0);
}

void cb_workload_close(struct cb_workload *workload, struct cb_error *error)
{
    if (!workload->is_open)
        return;
    workload->is_open = false;
    cb_loop_end(&workload->loop);
    cb_buffers_free(&workload->buffers);
    if (workload->loop.validation.defects > 0)
        cb_fail(error, "%s: %s", workload->kind->name, workload->loop.validation.first_error.text);
}

void cb_workload_choose_ring(struct cb_workload *workload, uint64_t seed)
{
    int size = workload->team->membership.group_size, place = 0;
    int *order = cb_alloc(size, sizeof *order);
    cb_shuffle(order, size, seed);
    for (int i = 0; i < size && workload->kind->natural_ring; i++)
        order[i] = i;
    while (order[place] != workload->buffers.position)
        place++;
    workload->neighbours[0] = order[(place + size - 1) % size];
    workload->neighbours[1] = order[(place + 1) % size];
    free(order);
}
