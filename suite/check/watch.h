/* The ports that a rank's tests go through, and what their error counters do meanwhile. */
#ifndef CB_CHECK_WATCH_H
#define CB_CHECK_WATCH_H

#include "common/fabric/port_counters.h"
#include "common/fabric/rails.h"

/* The error counters that have grown most. */
enum { CB_MAX_GROWTHS = 6 };
struct cb_growths {
    int count;
    struct cb_growth {
        char port[72], counter[CB_MAX_COUNTER_NAME];
        int64_t amount;
    } list[CB_MAX_GROWTHS];
};

void cb_growths_add(struct cb_growths *growths, const struct cb_growth *growth);

/* Starts zeroed. */
struct cb_watch {
    enum cb_path_kind path; /* of the last probe */
    int count;
    struct cb_watched {
        struct cb_device device;
        struct cb_received received;
        struct cb_port_errors errors;
    } * ports;
    double gbit_per_s; /* of the ports together; 0 if unknown. Over IP it is known after a test */
};

/* Watches the ports that carried a probe, from now on. If the path is unknown, the errors of any RDMA port
 * may be its own. Over IP it is the interface that receives most. */
void cb_watch_choose(struct cb_watch *watch, const struct cb_rails *rails);

/* All active RDMA ports, or else the interfaces. */
void cb_watch_choose_all(struct cb_watch *watch);

void cb_watch_begin(struct cb_watch *watch);

/* Returns the growth of the error counters since the beginning, or -1, and adds it to `growths`. */
int64_t cb_watch_end(struct cb_watch *watch, struct cb_growths *growths);

#endif
