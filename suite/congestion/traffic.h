/* The kinds of traffic: the tests that victims run, and the congestors. They are defined as in GPCNeT 1.3. */
#ifndef CB_CONGESTION_TRAFFIC_H
#define CB_CONGESTION_TRAFFIC_H

#include "suite/congestion/options.h"

enum cb_traffic_result {
    CB_WHOLE_TIME,     /* of an iteration */
    CB_HALF_TIME,      /* because a rank sends two messages */
    CB_RING_BANDWIDTH, /* a window of messages to each of two neighbours, over the time */
    CB_FAN_BANDWIDTH,  /* a window of messages to, or from, every other rank of the group */
};

struct cb_traffic_kind {
    const char *name;
    const char *gpcnet_name; /* of a test's row in GPCNeT's tables */
    const struct cb_operation *operation;
    enum cb_size_kind size;
    int window;
    enum cb_traffic_result result;
    bool natural_ring; /* the ring is in the order of the nodes, and not random */
};

enum { CB_MAX_TESTS = 8 };

struct cb_test_list {
    int count;
    const struct cb_traffic_kind *tests[CB_MAX_TESTS];
};

/* The tests that run with and without load, and those of network_test. */
extern const struct cb_test_list cb_victim_tests, cb_network_tests;

/* The index of the ring bandwidth in cb_victim_tests. */
enum { CB_BANDWIDTH_TEST = 1 };

extern const struct cb_traffic_kind cb_congestor_kinds[CB_CONGESTORS];

/* The bytes that count towards one rank's bandwidth in an iteration, or 0 if the result is a time. Of a
 * congestor, that is what the busiest rank of a group sends or receives. */
double cb_traffic_bytes(const struct cb_traffic_kind *kind, const struct cb_congestion_settings *own,
                        int group_size);

#endif
