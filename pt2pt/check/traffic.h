/* The timed and the checked messages between two ranks. Both call each function, and one of them `leads`. */
#ifndef CB_CHECK_TRAFFIC_H
#define CB_CHECK_TRAFFIC_H

#include "common/base/simulator.h"
#include "common/measure/team.h"
#include "pt2pt/check/pace.h"

/* The simulator has no noise to outlast, and one process copies the bytes of all ranks. */
enum {
    CB_CHECK_MESSAGE_BYTES = CB_SIMULATED ? 512 << 10 : 1 << 20,
    CB_CHECK_WINDOW = CB_SIMULATED ? 2 : 16,
};

struct cb_traffic {
    const struct cb_job *job;
    MPI_Comm comm; /* not the harness's */
    int peer;
    unsigned char *send, *expected, *slots; /* a message, a message, and a window of them */
    int64_t wrong_bytes;                    /* received from this peer */
};

/* Called by all ranks. Buffers are allocated once a rank meets a peer. */
void cb_traffic_open(struct cb_traffic *traffic, const struct cb_job *job);
void cb_traffic_close(struct cb_traffic *traffic);

/* Makes the data of both ranks. Give each meeting its own seed, so that old data cannot pass for new. */
void cb_traffic_meet(struct cb_traffic *traffic, int peer, uint64_t seed);

/* Compares messages of every protocol's size, both ways. */
void cb_traffic_verify(struct cb_traffic *traffic, bool leads);

/* How long the trials of a bandwidth are, and how many. */
struct cb_pace cb_traffic_pace(void);

/* These give their figure to the leader. */
double cb_traffic_latency_us(const struct cb_traffic *traffic, bool leads);
double cb_traffic_mb_per_s(struct cb_traffic *traffic, bool leads);

/* The bare patterns. The leader returns once its peer has everything. */
void cb_traffic_bounce(const struct cb_traffic *traffic, bool leads, int bytes);
void cb_traffic_stream(const struct cb_traffic *traffic, bool leads, int64_t messages, int window);

#endif
