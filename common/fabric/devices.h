/* The host's network devices, as sysfs shows them. The variable CB_SYSROOT names another root, for tests. */
#ifndef CB_FABRIC_DEVICES_H
#define CB_FABRIC_DEVICES_H

#include "common/fabric/path.h"

enum { CB_MAX_DEVICES = 64 };

/* A port of an RDMA device, or an IP interface. Counts are -1 where they cannot be read. */
struct cb_device {
    char name[40];          /* "mlx5_0:1", "eth0" */
    char driver[24];        /* empty if it has none */
    enum cb_path_kind kind; /* CB_PATH_IP for an interface */
    char state[16];         /* in the kernel's words; empty if unknown */
    bool active;
    double gbit_per_s; /* 0 if unknown */
    int64_t received_bytes;
    int64_t errors; /* the sum of its error, drop and retransmission counters */
};

struct cb_devices {
    int count;
    struct cb_device device[CB_MAX_DEVICES];
};

/* Some drivers cache their counters for 10 ms: wait this long for a fresh reading. */
enum { CB_COUNTER_CACHE_MS = 20 };

/* -1 if a reading is missing, or the counter was reset between the two. */
static inline int64_t cb_counter_growth(int64_t before, int64_t after)
{
    return before < 0 || after < before ? -1 : after - before;
}

/* Both list by name. */
void cb_devices_read_rdma(struct cb_devices *devices);
void cb_devices_read_interfaces(struct cb_devices *devices); /* all but loopback */

/* "" unless tests have set another. */
const char *cb_sysroot(void);

#endif
