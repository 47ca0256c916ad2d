/* One pairing of the load: all ranks of two nodes stream to each other, both ways at once. */
#ifndef CB_CHECK_LOAD_H
#define CB_CHECK_LOAD_H

#include "suite/check/by_node.h"
#include "suite/check/traffic.h"

enum { CB_LOAD_LATENCIES = 192 };

/* A node's part in a pairing. */
struct cb_load_report {
    double mb_per_s; /* each way, over all its ranks */
    int lost_pct;    /* the most CPU time that one of its ranks, or their partners, lost */
    int64_t wrong_bytes;
    int latency_count; /* 0 on the higher node */
    float latencies_us[CB_LOAD_LATENCIES];
};

/* Called by all ranks of both nodes. A node's first rank gets the report. */
void cb_load_run(struct cb_traffic *traffic, const struct cb_by_node *by_node, int partner_node,
                 double seconds, struct cb_load_report *report);

#endif
