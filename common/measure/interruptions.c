#include "common/measure/interruptions.h"

enum { NEGLIGIBLE_PARTS = 10, ORDINARY_FACTOR = 4 };

bool cb_round_was_interrupted(struct cb_round_evidence evidence, int64_t usual_ns)
{
    /* The longer the fabric stalls, the surer it is that some daemon runs meanwhile. That must not hide the
     * stall: the lost time has to matter, and has to explain the round. */
    bool matters =
        evidence.most_lost_ns > 0 && NEGLIGIBLE_PARTS * evidence.most_lost_ns >= evidence.slowest_ns;
    int64_t unexplained_ns = evidence.slowest_ns - evidence.lost_ns;
    return matters && unexplained_ns <= ORDINARY_FACTOR * usual_ns + evidence.lost_ns / 2;
}
