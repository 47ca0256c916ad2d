/* Judges the links that no failed node or uplink explains. */
#ifndef CB_CHECK_VERDICT_LINKS_H
#define CB_CHECK_VERDICT_LINKS_H

#include "suite/check/verdict/retests.h"

/* After this many failed links, the fabric needs repair before a longer list is of any use. */
enum { CB_ENOUGH_LINKS = 16 };

void cb_judge_links(struct cb_judging *judging);

#endif
