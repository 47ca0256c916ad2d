/* Judges nodes and uplinks. They are screened alike: a unit is only as slow as the best result that it had
 * with any partner, so a slow partner or a shared uplink casts no suspicion on it. */
#ifndef CB_CHECK_VERDICT_UNITS_H
#define CB_CHECK_VERDICT_UNITS_H

#include "suite/check/verdict/retests.h"

/* The nodes that the screen suspects in no measure. A measure that would leave fewer than two does not count.
 */
struct cb_pool cb_screened_nodes(const struct cb_judging *judging);

void cb_judge_nodes(struct cb_judging *judging, enum cb_measure measure);

/* Returns whether an uplink of that level has failed. */
bool cb_judge_uplinks(struct cb_judging *judging, int level);

#endif
