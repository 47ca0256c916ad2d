#include "common/run/driver.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/turns.h"
#include "common/plan/policy.h"
#include "common/run/inspect.h"
#include "common/run/paths.h"

#include <inttypes.h>

/* IMB's -msg_pause rests for a tenth of the time that a size took, and for at least this long. */
#define MIN_PAUSE_NS (100 * CB_MS)

/* A pause is divided into naps of this length, so that the watchdog does not take it for a hang. */
#define NAP_NS (10 * CB_MS)

/* Tests the synchronised start before anything is printed, so that the header can name the start in use. If
 * the test fails, every table that may fall back gets the dissemination barrier. */
static bool test_synchronised_start(struct cb_plan *plan, struct cb_team *team, const struct cb_job *job,
                                    struct cb_error *error)
{
    /* If the largest team can start together, so can the others. */
    const struct cb_table *largest = NULL;
    for (const struct cb_table *table = plan->tables; table < plan->tables + plan->table_count; table++)
        if (cb_start_is_synchronised(table->method.start) &&
            (!largest || cb_membership_size(&table->membership) > cb_membership_size(&largest->membership)))
            largest = table;
    if (!largest)
        return true;

    cb_watchdog_doing("synchronising the clocks");
    cb_team_form(team, job, largest);
    if (team->position >= 0)
        cb_team_prepare_start(team, &largest->method, error);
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

bool cb_driver_open(struct cb_driver *driver, bool test_start, struct cb_error *error)
{
    const struct cb_job *job = driver->job;
    bool ok = cb_inspect(driver->launch, &driver->plan, &driver->team, job, error) &&
              (!test_start || test_synchronised_start(&driver->plan, &driver->team, job, error));
    if (ok && job->world.rank == 0)
        cb_inspect_report(driver->launch, &driver->plan, &driver->report, error);
    return cb_channel_agree(&job->world, error);
}

void cb_driver_close(struct cb_driver *driver, struct cb_error *error)
{
    cb_team_free(&driver->team);
    if (driver->job->world.rank == 0)
        cb_report_close(&driver->report, error);
    cb_paths_close(driver->launch, driver->job);
    cb_plan_free(&driver->plan);
    free(driver);
}

void cb_driver_begin_progress(struct cb_driver *driver, int total)
{
    driver->progress.total = total;
    driver->progress.began_ns = cb_timer_ns(&driver->job->timer);
}

void cb_driver_advance_progress(struct cb_driver *driver)
{
    double spent_s = (double)(cb_timer_ns(&driver->job->timer) - driver->progress.began_ns) / CB_SECOND;
    int done = ++driver->progress.done, total = driver->progress.total;
    if (driver->job->settings->output.progress)
        fprintf(stderr, "# cb: progress=%d/%d; elapsed=%.1fs; left=%.1fs;\n", done, total, spent_s,
                spent_s / done * (total - done));
}

bool cb_driver_row(struct cb_driver *driver, struct cb_entry entry, struct cb_buffers *buffers,
                   int64_t smaller_size_iterations, struct cb_row *rows, struct cb_error *error)
{
    const struct cb_settings *settings = driver->job->settings;
    /* Buffers are sized for all points of their table, so the row's own buffers get a table with only its
     * point. */
    struct cb_table table = *entry.table;
    table.points = &entry.point;
    table.point_count = 1;
    struct cb_buffers own;
    if (!buffers)
        cb_team_buffers(&driver->team, &table, &own);
    struct cb_run_length timed_run =
        cb_policy_run_length(entry.table, &settings->policy, entry.point, smaller_size_iterations);
    struct cb_row_request request = {
        .table = entry.table,
        .team = &driver->team,
        .buffers = buffers ? buffers : &own,
        .point = entry.point,
        .timed_run = timed_run,
        .validation_run = cb_policy_validation_run(timed_run),
        .samples = {.take = settings->output.samples[0] ? cb_report_sample : NULL,
                    .context = &driver->report},
    };
    bool has_rows = (entry.table->layer_count > 1 ? cb_turns_measure : cb_row_measure)(&request, rows, error);
    if (!buffers)
        cb_buffers_free(&own);
    return has_rows;
}

/* The minimum of the iterations of the smaller sizes that have been measured, for IMB's dynamic rule. */
static int64_t min_iterations_below(struct cb_report *report, int64_t bytes)
{
    int64_t iterations = INT64_MAX;
    for (int point = 0; report->sheet.table && point < report->sheet.point_count; point++) {
        const struct cb_row *row = cb_report_rows(report, point);
        if (row->benchmark && row->bytes < bytes)
            iterations = cb_min(iterations, row->iterations);
    }
    return iterations;
}

static void rest(struct cb_team *team, int64_t ns)
{
    for (int64_t left_ns = ns; left_ns > 0; left_ns -= NAP_NS) {
        cb_sleep(cb_min(left_ns, NAP_NS));
        cb_watchdog_feed();
        if (team->position == 0)
            cb_team_heartbeat(team);
    }
}

/* Called by the members of the team. `index` is the entry's line on the sheet. */
static void measure_entry(struct cb_driver *driver, struct cb_entry entry, int index,
                          struct cb_buffers *buffers, struct cb_error *error)
{
    struct cb_report *report = driver->team.position == 0 ? &driver->report : NULL;
    const struct cb_method_settings *method = &driver->job->settings->method;
    const struct cb_timer *timer = &driver->job->timer;
    int64_t began_ns = cb_timer_ns(timer);
    cb_watchdog_doing("measuring %s at %" PRId64 " bytes", entry.table->benchmark->name, entry.point.bytes);
    int64_t smaller_size_iterations = report ? min_iterations_below(report, entry.point.bytes) : INT64_MAX;
    struct cb_row *rows = report ? cb_report_rows(report, index) : NULL;
    if (cb_driver_row(driver, entry, buffers, smaller_size_iterations, rows, error) && report) {
        cb_report_point(report, index, error);
        cb_driver_advance_progress(driver);
    }
    cb_channel_agree(&driver->team.all, error);
    if (method->pause)
        rest(&driver->team, cb_max((cb_timer_ns(timer) - began_ns) / 10, MIN_PAUSE_NS));
    else
        rest(&driver->team, method->pause_us * CB_US);
}

/* Forms the team of the first entry in `order`, and measures entries for as long as they have that team. The
 * other ranks sleep meanwhile. Returns how many entries that was. */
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
    /* The indices of the entries, in the order in which they are measured. */
    int *order = cb_alloc(count, sizeof *order);
    cb_shuffle(order, count, (uint64_t)settings->method.shuffle_seed);
    for (int i = 0; i < count && !settings->method.shuffle; i++)
        order[i] = i;
    if (table)
        cb_team_form(&driver->team, driver->job, table);
    bool reports = driver->job->world.rank == 0;
    if (reports)
        cb_report_begin_table(
            &driver->report,
            (struct cb_sheet){.table = table,
                              .membership = table ? &driver->team.membership : NULL,
                              .point_count = count,
                              .rows_per_point =
                                  table ? (int)cb_max(cb_row_count(table), table->layer_count) : 1});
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
    cb_driver_begin_progress(driver, total);
    for (const struct cb_table *table = first; table < end && error->status == CB_OK; table++) {
        struct cb_entry *entries = cb_alloc(table->point_count, sizeof *entries);
        for (int i = 0; i < table->point_count; i++)
            entries[i] = (struct cb_entry){table, table->points[i]};
        cb_driver_sheet(driver, table, entries, table->point_count, error);
        free(entries);
    }
    return error->status == CB_OK;
}
