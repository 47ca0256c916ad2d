/* Measures the victims' tests in quiet and in loaded periods, which alternate.
 *
 * A loaded period goes like this. The victims' first rank is their root, and each group of a congestor has a
 * root too.
 *
 *   1. The congestors start. When a group is at full speed, its root tells the victims' root.
 *   2. When all groups have done so, the victims warm up, and then time their iterations.
 *   3. When all victims have finished, their root tells the groups to stop. That message crosses the
 *      congested fabric, so it may be late, which only makes the load last longer.
 *   4. Each group finishes its step, which ends when all its data has arrived.
 *   5. The times are added up over all ranks. That waits for every group, so the next period begins with a
 *      fabric that has drained.
 *
 * In a quiet period the congestors sleep, and send nothing until the victims have finished.
 *
 * The victims' iterations run back to back, as in GPCNeT, and every one counts. cb's synchronised start would
 * repeat the iterations whose start time arrives late. Under congestion those are the slowest, and they are
 * what we are here to measure. */
#ifndef CB_CONGESTION_PERIODS_H
#define CB_CONGESTION_PERIODS_H

#include "common/run/driver.h"
#include "suite/congestion/results.h"

/* Holds the team and the workloads of this rank. */
struct cb_periods;

/* All three are called by all ranks, which get the same error. `results` must have its first five fields on
 * every rank. */

/* Forms the teams, and fails if their buffers would not fit into memory. Free the result even then. */
struct cb_periods *cb_periods_new(struct cb_driver *driver, struct cb_congestion_results *results,
                                  struct cb_error *error);

/* Gives rank 0's results all that is measured. With -c, periods that only validate come first. */
bool cb_periods_run(struct cb_periods *periods, struct cb_error *error);

void cb_periods_free(struct cb_periods *periods);

#endif
