#include "common/report/describe.h"

#include "common/base/launcher.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/plan/choose.h"
#include "common/report/gpu.h"
#include "common/report/layers.h"
#include "common/report/transport.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* "Open MPI v4.1.4, package: ..." becomes "Open_MPI-4.1.4", and "MPICH Version: 4.0.2" "MPICH-4.0.2". */
static void shorten_library(const char *version, char *name, size_t capacity)
{
    name[0] = '\0';
    while (*version && *version != '\n') {
        version += strspn(version, " \t:,");
        char word[32];
        size_t length = strcspn(version, " \t:,\n");
        snprintf(word, sizeof word, "%.*s", (int)length, version);
        version += length;
        const char *number = word + (word[0] == 'v');
        if (isdigit((unsigned char)*number)) {
            cb_text_append(name, capacity, "-%s", number);
            break;
        }
        if (word[0] && !cb_text_lists("Version version VERSION Library", word))
            cb_text_append(name, capacity, "%s%s", name[0] ? "_" : "", word);
    }
    if (!name[0])
        snprintf(name, capacity, "unknown");
}

static void describe_library(struct cb_launch *launch)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length;
    MPI_Get_library_version(version, &length);
    snprintf(launch->mpi_version, sizeof launch->mpi_version, "%.500s", cb_text_trim(version));
    shorten_library(launch->mpi_version, launch->mpi, sizeof launch->mpi);
}

/* Finds the one method to state for all tables. Their methods differ only where a part does not apply: a
 * single pair has no common start, and an allreduce has no root. So each part is taken from the first table
 * that has it. */
static void describe_method(struct cb_launch *launch)
{
    const struct cb_settings *settings = launch->settings;
    struct cb_method method = launch->tables[0].method;
    for (int i = 1; i < launch->table_count; i++) {
        if (method.start == CB_START_NONE)
            method.start = launch->tables[i].method.start;
        if (method.rooting == CB_NO_ROOT)
            method.rooting = launch->tables[i].method.rooting;
    }
    launch->method.start = method.start;
    launch->method.root = method.rooting == CB_NO_ROOT    ? CB_ROOT_DEFAULT
                          : method.rooting == CB_ONE_ROOT ? CB_ROOT_FIXED
                                                          : CB_ROOT_ROTATE;
    launch->method.touch = method.touch;
    launch->method.keep_all = method.keeps_all;
    launch->method.timer = cb_method_timer(&settings->method);
    launch->method.validation_repeats = method.validation_repeats;
    launch->policy.kind = method.policy;

    const struct cb_table *table = &launch->tables[0];
    struct cb_call call = cb_table_call(table, (struct cb_point){.window = 1}, 0);
    launch->call.senders = call.options.senders;
    if (cb_is_one_sided(table->benchmark) && table->benchmark->family->dialect == CB_OSU) {
        launch->call.win_kind = call.options.win_kind;
        launch->call.epoch = call.options.epoch;
    }
}

static void warn_of_contention(struct cb_launch *launch)
{
    const struct cb_contention *contention = &launch->contention;
    if (contention->busy.count)
        cb_warn(&launch->warnings,
                "CPU contention: other work took %d%% of the time of rank (%d) on (%s), so times may be too "
                "long. Stop that work, or bind the ranks to idle cores. Ranks affected: %d",
                contention->busy.lost_pct, contention->busy.rank,
                cb_host_of(launch->placement, contention->busy.rank), contention->busy.count);
    if (contention->quota.count)
        cb_warn(&launch->warnings,
                "a CPU quota throttles rank (%d) on (%s): its control group has (%.3g) cores for (%d) ranks, "
                "so times may include pauses. Raise the quota, or run fewer ranks. Ranks affected: %d",
                contention->quota.rank, cb_host_of(launch->placement, contention->quota.rank),
                contention->quota.cores, contention->quota.sharers, contention->quota.count);
}

static void add_warnings(struct cb_launch *launch)
{
    const struct cb_placement *placement = launch->placement;
    const struct cb_locality *pairs = &launch->pairs;
    struct cb_warnings *warnings = &launch->warnings;
    if (placement->nodes > 1 && pairs->within > 0 && launch->settings->ranks.pairs != CB_PAIRS_INTRA_NODE)
        cb_warn(warnings,
                "NOT THE NETWORK: the pair of ranks (%d,%d) shares a node (%s), so it most likely "
                "measures shared memory. "
                "Add --pairs=inter-node to cross nodes",
                pairs->within_example[0], pairs->within_example[1],
                cb_host_of(placement, pairs->within_example[0]));
    if (placement->nodes == 1 && cb_launcher_nodes() > 1 && launch->table_count > 0)
        cb_warn(warnings,
                "NOT THE NETWORK: the job has several nodes, but all ranks share a node (%s), so they "
                "most likely measure "
                "shared memory. Start one task per node to cross nodes",
                placement->hosts[0]);
    if (placement->core_shared)
        cb_warn(warnings,
                "ranks share a core: (%d,%d) on (%s), for example, so times may include waiting for the CPU. "
                "Bind each rank to a core of its own",
                placement->core_sharers[0], placement->core_sharers[1],
                cb_host_of(placement, placement->core_sharers[0]));
    warn_of_contention(launch);
}

/* The run ID mixes time, process and host, so that jobs which append to one file get different IDs. */
static void set_date_and_run_id(struct cb_launch *launch)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    launch->date = now.tv_sec;
    struct tm utc;
    strftime(launch->utc_date, sizeof launch->utc_date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&launch->date, &utc));
    uint64_t id = cb_mix((uint64_t)now.tv_sec * CB_SECOND + (uint64_t)now.tv_nsec) ^ (uint64_t)getpid();
    for (const char *c = launch->placement->hosts[0]; *c; c++)
        id = cb_mix(id + (unsigned char)*c);
    snprintf(launch->run_id, sizeof launch->run_id, "%016" PRIx64, id);
}

void cb_launch_describe(struct cb_launch *launch)
{
    launch->warnings.count = launch->fact_count = 0;
    set_date_and_run_id(launch);

    if (launch->pairs.within || launch->pairs.across)
        launch->pair_kind = !launch->pairs.within  ? "inter-node"
                            : launch->pairs.across ? "mixed"
                                                   : "intra-node";
    describe_library(launch);
    launch->method = launch->settings->method;
    launch->policy = launch->settings->policy;
    launch->call = launch->settings->call;
    if (cb_has_one_method(launch->program) && launch->table_count > 0)
        describe_method(launch);
    add_warnings(launch);
    cb_transport_describe(launch);
    cb_layers_describe(launch);
    cb_gpu_describe(launch);
}
