#include "common/measure/pass.h"

#include "common/base/alloc.h"

#include <string.h>

/* Only between bursts can rank 0 stop the pass, resynchronise the clocks or send a heartbeat, so bursts must
 * not be long. Shorter ones would spend more of the run on the messages between them. */
#define MAX_BURST_NS (50 * CB_MS)

static struct cb_decision decide_on_rank_0(struct cb_pass *pass)
{
    const struct cb_loop *loop = pass->loop;
    struct cb_team *team = loop->team;
    cb_team_heartbeat(team);
    /* Before the decision, so that the precision includes the cycle that has just ended. */
    if (cb_controller_cycle_ended(&pass->controller))
        cb_totals_end_cycle(&pass->team_totals);
    int64_t repetitions = pass->controller.iterations * cb_repetitions_per_iteration(loop);
    struct cb_situation situation = {
        .now_ns = cb_timer_ns(&team->job->timer),
        .max_burst_ns = cb_min(MAX_BURST_NS, cb_clock_max_burst_ns(&team->clock)),
        .precision = cb_totals_precision(&pass->team_totals),
        .invalid = pass->defects > 0,
        .avoid_count = cb_table_count_looks_like_size(loop->table, repetitions),
    };
    struct cb_decision decision = cb_controller_decide(&pass->controller, &situation);
    decision.resynchronise = !decision.stop && cb_clock_is_stale(&team->clock);
    return decision;
}

struct sample_delivery {
    const struct cb_sample_sink *sink;
    int count; /* samples from each rank */
};

static void deliver_samples(const void *item, void *context)
{
    const struct sample_delivery *delivery = context;
    for (int i = 0; i < delivery->count; i++) {
        struct cb_sample sample = ((const struct cb_sample *)item)[i];
        sample.row = delivery->sink->row;
        delivery->sink->take(delivery->sink->context, &sample);
    }
}

static void gather_samples(const struct cb_pass *pass)
{
    const struct cb_team *team = pass->loop->team;
    const struct cb_burst *burst = &pass->burst;
    const int *group = cb_team_own_group(team);
    bool has_root = pass->loop->table->method.rooting != CB_NO_ROOT;
    struct cb_sample *own = cb_alloc(burst->count, sizeof *own);
    int count = 0;
    for (int i = 0; i < burst->count; i++) {
        if (burst->status[i] == CB_LATE)
            continue;
        own[count] = (struct cb_sample){
            .iteration = pass->team_totals.raw.iterations + count,
            .root = has_root ? group[burst->root[i]] : CB_UNSET,
            .rank = team->all.rank,
            .entry_ns = cb_clock_map_apply(&team->clock.map, burst->entry_ns[i]),
            .exit_ns = cb_clock_map_apply(&team->clock.map, burst->exit_ns[i]),
            .interrupted = burst->status[i] != CB_CLEAN,
        };
        count++;
    }
    cb_channel_gather(&team->all, own, (size_t)count * sizeof *own, deliver_samples,
                      &(struct sample_delivery){&pass->samples, count});
    free(own);
}

/* Runs a burst and adds it to the totals. Returns how many of its iterations were late. */
static int run_burst(struct cb_pass *pass, struct cb_burst_spec spec)
{
    const struct cb_team *team = pass->loop->team;
    struct cb_burst *burst = &pass->burst;
    if (spec.timed > 0)
        pass->clock_error_ns = cb_max(pass->clock_error_ns, team->clock.error_ns);
    cb_loop_run(pass->loop, spec, burst);

    /* A late start spoils an iteration's time, but not its data. */
    if (pass->only_validates)
        memset(burst->status, CB_CLEAN, sizeof burst->status);
    pass->defects = pass->loop->validation.defects;
    int late = cb_burst_agree(burst, &team->all, &pass->defects);
    pass->interrupted += cb_burst_count(burst, CB_CORRECTED) + cb_burst_count(burst, CB_EXCLUDED);
    if (spec.timed > late) {
        if (pass->samples.take)
            gather_samples(pass);
        cb_totals_add(&pass->team_totals, burst);
        if (pass->by_group)
            cb_totals_add(&pass->group_totals, burst);
    }
    return late;
}

static void reset(struct cb_pass *pass)
{
    const struct cb_loop *loop = pass->loop;
    cb_pass_free(pass);
    pass->team_totals = (struct cb_totals){.loop = loop, .channel = &loop->team->all};
    pass->group_totals = (struct cb_totals){.loop = loop, .channel = &loop->team->group};
    pass->burst.fastest_ns = INT64_MAX;
    pass->interrupted = 0;
    cb_controller_init(&pass->controller, pass->run_length, loop->buffers->roots.count,
                       loop->table->method.whole_loop);
    cb_start_forget_durations(&loop->team->start);
}

bool cb_pass_run(struct cb_pass *pass)
{
    struct cb_team *team = pass->loop->team;
    const struct cb_timer *timer = &team->job->timer;
    reset(pass);
    for (;;) {
        struct cb_decision decision = {0};
        if (team->position == 0)
            decision = decide_on_rank_0(pass);
        cb_channel_broadcast(&team->all, &decision, sizeof decision);
        if (decision.cycle_ended)
            cb_totals_end_cycle(&pass->group_totals);
        pass->stop = decision.stop;
        if (decision.stop)
            return decision.stop != CB_STOP_LATE;

        /* The controller estimates the cost of an iteration from the time of a burst, so this is left out. */
        int64_t began_ns = cb_timer_ns(timer);
        if (decision.resynchronise)
            cb_clock_resynchronise(&team->clock);
        int64_t resynchronising_ns = cb_timer_ns(timer) - began_ns;

        int late = run_burst(pass, decision.burst);
        if (team->position == 0)
            cb_controller_burst_done(&pass->controller, decision.burst, late,
                                     cb_timer_ns(timer) - resynchronising_ns);
    }
}

void cb_pass_free(struct cb_pass *pass)
{
    cb_totals_free(&pass->team_totals);
    cb_totals_free(&pass->group_totals);
}
