/* Which rounds are set aside because a rank was off its core. Makes no MPI call. */
#ifndef CB_MEASURE_INTERRUPTIONS_H
#define CB_MEASURE_INTERRUPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* What the ranks found in and around one round. */
struct cb_round_evidence {
    int64_t slowest_ns;            /* the longest that a rank spent in the call */
    int64_t most_lost_ns, lost_ns; /* off the core: the worst rank's time, and the sum of all */
};

/* `usual_ns` is what the slowest rank takes in a round that nothing disturbs. */
bool cb_round_was_interrupted(struct cb_round_evidence evidence, int64_t usual_ns);

/* If most rounds were interrupted, the others are no fair sample: short ones escape more often. */
static inline bool cb_may_set_aside(int64_t interrupted, int64_t rounds)
{
    return 2 * interrupted <= rounds;
}

#endif
