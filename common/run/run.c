#include "common/run/run.h"

#include "common/base/alloc.h"
#include "common/base/host.h"
#include "common/base/launcher.h"
#include "common/base/watchdog.h"
#include "common/benchmark.h"
#include "common/cli/cli.h"
#include "common/plan/choose.h"
#include "common/ranks/preemption.h"
#include "common/report/describe.h"
#include "common/run/driver.h"
#include "common/run/join.h"
#include "common/run/place.h"

#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

/* Whether the user asks only for text, such as --help, and not for a measurement. */
static bool wants_only_text(const struct cb_settings *settings)
{
    return settings->help || settings->version || settings->list;
}

static void print_requested_text(const struct cb_program *program, const struct cb_settings *settings,
                                 struct cb_error *error)
{
    if (settings->help)
        cb_cli_help(stdout, program);
    else if (settings->list)
        cb_cli_list(stdout, program);
    else if (program->tool && !program->tool->title)
        printf("%s %s\n", program->name, PACKAGE_VERSION);
    else if (cb_dialect_of(program) == CB_IMB)
        cb_imb_title(stdout, settings);
    else
        cb_osu_title(stdout, program, settings);
    cb_report_flush(error);
}

static void run_job(const struct cb_program *program, char **argv, struct cb_settings *settings,
                    struct cb_job *job, struct cb_error *error)
{
    cb_watchdog_doing("finding where the ranks run");
    cb_placement_find(&job->placement, &job->world, job->settings->output.json[0] || program->tool);
    cb_channel_init(&job->world, job->world.comm, NULL, job->placement.ranks, job->placement.node_of);
    if (job->placement.nodes == 1)
        cb_watchdog_explain_time_outs("");

    struct cb_launch launch = {
        .program = program, .argv = argv, .settings = job->settings, .placement = &job->placement};
    launch.conditions = cb_conditions_find(&job->placement, &job->world);
    bool timed = cb_place_buffers(program, settings, job, error) &&
                 cb_timer_open(&job->timer, cb_method_timer(&job->settings->method), &job->world, error);
    if (timed && program->tool) {
        if (job->world.rank == 0)
            cb_launch_describe(&launch);
        program->tool->run(&launch, job, error);
    } else if (timed) {
        struct cb_driver *driver = cb_driver_new(&launch, job);
        if (cb_plan_make(&driver->plan, program, job, error) && cb_driver_open(driver, true, error))
            cb_driver_tables(driver, error);
        cb_driver_close(driver, error);
    }
    cb_placement_free(&job->placement);
}

static void print_error(const struct cb_program *program, const struct cb_error *error)
{
    if (error->status != CB_OK)
        fprintf(stderr, "%s: %s\n", program->name, error->text);
}

static void run_under_mpi(const struct cb_program *program, char **argv, struct cb_settings *settings,
                          struct cb_error *error)
{
    struct cb_job job = {.settings = settings};
    cb_preemption_prepare();
    if (error->status == CB_OK && !wants_only_text(settings))
        cb_place_prepare(program, settings);
    bool prints = cb_join(program, settings, &job, error);
    if (error->status == CB_OK && !wants_only_text(settings) && program->tool && program->tool->complete)
        program->tool->complete(settings, error);
    cb_watchdog_announce_signals(error->status == CB_OK);
    if (error->status == CB_OK && !wants_only_text(settings))
        run_job(program, argv, settings, &job, error);
    else if (error->status == CB_OK && prints)
        print_requested_text(program, settings, error);
    cb_watchdog_announce_signals(false);

    cb_watchdog_doing("ending MPI");
    cb_channel_agree(&job.world, error);
    /* Print before MPI_Finalize. After it, the launcher may end this rank as soon as another has left. */
    if (prints)
        print_error(program, error);
    cb_leave(&job);
}

static void guard_output(void)
{
    /* A closed pipe or a limit on file size should give an error message, as a full disk does, and not a
     * signal. */
    cb_host_handle_signal(SIGPIPE, SIG_IGN, 0);
    cb_host_handle_signal(SIGXFSZ, SIG_IGN, 0);
    /* If a standard descriptor is closed, the next file or socket to be opened would take its number, and get
     * the table written into it. Take the number with a file that refuses writes. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

int cb_run(const struct cb_program *program, char **argv)
{
    /* A locale for this thread alone, so that a library's setlocale() changes no number that cb reads or
     * prints. */
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    guard_output();

    /* Every rank parses the options, to know the time-out before its first message. Afterwards, rank 0's
     * settings replace those of the other ranks. */
    struct cb_error error = {0};
    struct cb_settings *settings = cb_alloc(1, sizeof *settings);
    bool parsed = cb_cli_parse(program, argv, environ, settings, &error);

    if (!cb_launcher_is_present() && (!parsed || wants_only_text(settings))) {
        /* Help and usage errors do not need MPI, which may be unable to start on a login node. */
        if (parsed)
            print_requested_text(program, settings, &error);
        print_error(program, &error);
    } else if (parsed && !wants_only_text(settings) && program->tool && program->tool->instead_of_mpi &&
               program->tool->instead_of_mpi(settings, &error)) {
        print_error(program, &error);
    } else {
        run_under_mpi(program, argv, settings, &error);
    }
    cb_settings_free(settings);
    free(settings);
    return (int)error.status;
}
