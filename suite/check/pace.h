/* Sizes the trials of a bandwidth, so that a link of any speed takes about as long. Makes no MPI call. */
#ifndef CB_CHECK_PACE_H
#define CB_CHECK_PACE_H

#include <stdint.h>

struct cb_pace {
    int64_t messages; /* in the next trial; 0 once there have been enough */
    int trials_left;
    int64_t trial_ns;
    double messages_per_ns; /* the best so far */
};

/* The first trial is one message. Trials grow until they take about `trial_ns`, and three of that length
 * count. */
struct cb_pace cb_pace_begin(int64_t trial_ns);

/* Takes the time of the trial. */
void cb_pace_note(struct cb_pace *pace, int64_t ns);

static inline double cb_pace_mb_per_s(const struct cb_pace *pace, int64_t message_bytes)
{
    return pace->messages_per_ns * (double)message_bytes * 1e3;
}

#endif
