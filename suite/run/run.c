/* cb_run: measures many operations, sizes and datatypes in one launch, and prints one table.
 *
 * Each line of that table is a "job", as in ReproMPI, whose input files cb_run reads. (struct cb_job is
 * something else: the MPI job that we run in.) With --pilot, cb_run measures each job briefly and prints how
 * many iterations it needs for a given precision. */
#include "common/base/alloc.h"
#include "common/run/driver.h"
#include "suite/run/catalogue.h"
#include "suite/run/options.h"
#include "suite/run/schedule.h"
#include "suite/run/view.h"

/* The time that a pilot gives each job. Rare slow iterations cause most of the variance, so it must be long
 * enough to include some. */
#define PILOT_SECONDS 0.25

static bool complete_settings(struct cb_settings *settings, struct cb_error *error)
{
    if (!settings->method.run_time)
        settings->method.run_time = CB_RUN_TIME_AVERAGE;
    /* MPI does not allow a sum of MPI_BYTE. */
    for (int i = 0; i < settings->data.type_count; i++)
        if (settings->data.types[i] == CB_BYTE && !settings->data.reduction)
            settings->data.reduction = CB_BOR;
    if (cb_run_own(settings)->pilot_pct > 0 && !settings->policy.kind && !settings->policy.iterations.given) {
        settings->policy.kind = CB_POLICY_TIME;
        settings->policy.value = PILOT_SECONDS;
    }
    return cb_run_own(settings)->pilot_pct == 0 || settings->data.type_count <= 1 ||
           cb_fail(error, "--pilot takes one -T at a time, since a job file names no type");
}

/* A pilot ignores the iterations in a job file, since it is there to find better ones. Otherwise, if every
 * job has a count, the header states the policy as "fixed". */
static void apply_listed_counts(struct cb_schedule *schedule, struct cb_plan *plan,
                                const struct cb_settings *settings)
{
    bool all_counted = true;
    for (struct cb_entry *entry = schedule->entries; entry < schedule->entries + schedule->count; entry++) {
        if (cb_run_own(settings)->pilot_pct > 0)
            entry->point.iterations = 0;
        all_counted &= entry->point.iterations > 0;
    }
    for (int i = 0; i < plan->table_count && all_counted && !settings->policy.kind; i++)
        plan->tables[i].method.policy = CB_POLICY_FIXED;
}

static void run(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    struct cb_driver *driver = cb_driver_new(launch, job);
    struct cb_schedule schedule = {0};
    if (cb_schedule_make(&schedule, &driver->plan, job, error)) {
        apply_listed_counts(&schedule, &driver->plan, job->settings);
        if (cb_driver_open(driver, true, error)) {
            cb_driver_begin_progress(driver, schedule.count);
            cb_driver_sheet(driver, NULL, schedule.entries, schedule.count, error);
        }
    }
    cb_driver_close(driver, error);
    free(schedule.entries);
}

static const struct cb_tool tool = {
    .options =
        "message-size iterations warmup mem-limit validation type root-rank start arrival touch policy timer "
        "keep-all-rounds max-uncertainty sizes shuffle pairs op "
        "memory assume-gpu-support expect per-rank json csv samples label progress timeout",
    .own_options = cb_run_options,
    .own_defaults = &cb_run_defaults,
    .own_bytes = sizeof cb_run_defaults,
    .operands = cb_catalogue_names,
    .one_method = true,
    .view = &cb_jobs_view,
    .complete = complete_settings,
    .run = run};

const struct cb_program cb_program_run = {
    .name = "cb_run",
    .summary = "The operations named, or the jobs in a file, in one launch and one table.",
    .tool = &tool};
