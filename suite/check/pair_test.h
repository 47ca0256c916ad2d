/* One test of a pair of nodes, as either of its two ranks sees it. */
#ifndef CB_CHECK_PAIR_TEST_H
#define CB_CHECK_PAIR_TEST_H

#include "suite/check/matrix.h"
#include "suite/check/traffic.h"

enum { CB_MAX_WHY = 560 };

struct cb_end {
    struct cb_path path;
    enum cb_status expectation;
    double latency_us, mb_per_s, gbit_per_s;
    int64_t wrong_bytes, errors;
    char why[CB_MAX_WHY]; /* what was expected of the path, what was seen, and the remedy */
};

/* A retest has no need to probe: `known` is the path of the first test, or NULL. */
void cb_pair_test(struct cb_traffic *traffic, const struct cb_settings *settings, bool leads,
                  const struct cb_path *known, struct cb_end *end);

/* The leader's end comes first. */
struct cb_outcome cb_pair_outcome(const struct cb_end ends[2]);

/* Whether the first says more against a path than the second. */
bool cb_end_is_worse(const struct cb_end *one, const struct cb_end *other);

#endif
