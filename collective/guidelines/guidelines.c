/* cb_guidelines: a collective should be no slower than an emulation of it, a larger message, or its pieces.
 */
#include "collective/guidelines/findings.h"
#include "collective/guidelines/race.h"
#include "collective/guidelines/records.h"
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/datatype.h"
#include "common/run/tables.h"

#include <inttypes.h>
#include <limits.h>

static const char *const operands[] = {
    "allgather", "allreduce", "alltoall", "bcast", "gather", "reduce", "reduce_scatter_block",
    "scan",      "scatter",   NULL};
static const struct cb_emulated *const emulated[] = {&cb_emulated_allgather,
                                                     &cb_emulated_allreduce,
                                                     &cb_emulated_alltoall,
                                                     &cb_emulated_bcast,
                                                     &cb_emulated_gather,
                                                     &cb_emulated_reduce,
                                                     &cb_emulated_reduce_scatter_block,
                                                     &cb_emulated_scan,
                                                     &cb_emulated_scatter};
enum { OPERATIONS = CB_LENGTH(emulated) };

/* Holds pointers into itself. */
struct session {
    const struct cb_job *job;
    struct cb_benchmark benchmarks[OPERATIONS];
    struct cb_plan plan;
    struct cb_team team;
    struct cb_kit kit;
    struct cb_contest *contests; /* one for each table */
    struct cb_verdicts verdicts;
    struct cb_report report;
};

/* Each operation once, in the order named; all if none is. */
static void choose_operations(struct cb_settings *settings)
{
    bool taken[OPERATIONS] = {false};
    int named = settings->chosen_count;
    settings->chosen_count = 0;
    for (int i = 0; i < (named ? named : OPERATIONS); i++) {
        int operation = named ? settings->chosen[i] : i;
        if (!taken[operation])
            settings->chosen[settings->chosen_count++] = operation;
        taken[operation] = true;
    }
}

static bool complete_settings(struct cb_settings *settings, struct cb_error *error)
{
    if (settings->start == CB_START_NONE)
        return cb_fail(error, "--start=none: rounds that overlap have no completion time to compare");
    choose_operations(settings);
    /* A mean over ranks would reward a way that lets some ranks leave early. */
    settings->run_time = CB_RUN_TIME_GLOBAL;
    settings->policy = CB_POLICY_FIXED;
    /* A turn gets only the least warm-up: the blocks before it have done the rest. */
    if (!settings->warmup.given)
        settings->warmup = (struct cb_counts){.given = true, .otherwise = 2};
    if (settings->size_count > 0 || settings->min_bytes != CB_UNSET || settings->max_bytes != CB_UNSET)
        return true;
    settings->min_bytes = settings->size_factor = 8;
    settings->max_bytes = 2 * CB_MIB;
    /* On many ranks the large sizes of an all-to-all would take most of the time and memory. */
    settings->limit_lowered = settings->osu_limit_bytes >= 16 * CB_MIB;
    settings->osu_limit_bytes = cb_min(settings->osu_limit_bytes, 16 * CB_MIB);
    return true;
}

static bool check_sizes(const struct cb_table *table, const struct cb_settings *settings,
                        struct cb_error *error)
{
    if (table->point_count == 0)
        return cb_table_refuse_limit(table, error);
    if (table->points[0].bytes == 0)
        return cb_fail(error, "size 0 moves no data, so there is nothing to compare; ask for sizes from %d",
                       cb_type_bytes(table->type));
    struct cb_point largest = table->points[table->point_count - 1];
    struct cb_call call = cb_table_call(table, settings, largest, 0);
    struct cb_shape shape = table->benchmark->operation->shape(&call);
    /* Padding adds less than an element a rank. */
    return cb_max(shape.send, shape.recv) <= INT_MAX - call.ranks ||
           cb_fail(error,
                   "%s at size %" PRId64
                   " has more elements than the emulations can count (%d): ask for less, "
                   "or for a wider datatype",
                   table->benchmark->name, largest.bytes, INT_MAX - call.ranks);
}

static bool make_plan(struct session *session, struct cb_error *error)
{
    for (int i = 0; i < OPERATIONS; i++)
        session->benchmarks[i] = (struct cb_benchmark){operands[i], "", &cb_osu_collective,
                                                       emulated[i]->library, .traits = CB_SIZED_BY_SHARE};
    const struct cb_program program = {.benchmarks = session->benchmarks, .benchmark_count = OPERATIONS};
    bool ok = cb_plan_make(&session->plan, &program, session->job, error);
    for (int i = 0; ok && i < session->plan.table_count; i++)
        ok = check_sizes(&session->plan.tables[i], session->job->settings, error);
    return ok;
}

static void enter_contests(struct session *session)
{
    const struct cb_placement *placement = &session->job->placement;
    cb_watchdog_doing("preparing the emulations");
    cb_team_form(&session->team, session->job, &session->plan.tables[0]);
    cb_nodes_open(&session->kit.nodes, session->team.comm, placement->node_of);
    session->kit.counts = cb_alloc(placement->ranks, sizeof(int));
    session->kit.displacements = cb_alloc(placement->ranks, sizeof(int));
    session->contests = cb_alloc(session->plan.table_count, sizeof *session->contests);
    for (int i = 0; i < session->plan.table_count; i++) {
        struct cb_table *table = &session->plan.tables[i];
        table->state = &session->kit;
        cb_contest_enter(&session->contests[i], table, emulated[table->benchmark - session->benchmarks],
                         &session->team);
        session->contests[i].limit_reason =
            session->job->settings->limit_lowered
                ? "a buffer would exceed 16M; to go beyond, give the sizes with -m or --sizes"
                : "a buffer would exceed the limit; raise -M";
    }
    cb_verdicts_list(&session->verdicts, session->contests, session->plan.table_count);
}

static void leave_contests(struct session *session)
{
    for (int i = 0; i < session->plan.table_count; i++)
        cb_contest_free(&session->contests[i]);
    free(session->contests);
    free(session->verdicts.comparisons);
    free(session->kit.counts);
    free(session->kit.displacements);
    cb_nodes_close(&session->kit.nodes);
}

static bool measure(struct session *session, struct cb_error *error)
{
    int64_t now_ns = cb_timer_ns(&session->job->timer);
    int blocks = session->verdicts.blocks, count = session->plan.table_count;
    struct cb_race race = {&session->team, blocks, cb_mix((uint64_t)now_ns),
                           .progress = {.total = count * blocks, .began_ns = now_ns}};
    cb_link_share(&session->team.all, &race.seed, sizeof race.seed);
    for (struct cb_contest *contest = session->contests; contest < session->contests + count; contest++) {
        if (cb_race_run(&race, contest, error) && session->team.position == 0) {
            session->report.abandoned_rows += race.start_abandoned ? contest->table->point_count : 0;
            cb_guidelines_store_contest(&session->report, contest, blocks, error);
        }
        if (!cb_link_agree(&session->team.all, error))
            return false;
    }
    return true;
}

static void judge(struct session *session, struct cb_error *error)
{
    const struct cb_settings *settings = session->job->settings;
    struct cb_verdicts *verdicts = &session->verdicts;
    cb_watchdog_doing("comparing the times");
    cb_verdicts_reach(verdicts, settings);
    cb_findings_print(settings, verdicts);
    if (cb_guidelines_store_verdicts(&session->report, verdicts, error) && cb_report_flush(error) &&
        settings->fail_on_violation && verdicts->violations)
        cb_fail_as(error, CB_UNEXPECTED, "%d of %d comparisons violate a guideline", verdicts->violations,
                   verdicts->count);
}

static void hold_contests(struct session *session, struct cb_launch *launch, struct cb_error *error)
{
    bool reports = session->job->world.rank == 0;
    if (!cb_verdicts_choose_blocks(&session->verdicts, session->job->settings, error) ||
        !cb_tables_prepare(launch, &session->plan, &session->team, session->job, &session->report, error))
        return;
    if (reports)
        cb_findings_begin(launch, session->contests, session->plan.table_count, &session->verdicts);
    if (measure(session, error) && reports)
        judge(session, error);
}

static void run(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    struct session *session = cb_alloc(1, sizeof *session);
    session->job = job;
    if (make_plan(session, error)) {
        enter_contests(session);
        hold_contests(session, launch, error);
        cb_tables_finish(launch, &session->team, &session->report, error);
        leave_contests(session);
    }
    cb_plan_free(&session->plan);
    free(session);
}

static const struct cb_tool tool = {
    .options =
        "message-size sizes mem-limit type op root-rank iterations warmup validation start touch timer "
        "expect test alpha relevance blocks against-itself fail-on-violation detail json csv label "
        "progress timeout",
    .csv_heading = CB_GUIDELINES_CSV_HEADING,
    .operands = operands,
    .one_method = true,
    .complete = complete_settings,
    .run = run};

const struct cb_program cb_program_guidelines = {
    .name = "cb_guidelines",
    .summary =
        "Whether a collective is slower than an emulation of it, a larger message, or the same in pieces.",
    .tool = &tool};
