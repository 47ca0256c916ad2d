/* Rank 0 orders every test and collects its result, while the other ranks sleep between orders.
 *
 * So only rank 0 holds more than one pair's figures, and it always knows whom it is waiting for: that is what
 * the watchdog prints. */
#ifndef CB_CHECK_CREW_H
#define CB_CHECK_CREW_H

#include "pt2pt/check/inventory.h"
#include "pt2pt/check/ladder.h"
#include "pt2pt/check/pair_test.h"

struct cb_crew {
    const struct cb_job *job;
    struct cb_traffic traffic;

    /* On rank 0 only */
    int *leaders; /* by node: its first rank, which does its tests */
    int64_t steps, reassured_ns;
};

/* The time-out of the ranks but 0, which must outlast it. */
double cb_crew_timeout_s(double timeout_s);

/* Called by all ranks. Those but rank 0 serve in it, until rank 0 calls cb_crew_dismiss. */
void cb_crew_join(struct cb_crew *crew, const struct cb_job *job);

/* The rest are for rank 0. */
void cb_crew_dismiss(struct cb_crew *crew);

void cb_crew_take_inventory(struct cb_crew *crew, int node, struct cb_inventory *inventory);

/* Tests disjoint pairs at once, and fills in two ends for each. `stage` is such as "round 3 of 63". */
void cb_crew_test(struct cb_crew *crew, const struct cb_matrix *matrix, const struct cb_pair *pairs,
                  int count, const char *stage, struct cb_end (*ends)[2]);

/* Fills in the ranks and rungs, given the pair. */
void cb_crew_climb(struct cb_crew *crew, struct cb_ladder *ladder);

#endif
