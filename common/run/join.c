#include "common/run/join.h"

#include "common/base/alloc.h"
#include "common/base/launcher.h"
#include "common/base/watchdog.h"
#include "common/transport/hooks.h"

#include <math.h>
#include <string.h>

static const int thread_levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                    MPI_THREAD_MULTIPLE};

static int wanted_level(const struct cb_program *program, const struct cb_settings *settings)
{
    return !program->tool && cb_has(&program->benchmarks[0], CB_THREADED)
               ? MPI_THREAD_MULTIPLE
               : thread_levels[settings->thread_level];
}

#if MPI_VERSION >= 4
static MPI_Session session = MPI_SESSION_NULL;

static void start_session(int level, struct cb_job *job)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level",
                 level == MPI_THREAD_MULTIPLE ? "MPI_THREAD_MULTIPLE" : "MPI_THREAD_SINGLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Info_free(&info);
    MPI_Group group;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "cb", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &job->comm);
    MPI_Group_free(&group);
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
        start_session(level, job);
#endif
    } else if (level == MPI_THREAD_SINGLE) {
        MPI_Init(NULL, NULL);
    } else {
        MPI_Init_thread(NULL, NULL, level, &given);
    }
    job->init_ns = cb_timer_ns(&timer) - began_ns;
    return given;
}

static void share_pairs(const struct cb_link *world, int32_t (**pairs)[2], int count)
{
    if (count == 0)
        return;
    *pairs = cb_resize(*pairs, count, sizeof **pairs);
    cb_link_share(world, *pairs, (size_t)count * sizeof **pairs);
}

static void share_settings(const struct cb_link *world, struct cb_settings *settings)
{
    cb_link_share(world, settings, offsetof(struct cb_settings, listed));
    share_pairs(world, &settings->listed, settings->listed_count);
    share_pairs(world, &settings->edges, settings->edge_count);
}

bool cb_join(const struct cb_program *program, struct cb_settings *settings, struct cb_job *job,
             struct cb_error *error)
{
    /* A short --timeout is meant for the measurement; starting a large job takes longer. */
    double timeout_s = error->status == CB_OK ? settings->timeout_s : CB_DEFAULT_TIMEOUT_S;
    cb_watchdog_doing("starting MPI");
    cb_watchdog_arm(program->name, timeout_s > 0 ? fmax(timeout_s, CB_DEFAULT_TIMEOUT_S) : 0,
                    cb_launcher_rank() <= 0);
    int level = start_mpi(wanted_level(program, settings), settings->session && MPI_VERSION >= 4, job);

    int rank, ranks;
    MPI_Comm_rank(job->comm, &rank);
    MPI_Comm_size(job->comm, &ranks);
    cb_watchdog_doing("exchanging the first messages");
    cb_watchdog_arm(program->name, timeout_s, rank == 0);
    if (program->tool && program->tool->greet)
        program->tool->greet(settings, timeout_s);
    MPI_Comm comm;
    MPI_Comm_dup(job->comm, &comm);
    cb_link_claim(comm);
    cb_link_init(&job->world, comm, NULL, ranks, NULL);
    cb_link_share(&job->world, error, sizeof *error);
    share_settings(&job->world, settings);
    if (error->status == CB_OK)
        cb_watchdog_arm(program->name, settings->timeout_s, rank == 0);
    if (level < wanted_level(program, settings))
        cb_fail(error, "the MPI library does not give the thread level that this run needs");
    cb_link_agree(&job->world, error);

    /* In many jobs of one, each is rank 0: let the launcher's first task speak for them. */
    return cb_launcher_check(ranks, error) ? rank == 0 : cb_launcher_rank() <= 0;
}

void cb_leave(struct cb_job *job)
{
    /* MPICH over UCX's TCP closes connections with a handshake, and stops answering once its own are done. So
     * a rank hangs if it answers others, from an MPI call, before it has sent its own: let all leave the last
     * call first. */
    MPI_Barrier(job->world.comm);
    struct cb_hooked hooked = cb_hooks_seen();
    if (!cb_is_open_mpi() && strstr(hooked.lanes, "tcp/"))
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
