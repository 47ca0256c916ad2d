#include "common/run/driver.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/row.h"
#include "common/plan/policy.h"
#include "common/run/inspect.h"

#include <inttypes.h>

/* Finds out by trial whether the clock start works, so that the header can say. If not, changes the plan. */
static bool try_clock_start(struct cb_plan *plan, struct cb_team *team, const struct cb_job *job,
                            struct cb_error *error)
{
    /* If the largest team can start together, so can the others. */
    const struct cb_table *largest = NULL;
    for (const struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++)
        if ((table->method.start == CB_START_CLOCK || table->method.start == CB_START_WINDOW) &&
            (!largest || cb_membership_size(&table->membership) > cb_membership_size(&largest->membership)))
            largest = table;
    if (!largest)
        return true;

    cb_watchdog_doing("synchronising the clocks");
    cb_team_form(team, job, largest);
    if (team->position >= 0)
        cb_team_ready(team, &largest->method, error);
    cb_team_rejoin(team);
    bool together = team->can_start_together;
    cb_channel_broadcast(&job->world, &together, sizeof together);
    for (int i = 0; i < plan->table_count && !together; i++)
        if (plan->tables[i].method.may_fall_back)
            plan->tables[i].method.start = CB_START_DISSEMINATION;
    return cb_channel_agree(&job->world, error);
}

struct cb_driver *cb_driver_new(struct cb_launch *launch, const struct cb_job *job)
{
    struct cb_driver *driver = cb_alloc(1, sizeof *driver);
    driver->launch = launch;
    driver->job = job;
    return driver;
}

bool cb_driver_open(struct cb_driver *driver, bool try_start, struct cb_error *error)
{
    const struct cb_job *job = driver->job;
    cb_inspect(driver->launch, &driver->plan, &driver->team, job);
    if ((!try_start || try_clock_start(&driver->plan, &driver->team, job, error)) && job->world.rank == 0)
        cb_inspect_report(driver->launch, &driver->plan, &driver->report, error);
    return cb_channel_agree(&job->world, error);
}

void cb_driver_close(struct cb_driver *driver, struct cb_error *error)
{
    cb_team_free(&driver->team);
    if (driver->job->world.rank == 0)
        cb_report_close(&driver->report, error);
    cb_survey_free(&driver->launch->survey);
    cb_plan_free(&driver->plan);
    free(driver);
}

void cb_driver_expect_steps(struct cb_driver *driver, int total)
{
    driver->progress.total = total;
    driver->progress.began_ns = cb_timer_ns(&driver->job->timer);
}

void cb_driver_count_step(struct cb_driver *driver)
{
    double spent_s = (double)(cb_timer_ns(&driver->job->timer) - driver->progress.began_ns) / CB_SECOND;
    int done = ++driver->progress.done, total = driver->progress.total;
    if (driver->job->settings->output.progress)
        fprintf(stderr, "# cb: progress=%d/%d; elapsed=%.1fs; left=%.1fs;\n", done, total, spent_s,
                spent_s / done * (total - done));
}

bool cb_driver_row(struct cb_driver *driver, struct cb_entry entry, struct cb_buffers *buffers,
                   int64_t smaller_iterations, struct cb_row *rows, struct cb_error *error)
{
    /* With this one point, so that buffers of its own are no larger than it needs. */
    struct cb_table table = *entry.table;
    table.points = &entry.point;
    table.point_count = 1;
    struct cb_buffers own;
    if (!buffers)
        cb_team_buffers(&driver->team, &table, &own);
    struct cb_row_request request = {
        .table = entry.table,
        .team = &driver->team,
        .buffers = buffers ? buffers : &own,
        .point = entry.point,
        .length = cb_policy_run_length(entry.table, driver->job->settings, entry.point, smaller_iterations),
        .take_sample = cb_report_sample,
        .context = &driver->report};
    request.validation_length = cb_policy_validation_length(request.length);
    bool measured = cb_row_measure(&request, rows, error);
    if (!buffers)
        cb_buffers_free(&own);
    return measured;
}

/* Under IMB's dynamic rule a size gets no more iterations than a smaller one of its table had. */
static int64_t min_iterations_below(struct cb_report *report, int64_t bytes)
{
    int64_t fewest = INT64_MAX;
    for (int point = 0; report->sheet.table && point < report->sheet.point_count; point++) {
        const struct cb_row *row = cb_report_rows(report, point);
        if (row->benchmark && row->bytes < bytes)
            fewest = cb_min(fewest, row->iterations);
    }
    return fewest;
}

/* In short naps, so that it is not taken for a hang. */
static void rest(struct cb_team *team, int64_t ns)
{
    for (int64_t left = ns; left > 0; left -= 10 * CB_MS) {
        cb_sleep(cb_min(left, 10 * CB_MS));
        cb_watchdog_feed();
        if (team->position == 0)
            cb_team_heartbeat(team);
    }
}

/* Called by the members of the team. `index` is the entry's place on the sheet. */
static void measure_entry(struct cb_driver *driver, struct cb_entry entry, int index,
                          struct cb_buffers *buffers, struct cb_error *error)
{
    struct cb_report *report = driver->team.position == 0 ? &driver->report : NULL;
    const struct cb_timer *timer = &driver->job->timer;
    int64_t began_ns = cb_timer_ns(timer);
    cb_watchdog_doing("measuring %s at %" PRId64 " bytes", entry.table->benchmark->name, entry.point.bytes);
    int64_t smaller_iterations = report ? min_iterations_below(report, entry.point.bytes) : INT64_MAX;
    if (cb_driver_row(driver, entry, buffers, smaller_iterations,
                      report ? cb_report_rows(report, index) : NULL, error) &&
        report) {
        cb_report_point(report, index, error);
        cb_driver_count_step(driver);
    }
    cb_channel_agree(&driver->team.all, error);
    if (driver->job->settings->method.pause)
        rest(&driver->team, cb_max((cb_timer_ns(timer) - began_ns) / 10, 100 * CB_MS));
    else
        rest(&driver->team, driver->job->settings->method.pause_us * CB_US);
}

/* Measures the first entries in `order` that one team can, while the other ranks sleep. Returns how many. */
static int measure_with_team(struct cb_driver *driver, const struct cb_table *table,
                             const struct cb_entry *entries, const int *order, int count,
                             struct cb_error *error)
{
    struct cb_team *team = &driver->team;
    cb_team_form(team, driver->job, entries[order[0]].table);
    struct cb_buffers shared = {0};
    if (table && team->position >= 0)
        cb_team_buffers(team, table, &shared);
    int done = 0;
    for (; done < count && cb_memberships_alike(&team->membership, &entries[order[done]].table->membership);
         done++)
        if (team->position >= 0 && error->status == CB_OK)
            measure_entry(driver, entries[order[done]], order[done], table ? &shared : NULL, error);
    cb_buffers_free(&shared);
    cb_team_rejoin(team);
    cb_channel_agree(&driver->job->world, error);
    return done;
}

bool cb_driver_sheet(struct cb_driver *driver, const struct cb_table *table, const struct cb_entry *entries,
                     int count, struct cb_error *error)
{
    const struct cb_settings *settings = driver->job->settings;
    int *order = cb_alloc(count, sizeof *order);
    cb_shuffle(order, count, (uint64_t)settings->method.shuffle_seed);
    for (int i = 0; i < count && !settings->method.shuffle; i++)
        order[i] = i;
    if (table)
        cb_team_form(&driver->team, driver->job, table);
    bool reports = driver->job->world.rank == 0;
    if (reports)
        cb_report_begin_table(&driver->report,
                              (struct cb_sheet){.table = table,
                                                .membership = table ? &driver->team.membership : NULL,
                                                .point_count = count,
                                                .rows_per_point = table ? cb_row_count(table, settings) : 1});
    for (int done = 0; done < count && error->status == CB_OK;)
        done += measure_with_team(driver, table, entries, order + done, count - done, error);
    if (reports)
        cb_report_end_table(&driver->report, error);
    free(order);
    return error->status == CB_OK;
}

bool cb_driver_tables(struct cb_driver *driver, struct cb_error *error)
{
    const struct cb_table *first = driver->plan.tables, *end = first + driver->plan.table_count;
    int total = 0;
    for (const struct cb_table *table = first; table < end; table++)
        total += table->point_count;
    cb_driver_expect_steps(driver, total);
    for (const struct cb_table *table = first; table < end && error->status == CB_OK; table++) {
        struct cb_entry *entries = cb_alloc(table->point_count, sizeof *entries);
        for (int i = 0; i < table->point_count; i++)
            entries[i] = (struct cb_entry){table, table->points[i]};
        cb_driver_sheet(driver, table, entries, table->point_count, error);
        free(entries);
    }
    return error->status == CB_OK;
}
