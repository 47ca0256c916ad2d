/* cb_run: many operations, sizes and types in one launch, a row for each. */
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/row.h"
#include "common/report/json_records.h"
#include "common/run/tables.h"
#include "suite/run/catalogue.h"
#include "suite/run/schedule.h"
#include "suite/run/view.h"

#include <inttypes.h>

/* Rare slow rounds make most of the scatter, so a pilot must last long enough to meet some. */
#define PILOT_SECONDS 0.25

struct session {
    const struct cb_job *job;
    struct cb_schedule schedule;
    struct cb_team team;
    struct cb_report report;
    struct cb_progress progress;
};

static bool complete_settings(struct cb_settings *settings, struct cb_error *error)
{
    if (!settings->run_time)
        settings->run_time = CB_RUN_TIME_AVERAGE;
    for (int i = 0; i < settings->type_count; i++)
        if (settings->types[i] == CB_BYTE && !settings->reduction)
            settings->reduction = CB_BOR;
    if (settings->pilot_pct > 0 && !settings->policy && !settings->rounds.given) {
        settings->policy = CB_POLICY_TIME;
        settings->policy_value = PILOT_SECONDS;
    }
    return settings->pilot_pct == 0 || settings->type_count <= 1 ||
           cb_fail(error, "--pilot takes one -T at a time, since a job file names no type");
}

/* A pilot is there to replace the jobs' counts. Otherwise the header says that they rule, if all have one. */
static void settle_counts(struct session *session)
{
    struct cb_schedule *schedule = &session->schedule;
    bool all_counted = true;
    for (struct cb_entry *entry = schedule->entries; entry < schedule->entries + schedule->count; entry++) {
        if (session->job->settings->pilot_pct > 0)
            entry->point.rounds = 0;
        all_counted &= entry->point.rounds > 0;
    }
    for (int i = 0; i < schedule->plan.table_count && all_counted && !session->job->settings->policy; i++)
        schedule->plan.tables[i].method.policy = CB_POLICY_FIXED;
}

static void report_row(struct session *session, int index, struct cb_error *error)
{
    struct cb_report *report = &session->report;
    const struct cb_row *row = cb_report_rows(report, index);
    double pilot_pct = session->job->settings->pilot_pct;
    cb_report_point(report, index, error);
    if (pilot_pct > 0 && report->json.text) {
        struct cb_json json = cb_json_record(report->json.text, "pilot", report->launch);
        cb_json_text(&json, "benchmark", row->benchmark);
        cb_json_count(&json, "bytes", row->bytes);
        cb_json_real(&json, "precision_pct", pilot_pct);
        cb_json_real(&json, "rounds", cb_rounds_needed(row, pilot_pct));
        cb_json_finish(&json);
        cb_report_commit(report, error);
    }
    cb_progress_step(&session->progress, session->job);
}

/* Called by all ranks. */
static bool measure(struct session *session, int index, struct cb_error *error)
{
    const struct cb_job *job = session->job;
    struct cb_team *team = &session->team;
    struct cb_entry entry = session->schedule.entries[index];
    /* With this one point, so that buffers are no larger than it needs. */
    struct cb_table table = session->schedule.plan.tables[entry.table];
    table.points = &entry.point;
    table.point_count = 1;
    cb_watchdog_doing("measuring %s at %" PRId64 " bytes", table.benchmark->name, entry.point.bytes);
    cb_team_form(team, job, &table);
    if (team->position >= 0) {
        struct cb_buffers buffers;
        cb_buffers_init(&buffers, &table, job->settings, &team->lineup, team->position,
                        job->placement.node_of);
        struct cb_row_request request = {
            &table, team, &buffers, entry.point, INT64_MAX, cb_report_sample, &session->report};
        struct cb_row *row = team->position == 0 ? cb_report_rows(&session->report, index) : NULL;
        if (cb_row_measure(&request, row, error) && row)
            report_row(session, index, error);
        cb_buffers_free(&buffers);
    }
    cb_team_rejoin(team);
    return cb_link_agree(&job->world, error);
}

static void measure_all(struct session *session, struct cb_error *error)
{
    int count = session->schedule.count;
    bool reports = session->job->world.rank == 0;
    if (reports)
        cb_report_begin_table(&session->report, (struct cb_sheet){.point_count = count, .rows_per_point = 1});
    session->progress = (struct cb_progress){.total = count, .began_ns = cb_timer_ns(&session->job->timer)};
    int *order = cb_alloc(count, sizeof *order);
    cb_shuffle(order, count, (uint64_t)session->job->settings->shuffle_seed);
    for (int i = 0; i < count && measure(session, session->job->settings->shuffle ? order[i] : i, error);)
        i++;
    free(order);
    if (reports)
        cb_report_end_table(&session->report, error);
}

static void run(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    struct session *session = cb_alloc(1, sizeof *session);
    session->job = job;
    if (cb_schedule_make(&session->schedule, job, error)) {
        settle_counts(session);
        if (cb_tables_prepare(launch, &session->schedule.plan, &session->team, session->job, &session->report,
                              error))
            measure_all(session, error);
        cb_tables_finish(launch, &session->team, &session->report, error);
    }
    cb_schedule_free(&session->schedule);
    free(session);
}

static const struct cb_tool tool = {
    .options = "message-size iterations warmup mem-limit validation type root-rank start touch policy timer "
               "sizes shuffle pairs op "
               "expect jobs run-time summary pilot per-rank json csv samples label progress timeout",
    .operands = cb_catalogue_names,
    .one_method = true,
    .view = &cb_jobs_view,
    .complete = complete_settings,
    .run = run};

const struct cb_program cb_program_run = {
    .name = "cb_run",
    .summary = "The operations named, or the jobs in a file, in one launch and one table.",
    .tool = &tool};
