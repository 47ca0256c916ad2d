#include "common/run/tables.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/row.h"
#include "common/run/inspect.h"

#include <inttypes.h>

/* Finds out by trial whether the clock start works, so that the header can say. If not, changes the plan. */
static bool try_start(struct cb_plan *plan, struct cb_team *team, const struct cb_job *job,
                      struct cb_error *error)
{
    /* If the largest team can start together, so can the others. */
    const struct cb_table *largest = NULL;
    for (const struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++)
        if ((table->method.start == CB_START_CLOCK || table->method.start == CB_START_WINDOW) &&
            (!largest || cb_lineup_size(&table->lineup) > cb_lineup_size(&largest->lineup)))
            largest = table;
    if (!largest)
        return true;

    cb_watchdog_doing("synchronising the clocks");
    cb_team_form(team, job, largest);
    if (team->position >= 0)
        cb_team_ready(team, &largest->method, error);
    cb_team_rejoin(team);
    bool together = team->can_start_together;
    cb_link_share(&job->world, &together, sizeof together);
    for (int i = 0; i < plan->table_count && !together; i++)
        if (plan->tables[i].method.may_fall_back)
            plan->tables[i].method.start = CB_START_DISSEMINATION;
    return cb_link_agree(&job->world, error);
}

bool cb_tables_prepare(struct cb_launch *launch, struct cb_plan *plan, struct cb_team *team,
                       const struct cb_job *job, struct cb_report *report, struct cb_error *error)
{
    cb_inspect(launch, plan, team, job);
    if (try_start(plan, team, job, error) && job->world.rank == 0)
        cb_inspect_report(launch, plan, report, error);
    return cb_link_agree(&job->world, error);
}

void cb_tables_finish(struct cb_launch *launch, struct cb_team *team, struct cb_report *report,
                      struct cb_error *error)
{
    cb_team_disband(team);
    if (launch->placement->rank == 0)
        cb_report_close(report, error);
    cb_survey_free(&launch->survey);
}

void cb_progress_step(struct cb_progress *progress, const struct cb_job *job)
{
    double spent_s = (double)(cb_timer_ns(&job->timer) - progress->began_ns) / CB_SECOND;
    progress->done++;
    if (job->settings->progress)
        fprintf(stderr, "# cb: progress=%d/%d; elapsed=%.1fs; left=%.1fs;\n", progress->done, progress->total,
                spent_s, spent_s / progress->done * (progress->total - progress->done));
}

/* Under IMB's dynamic rule a size gets no more rounds than a smaller one had. */
static int64_t fewest_rounds_below(const struct cb_table *table, struct cb_report *report, int64_t bytes)
{
    int64_t fewest = INT64_MAX;
    for (int point = 0; point < table->point_count; point++) {
        const struct cb_row *row = cb_report_rows(report, point);
        if (row->benchmark && row->bytes < bytes)
            fewest = cb_min(fewest, row->iterations);
    }
    return fewest;
}

/* IMB's -msg_pause. In short naps, so that it is not taken for a hang. */
static void rest(struct cb_team *team, int64_t after_ns)
{
    for (int64_t left = cb_max(after_ns / 10, 100 * CB_MS); left > 0; left -= 10 * CB_MS) {
        cb_sleep(10 * CB_MS);
        cb_watchdog_feed();
        if (team->position == 0)
            cb_team_reassure(team);
    }
}

/* Called by the members of the team. */
static void measure_table(const struct cb_table *table, struct cb_team *team, struct cb_report *report,
                          struct cb_progress *progress, struct cb_error *error)
{
    const struct cb_job *job = team->job;
    bool reports = team->position == 0;
    struct cb_buffers buffers;
    cb_buffers_init(&buffers, table, job->settings, &team->lineup, team->position, job->placement.node_of);
    struct cb_row_request request = {.table = table,
                                     .team = team,
                                     .buffers = &buffers,
                                     .take_sample = cb_report_sample,
                                     .context = report};
    int *order = cb_alloc(table->point_count, sizeof *order);
    cb_shuffle(order, table->point_count, (uint64_t)job->settings->shuffle_seed);

    if (reports)
        cb_report_begin_table(report,
                              (struct cb_sheet){.table = table,
                                                .lineup = &team->lineup,
                                                .point_count = table->point_count,
                                                .rows_per_point = cb_row_count(table, job->settings)});
    for (int i = 0; i < table->point_count && error->status == CB_OK; i++) {
        int point = job->settings->shuffle ? order[i] : i;
        int64_t began_ns = cb_timer_ns(&job->timer);
        request.point = table->points[point];
        request.smaller_rounds =
            reports ? fewest_rounds_below(table, report, request.point.bytes) : INT64_MAX;
        cb_watchdog_doing("measuring %s at %" PRId64 " bytes", table->benchmark->name, request.point.bytes);
        if (cb_row_measure(&request, reports ? cb_report_rows(report, point) : NULL, error) && reports) {
            cb_report_point(report, point, error);
            cb_progress_step(progress, job);
        }
        cb_link_agree(&team->all, error);
        if (job->settings->pause)
            rest(team, cb_timer_ns(&job->timer) - began_ns);
    }
    if (reports)
        cb_report_end_table(report, error);
    free(order);
    cb_buffers_free(&buffers);
}

bool cb_tables_measure(const struct cb_plan *plan, struct cb_team *team, const struct cb_job *job,
                       struct cb_report *report, struct cb_error *error)
{
    struct cb_progress progress = {.began_ns = cb_timer_ns(&job->timer)};
    for (int i = 0; i < plan->table_count; i++)
        progress.total += plan->tables[i].point_count;
    for (int i = 0; i < plan->table_count; i++) {
        cb_team_form(team, job, &plan->tables[i]);
        if (team->position >= 0)
            measure_table(&plan->tables[i], team, report, &progress, error);
        cb_team_rejoin(team);
        if (!cb_link_agree(&job->world, error))
            return false;
    }
    return true;
}
