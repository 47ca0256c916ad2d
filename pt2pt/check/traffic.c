#include "pt2pt/check/traffic.h"

#include "common/base/alloc.h"

#include <string.h>

enum { TAG = 1, PING_BYTES = 8, PINGS = CB_SIMULATED ? 3 : 15, BATCHES = CB_SIMULATED ? 1 : 32 };

/* The simulator does not corrupt, so a little checking is enough to exercise the code. */
enum { CHECKED_BYTES = CB_SIMULATED ? 64 : CB_CHECK_MESSAGE_BYTES };

#define TRIAL_NS (20 * CB_MS)

void cb_traffic_open(struct cb_traffic *traffic, const struct cb_job *job)
{
    *traffic = (struct cb_traffic){.job = job};
    MPI_Comm_dup(MPI_COMM_WORLD, &traffic->comm);
}

void cb_traffic_close(struct cb_traffic *traffic)
{
    MPI_Comm_free(&traffic->comm);
    free(traffic->send);
    free(traffic->expected);
    free(traffic->slots);
}

static void fill(unsigned char *message, uint64_t seed, int sender)
{
    uint64_t state = cb_mix(cb_mix(seed) + (uint64_t)sender);
    for (size_t at = 0; at < CHECKED_BYTES; at += sizeof state) {
        uint64_t word = cb_mix(state++);
        memcpy(message + at, &word, sizeof word);
    }
}

void cb_traffic_meet(struct cb_traffic *traffic, int peer, uint64_t seed)
{
    if (!traffic->send) {
        traffic->send = cb_alloc(1, CB_CHECK_MESSAGE_BYTES);
        traffic->expected = cb_alloc(1, CB_CHECK_MESSAGE_BYTES);
        traffic->slots = cb_alloc(CB_CHECK_WINDOW, CB_CHECK_MESSAGE_BYTES);
    }
    traffic->peer = peer;
    traffic->wrong_bytes = 0;
    fill(traffic->send, seed, traffic->job->world.rank);
    fill(traffic->expected, seed, peer);
}

static unsigned char *slot(const struct cb_traffic *traffic, int64_t index)
{
    return traffic->slots + index * CB_CHECK_MESSAGE_BYTES;
}

static void compare(struct cb_traffic *traffic, const unsigned char *received, int bytes)
{
    if (memcmp(received, traffic->expected, (size_t)bytes) != 0)
        for (int i = 0; i < bytes; i++)
            traffic->wrong_bytes += received[i] != traffic->expected[i];
}

void cb_traffic_bounce(const struct cb_traffic *traffic, bool leads, int bytes)
{
    if (leads)
        MPI_Send(traffic->send, bytes, MPI_BYTE, traffic->peer, TAG, traffic->comm);
    MPI_Recv(traffic->slots, bytes, MPI_BYTE, traffic->peer, TAG, traffic->comm, MPI_STATUS_IGNORE);
    if (!leads)
        MPI_Send(traffic->send, bytes, MPI_BYTE, traffic->peer, TAG, traffic->comm);
}

void cb_traffic_stream(const struct cb_traffic *traffic, bool leads, int64_t messages, int window)
{
    MPI_Request requests[CB_CHECK_WINDOW];
    for (; messages > 0; messages -= window) {
        int count = (int)cb_min(messages, window);
        for (int i = 0; i < count; i++) {
            if (leads)
                MPI_Isend(traffic->send, CB_CHECK_MESSAGE_BYTES, MPI_BYTE, traffic->peer, TAG, traffic->comm,
                          &requests[i]);
            else
                MPI_Irecv(slot(traffic, i), CB_CHECK_MESSAGE_BYTES, MPI_BYTE, traffic->peer, TAG,
                          traffic->comm, &requests[i]);
        }
        MPI_Status statuses[CB_CHECK_WINDOW];
        MPI_Waitall(count, requests, statuses);
    }
    /* A completed send may still lie in a buffer. */
    if (leads)
        MPI_Recv(NULL, 0, MPI_BYTE, traffic->peer, TAG, traffic->comm, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_BYTE, traffic->peer, TAG, traffic->comm);
}

void cb_traffic_verify(struct cb_traffic *traffic, bool leads)
{
    /* Inline, eager and in fragments. The streams check the largest messages. */
    static const int sizes[] = {29, 1021, 8191, 131071};
    for (int i = 0; i < CB_LENGTH(sizes) && sizes[i] <= CHECKED_BYTES; i++) {
        memset(traffic->slots, 0, (size_t)sizes[i]);
        cb_traffic_bounce(traffic, leads, sizes[i]);
        compare(traffic, traffic->slots, sizes[i]);
    }
}

/* Gives the leader's number to its peer. */
static int64_t agree(const struct cb_traffic *traffic, bool leads, int64_t number)
{
    if (leads)
        cb_link_send(&traffic->job->world, traffic->peer, &number, sizeof number);
    else
        cb_link_recv(&traffic->job->world, traffic->peer, &number, sizeof number);
    return number;
}

/* The least median of several batches: a disturbance spoils some, but a slow link slows them all. */
double cb_traffic_latency_us(const struct cb_traffic *traffic, bool leads)
{
    const struct cb_timer *timer = &traffic->job->timer;
    int64_t least_ns = INT64_MAX, end_ns = cb_timer_ns(timer) + TRIAL_NS;
    int batches = 0;
    do {
        int64_t ns[PINGS];
        for (int i = 0; i < PINGS; i++) {
            int64_t start_ns = cb_timer_ns(timer);
            cb_traffic_bounce(traffic, leads, PING_BYTES);
            ns[i] = cb_timer_ns(timer) - start_ns;
        }
        cb_sort(ns, PINGS);
        least_ns = cb_min(least_ns, ns[PINGS / 2]);
    } while (++batches < BATCHES && agree(traffic, leads, cb_timer_ns(timer) < end_ns));
    return (double)cb_max(least_ns, 1) / 2 / CB_US;
}

struct cb_pace cb_traffic_pace(void)
{
    return CB_SIMULATED ? cb_pace_begin(CB_CHECK_WINDOW, 1, 0) : cb_pace_begin(1, 3, TRIAL_NS);
}

double cb_traffic_mb_per_s(struct cb_traffic *traffic, bool leads)
{
    struct cb_pace pace = cb_traffic_pace();
    for (int64_t messages; (messages = agree(traffic, leads, pace.messages)) > 0;) {
        /* The receiver says when it has checked the last trial, which must not count towards this one. */
        agree(traffic, !leads, 0);
        int64_t start_ns = cb_timer_ns(&traffic->job->timer);
        cb_traffic_stream(traffic, leads, messages, CB_CHECK_WINDOW);
        if (leads)
            cb_pace_note(&pace, cb_timer_ns(&traffic->job->timer) - start_ns);
        for (int i = 0; !leads && i < cb_min(messages, CB_CHECK_WINDOW); i++)
            compare(traffic, slot(traffic, i), CHECKED_BYTES);
    }
    return cb_pace_mb_per_s(&pace, CB_CHECK_MESSAGE_BYTES);
}
