/* Measures a contest in blocks. In each block every entrant has one turn, in a new random order, with the
 * same root and the same buffers. So whatever drifts during the launch meets all entrants alike. */
#ifndef CB_GUIDELINES_RACE_H
#define CB_GUIDELINES_RACE_H

#include "collective/guidelines/contest.h"
#include "common/run/tables.h"

/* What the contests of a launch share. */
struct cb_race {
    struct cb_team *team;
    int blocks;
    uint64_t seed;               /* of the next order; the same on all ranks */
    bool start_abandoned;        /* the ranks could not keep to the clock start */
    struct cb_progress progress; /* in blocks */
};

/* Called by all ranks; they have the same error. */
bool cb_race_run(struct cb_race *race, struct cb_contest *contest, struct cb_error *error);

#endif
