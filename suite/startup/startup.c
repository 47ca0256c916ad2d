/* cb_init and cb_hello, which replace osu_init and osu_hello. They start MPI and measure nothing else. */
#include "common/measure/team.h"
#include "common/report/report.h"

#include <inttypes.h>

static void print_header(const struct cb_launch *launch)
{
    cb_osu_title(stdout, launch->program, launch->settings);
    cb_launch_print(stdout, launch);
}

static void run_init(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    /* Two maxima and a sum. The maximum of the negated times gives the minimum. */
    int64_t ns[] = {-job->init_ns, job->init_ns, job->init_ns};
    cb_channel_reduce(&job->world, ns, 2, 1);
    if (job->world.rank != 0)
        return;
    print_header(launch);
    printf("nprocs: %d, min: %" PRId64 " ms, max: %" PRId64 " ms, avg: %" PRId64 " ms\n",
           job->placement.ranks, -ns[0] / CB_MS, ns[1] / CB_MS, ns[2] / job->placement.ranks / CB_MS);
    cb_report_flush(error);
}

static void run_hello(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error)
{
    if (job->world.rank != 0)
        return;
    print_header(launch);
    printf("This is a test with %d processes\n", job->placement.ranks);
    cb_report_flush(error);
}

static const struct cb_tool init_tool = {
    .title = "Init", .options = "session like timeout", .ignores_others = true, .run = run_init};
static const struct cb_tool hello_tool = {
    .title = "Hello World", .options = "like timeout", .ignores_others = true, .run = run_hello};

const struct cb_program cb_program_init = {"cb_init", "The time that MPI takes to start.",
                                           .tool = &init_tool};
const struct cb_program cb_program_hello = {"cb_hello", "Starts MPI and counts the ranks.",
                                            .tool = &hello_tool};
