#include "common/run/join.h"

#include "common/base/alloc.h"
#include "common/base/launcher.h"
#include "common/base/watchdog.h"
#include "common/cli/scan.h"
#include "common/fabric/hooks.h"
#include "common/fabric/interfaces.h"
#include "common/run/identity.h"

#include <math.h>
#include <string.h>

/* In the order of the setting `thread_level`. */
static const int thread_levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                    MPI_THREAD_MULTIPLE};

static int wanted_level(const struct cb_program *program, const struct cb_settings *settings)
{
    return !program->tool && program->benchmarks[0].operation->ranks.workers == CB_THREADS
               ? MPI_THREAD_MULTIPLE
               : thread_levels[settings->mpi.thread_level];
}

#if MPI_VERSION >= 4
static MPI_Session session = MPI_SESSION_NULL;

/* Returns the thread level that the library gives. */
static int start_session(int level, struct cb_job *job)
{
    static const char *const names[] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED",
                                        "MPI_THREAD_MULTIPLE", NULL};
    int index = 0;
    while (thread_levels[index] != level)
        index++;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", names[index]);
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Info_free(&info);
    MPI_Group group;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "cb", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &job->comm);
    MPI_Group_free(&group);

    char given[32] = "";
    int length = sizeof given, found;
    MPI_Session_get_info(session, &info);
    MPI_Info_get_string(info, "thread_level", &length, given, &found);
    MPI_Info_free(&info);
    return found && cb_scan_choice(given, names, &index) ? thread_levels[index] : level;
}
#endif

/* Returns the thread level that the library gives. */
static int start_mpi(int level, bool in_session, struct cb_job *job)
{
    const struct cb_timer timer = {.kind = CB_TIMER_MONOTONIC, .id = CLOCK_MONOTONIC};
    int64_t began_ns = cb_timer_ns(&timer);
    int given = level;
    job->comm = MPI_COMM_WORLD;
    if (in_session) {
#if MPI_VERSION >= 4
        given = start_session(level, job);
#endif
    } else if (level == MPI_THREAD_SINGLE) {
        MPI_Init(NULL, NULL);
    } else {
        MPI_Init_thread(NULL, NULL, level, &given);
    }
    job->init_ns = cb_timer_ns(&timer) - began_ns;
    return given;
}

/* Resizes this rank's array `own` to `bytes`, fills it with rank 0's array, and returns it. */
static void *share_array(const struct cb_channel *world, void *own, size_t bytes)
{
    if (bytes == 0)
        return own;
    own = cb_resize(own, 1, bytes);
    cb_channel_broadcast(world, own, bytes);
    return own;
}

/* Gives every rank the settings of rank 0. The broadcast overwrites the pointers in them with rank 0's, so
 * each rank keeps its own pointers, and the arrays are sent separately. */
static void share_settings(const struct cb_channel *world, const struct cb_program *program,
                           struct cb_settings *settings)
{
    struct cb_pair_list *blocks = &settings->layout.blocks, *edges = &settings->topology.edges;
    void *own_blocks = blocks->pairs, *own_edges = edges->pairs, *own = settings->own;
    void *own_delays = settings->arrival.delays_ns;
    cb_channel_broadcast(world, settings, sizeof *settings);
    settings->arrival.delays_ns =
        share_array(world, own_delays, (size_t)settings->arrival.rank_count * sizeof(int64_t));
    blocks->pairs = share_array(world, own_blocks, (size_t)blocks->count * sizeof *blocks->pairs);
    edges->pairs = share_array(world, own_edges, (size_t)edges->count * sizeof *edges->pairs);
    settings->own = share_array(world, own, program->tool ? program->tool->own_bytes : 0);
}

static void explain_time_outs(void)
{
    char advice[CB_MAX_TIME_OUT_ADVICE];
    cb_interfaces_advice(advice, sizeof advice);
    cb_watchdog_explain_time_outs(advice);
}

bool cb_join(const struct cb_program *program, struct cb_settings *settings, struct cb_job *job,
             struct cb_error *error)
{
    /* Starting a large job is slow, so MPI gets at least the default time-out, however short --timeout is. */
    double timeout_s = error->status == CB_OK ? settings->timeout_s : CB_DEFAULT_TIMEOUT_S;
    cb_watchdog_doing("starting MPI");
    if (cb_launcher_rank() <= 0)
        explain_time_outs();
    cb_watchdog_arm(program->name, timeout_s > 0 ? fmax(timeout_s, CB_DEFAULT_TIMEOUT_S) : 0,
                    cb_launcher_rank() <= 0);
    const struct cb_tool *tool = program->tool;
    if (tool && tool->before_mpi && error->status == CB_OK && cb_launcher_rank() <= 0)
        tool->before_mpi(settings);
    int level = start_mpi(wanted_level(program, settings), settings->mpi.session && MPI_VERSION >= 4, job);

    int rank, launched_ranks, ranks;
    MPI_Comm_rank(job->comm, &rank);
    MPI_Comm_size(job->comm, &launched_ranks);
    cb_watchdog_doing("exchanging the first messages");
    if (rank == 0)
        explain_time_outs();
    cb_watchdog_arm(program->name, timeout_s, rank == 0);
    struct cb_identities identities;
    cb_identities_begin(&identities, program, job->comm);
    if (tool && tool->connect)
        job->comm = tool->connect(settings, timeout_s, &identities);
    MPI_Comm_size(job->comm, &ranks);
    MPI_Comm comm;
    MPI_Comm_dup(job->comm, &comm);
    cb_channel_claim(comm);
    cb_channel_init(&job->world, comm, NULL, ranks, NULL);
    cb_channel_broadcast(&job->world, error, sizeof *error);

    /* Only ranks that run the same program can understand each other's settings. */
    struct cb_error mismatch = {0};
    cb_identities_finish(&identities, &mismatch);
    if (!cb_channel_agree(&job->world, &mismatch)) {
        *error = mismatch;
        return rank == 0;
    }
    share_settings(&job->world, program, settings);
    if (error->status == CB_OK)
        cb_watchdog_arm(program->name, settings->timeout_s, rank == 0);
    if (level < wanted_level(program, settings))
        cb_fail(error, "the MPI library does not give the thread level that this run needs. Use a build with "
                       "thread support, or a lower -thread_level");
    cb_channel_agree(&job->world, error);

    /* If each task has become a job of its own, all are rank 0. Then only the launcher's first task
     * prints. */
    return cb_launcher_check(launched_ranks, error) ? rank == 0 : cb_launcher_rank() <= 0;
}

void cb_leave(struct cb_job *job)
{
    /* MPICH over UCX's TCP closes each connection with a handshake in MPI_Finalize, and stops answering once
     * its own handshakes are done. A rank that is still in an earlier MPI call answers the others there, and
     * later hangs when nobody answers it. The barrier and the pause let all ranks leave their last call
     * first. */
    MPI_Barrier(job->world.comm);
    struct cb_hooked hooked = cb_hooks_seen();
    if (!cb_is_open_mpi() && strstr(hooked.ucx_transports, "tcp/"))
        cb_sleep(100 * CB_MS);
    MPI_Comm_free(&job->world.comm);
#if MPI_VERSION >= 4
    if (session != MPI_SESSION_NULL) {
        MPI_Comm_free(&job->comm);
        MPI_Session_finalize(&session);
        return;
    }
#endif
    MPI_Finalize();
}
