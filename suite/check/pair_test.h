/* One test of a pair of nodes, as either of its two ranks sees it. */
#ifndef CB_CHECK_PAIR_TEST_H
#define CB_CHECK_PAIR_TEST_H

#include "common/fabric/concerns.h"
#include "common/fabric/gpu_path.h"
#include "suite/check/matrix.h"
#include "suite/check/traffic.h"
#include "suite/check/watch.h"

enum { CB_MAX_WHY = 700, CB_CHECK_CONCERNS = CB_CONCERNS + 1 }; /* the last is staging */

/* What the probe found. */
struct cb_end_path {
    struct cb_path path;
    enum cb_gpu_path gpu_path;
    enum cb_status expectation;
    char why[CB_MAX_WHY]; /* what was expected of the path, what was seen, and the remedy */
    char ports[CB_MAX_HOST], concerns[CB_CHECK_CONCERNS][CB_MAX_CONCERN];
    uint64_t rails; /* a bit for each of the node's active ports that carries, or may carry, a fair share */
    bool certain;
    uint8_t node_wide[CB_MAX_EXPECTATIONS]; /* how it meets those that any rank of its node may meet */
};

struct cb_end {
    bool probed;
    bool takes_path_of_mpi; /* of a test on a raw layer */
    double latency_us, mb_per_s, gbit_per_s;
    double back_mb_per_s; /* of a group that streams each way */
    int64_t bytes, wrong_bytes, errors;
    int lost_pct;
    struct cb_growths growths;
    struct cb_end_path found; /* last, since it travels only if probed */
};

static inline bool cb_is_node_wide(const struct cb_expectation *expectation)
{
    return expectation->kind == CB_EXPECT_RAILS || expectation->kind == CB_EXPECT_DEVICE;
}

struct cb_pair_task {
    bool leads;
    bool probes;   /* find the path, and have the watch follow it */
    bool measures; /* speeds, wrong bytes and errors */
};

void cb_pair_test(struct cb_traffic *traffic, const struct cb_settings *settings, struct cb_pair_task task,
                  struct cb_watch *watch, struct cb_end *end);

/* The leader's end comes first. */
struct cb_outcome cb_pair_outcome(const struct cb_end ends[2]);

/* More says more against a path. */
int cb_path_severity(const struct cb_end_path *found);

#endif
