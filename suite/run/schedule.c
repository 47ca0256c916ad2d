#include "suite/run/schedule.h"

#include "common/base/alloc.h"
#include "common/measure/datatype.h"
#include "suite/run/catalogue.h"
#include "suite/run/job_file.h"
#include "suite/run/options.h"

#include <inttypes.h>
#include <string.h>

/* Rank 0 reads the file, which other nodes may not have, and broadcasts the jobs. */
static bool read_jobs(struct cb_job_list *list, const struct cb_job *job, struct cb_error *error)
{
    if (job->world.rank == 0)
        cb_job_file_read(cb_run_own(job->settings)->job_file, cb_catalogue_names, list, error);
    if (!cb_channel_agree(&job->world, error))
        return false;
    cb_channel_broadcast(&job->world, &list->count, sizeof list->count);
    if (!list->jobs)
        list->jobs = cb_alloc(list->count, sizeof *list->jobs);
    cb_channel_broadcast(&job->world, list->jobs, (size_t)list->count * sizeof *list->jobs);
    return true;
}

/* Sets `sizes` to the distinct sizes that the file lists for the operation. */
static bool list_sizes(struct cb_size_settings *sizes, const struct cb_job_list *list, int operation,
                       struct cb_error *error)
{
    sizes->count = 0;
    strcpy(sizes->list_option, "--jobs");
    for (const struct cb_listed_job *listed = list->jobs; listed < list->jobs + list->count; listed++) {
        if (listed->operation != operation)
            continue;
        int at = 0;
        while (at < sizes->count && sizes->list[at] != listed->bytes)
            at++;
        if (at == CB_MAX_SIZES)
            return cb_fail(error, "--jobs: %s has more than %d different sizes",
                           cb_catalogue_names[operation], CB_MAX_SIZES);
        sizes->list[at] = listed->bytes;
        sizes->count += at == sizes->count;
    }
    return true;
}

/* Without -T, a reduction uses MPI_INT. ReproMPI's files may list any number of bytes, so if a size is not a
 * multiple of an int, the operation uses MPI_CHAR. */
static void choose_type(struct cb_data_settings *data, const struct cb_size_settings *sizes,
                        const struct cb_benchmark *benchmark)
{
    if (cb_is_sizeless(benchmark))
        data->type_count = 0;
    for (int i = 0; i < sizes->count && data->type_count == 0; i++)
        if (sizes->list[i] % cb_type_bytes(CB_INT) != 0)
            data->types[data->type_count++] = CB_CHAR;
}

static bool check_table(const struct cb_table *table, enum cb_run_time run_time, struct cb_error *error)
{
    const struct cb_benchmark *benchmark = table->benchmark;
    if (run_time == CB_RUN_TIME_GLOBAL && !table->method.aligned && !benchmark->operation->timing.round_trip)
        return cb_fail(error,
                       "--run-time=global needs iterations that begin together: choose another --start, "
                       "or --run-time=local");
    for (int i = 0; i < table->point_count; i++)
        if (table->points[i].bytes % cb_type_bytes(table->type) != 0)
            return cb_fail(error, "%s: %" PRId64 " bytes are not a whole number of %s; change the size or -T",
                           benchmark->name, table->points[i].bytes, cb_type_label(table->type));
    return true;
}

/* Adds the operation's tables to the plan, unless it has them already. They are planned from a copy of the
 * settings, which has this operation's sizes and datatype. */
static bool plan_operation(struct cb_plan *plan, const struct cb_job *job, const struct cb_job_list *list,
                           int operation, struct cb_error *error)
{
    const struct cb_benchmark *benchmark = &cb_catalogue[operation];
    for (int i = 0; i < plan->table_count; i++)
        if (plan->tables[i].benchmark == benchmark)
            return true;
    struct cb_settings *settings = cb_alloc(1, sizeof *settings);
    *settings = *job->settings;
    struct cb_job job_with_copy = *job;
    job_with_copy.settings = settings;
    int first = plan->table_count;
    bool ok = list->count == 0 || list_sizes(&settings->sizes, list, operation, error);
    choose_type(&settings->data, &settings->sizes, benchmark);
    ok = ok && cb_plan_add(plan, &job_with_copy, benchmark, error);
    for (int i = first; ok && i < plan->table_count; i++)
        ok = check_table(&plan->tables[i], settings->method.run_time, error);
    free(settings);
    return ok;
}

/* Adds an entry for each of the operation's datatypes: at the size of `listed`, or at every size if that is
 * NULL. */
static bool add_entries(struct cb_schedule *schedule, const struct cb_plan *plan, int operation,
                        const struct cb_listed_job *listed, struct cb_error *error)
{
    for (int index = 0; index < plan->table_count; index++) {
        const struct cb_table *table = &plan->tables[index];
        if (table->benchmark != &cb_catalogue[operation])
            continue;
        for (int i = 0; i < (listed ? 1 : table->point_count); i++) {
            struct cb_point point = table->points[i];
            if (listed && !cb_is_sizeless(table->benchmark))
                point.bytes = listed->bytes;
            point.iterations = listed ? listed->iterations : 0;
            if (schedule->count == CB_MAX_JOBS)
                return cb_fail(error, "operations, sizes and types make more than %d jobs", CB_MAX_JOBS);
            schedule->entries[schedule->count++] = (struct cb_entry){table, point};
        }
    }
    return true;
}

bool cb_schedule_make(struct cb_schedule *schedule, struct cb_plan *plan, const struct cb_job *job,
                      struct cb_error *error)
{
    const struct cb_settings *settings = job->settings;
    bool from_file = cb_run_own(settings)->job_file[0] != '\0';
    if (from_file == (settings->chosen.count > 0))
        return cb_fail(error, "name operations, as in cb_run bcast allreduce, or give --jobs=FILE%s",
                       from_file ? ", but not both" : "");
    struct cb_job_list list = {0};
    bool ok = !from_file || read_jobs(&list, job, error);
    schedule->entries = cb_alloc(CB_MAX_JOBS, sizeof *schedule->entries);
    int count = list.count + settings->chosen.count;
    for (int i = 0; ok && i < count; i++)
        ok = plan_operation(plan, job, &list, from_file ? list.jobs[i].operation : settings->chosen.list[i],
                            error);
    /* Entries point to tables, and adding a table may move the others. So the entries come last. */
    for (int i = 0; ok && i < count; i++)
        ok = from_file ? add_entries(schedule, plan, list.jobs[i].operation, &list.jobs[i], error)
                       : add_entries(schedule, plan, settings->chosen.list[i], NULL, error);
    free(list.jobs);
    return ok && cb_plan_check(plan, job, error);
}
