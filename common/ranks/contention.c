#include "common/ranks/contention.h"

#include "common/base/alloc.h"
#include "common/base/cgroup.h"
#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/watchdog.h"
#include "common/ranks/preemption.h"

#include <sched.h>
#include <string.h>
#include <sys/stat.h>

/* A rank spins twice. The quick check is longer than a time slice of the scheduler, so a busy process is sure
 * to get the core. Only if it finds a loss does the long check follow, which outlasts a daemon's short
 * task. */
#define QUICK_CHECK_S 0.004
#define LONG_CHECK_S 0.1

/* A smaller loss is not reported. One busy process of equal priority takes 50%, and daemons a few per
 * cent. */
enum { MIN_LOST_PCT = 15 };

/* A quota may be set at several levels of the tree of control groups. The innermost ones are kept. */
enum { MAX_QUOTAS = 4 };

/* With `yields`, any process that waits for the core gets it at once. That finds contention quickly, but
 * overstates the loss. */
static int lost_pct_while_spinning(double seconds, bool yields)
{
    struct cb_preemption watch = {0};
    if (!cb_preemption_begin(&watch))
        return 0;
    int64_t lost_ns = 0;
    double began = MPI_Wtime(), spent = 0;
    while (spent < seconds) {
        if (yields)
            sched_yield();
        lost_ns += cb_preemption_lost_ns(&watch);
        spent = MPI_Wtime() - began;
        cb_watchdog_feed();
    }
    return (int)(100 * (double)lost_ns / CB_SECOND / spent);
}

static int lost_pct(void)
{
    int pct = lost_pct_while_spinning(QUICK_CHECK_S, true);
    if (pct >= MIN_LOST_PCT)
        pct = lost_pct_while_spinning(LONG_CHECK_S, false);
    return pct >= MIN_LOST_PCT ? pct : 0;
}

struct quotas {
    int count;
    struct quota {
        ino_t
            group; /* the inode of the group's folder, which unlike its path is the same in every container */
        double cores;
    } list[MAX_QUOTAS];
};

static void add_quota(const char *folder, void *context)
{
    struct quotas *quotas = context;
    char quota[64], v1_period[32];
    const char *period = v1_period;
    if (cb_host_read(quota, sizeof quota, "%s/cpu.max", folder))
        period = quota + strcspn(quota, " ");
    else if (!cb_host_read(quota, sizeof quota, "%s/cpu.cfs_quota_us", folder) ||
             !cb_host_read(v1_period, sizeof v1_period, "%s/cpu.cfs_period_us", folder))
        return;
    /* A group without a quota has "max" or -1, which gives no positive number. */
    double cores = strtod(quota, NULL) / strtod(period, NULL);
    struct stat status;
    if (cores > 0 && quotas->count < MAX_QUOTAS && stat(folder, &status) == 0)
        quotas->list[quotas->count++] = (struct quota){status.st_ino, cores};
}

/* Fills in own->quota if one of this rank's control groups allows fewer cores than it has ranks. */
static void find_quota(struct cb_contention *own, const struct cb_placement *placement)
{
    struct quotas quotas = {0};
    cb_cgroups_visit("cpu", add_quota, &quotas);
    int locals;
    struct quotas *all = cb_node_allgather(placement, &quotas, sizeof quotas, &locals);
    for (const struct quota *quota = quotas.list; quota < quotas.list + quotas.count; quota++) {
        int sharers = 0;
        for (int local = 0; local < locals; local++)
            for (int i = 0; i < all[local].count; i++)
                sharers += all[local].list[i].group == quota->group;
        if (quota->cores < sharers) {
            own->quota.count = 1;
            own->quota.sharers = sharers;
            own->quota.cores = quota->cores;
        }
    }
    free(all);
}

/* Adds up the counts, and keeps the worst rank of each kind. */
static void merge(const void *item, void *context)
{
    const struct cb_contention *theirs = item;
    struct cb_contention *all = context;
    int busy = all->busy.count + theirs->busy.count, quota = all->quota.count + theirs->quota.count;
    if (theirs->busy.lost_pct > all->busy.lost_pct)
        all->busy = theirs->busy;
    if (theirs->quota.count && (!all->quota.count || theirs->quota.cores * all->quota.sharers <
                                                         all->quota.cores * theirs->quota.sharers))
        all->quota = theirs->quota;
    all->busy.count = busy;
    all->quota.count = quota;
}

struct cb_contention cb_contention_find(const struct cb_placement *placement, const struct cb_channel *world)
{
    struct cb_contention own = {.busy.rank = world->rank, .quota.rank = world->rank}, all = {0};
    find_quota(&own, placement);
    /* Ranks that share a core, or a quota, would only detect each other. Those cases have warnings of their
     * own. */
    if (!placement->core_shared && !own.quota.count)
        own.busy.lost_pct = lost_pct();
    own.busy.count = own.busy.lost_pct > 0;
    cb_channel_gather(world, own.busy.count || own.quota.count ? &own : NULL, sizeof own, merge, &all);
    return all;
}
