/* Judges the links that no failed node or uplink explains. */
#ifndef CB_CHECK_VERDICT_LINKS_H
#define CB_CHECK_VERDICT_LINKS_H

#include "suite/check/verdict/retests.h"

void cb_judge_links(struct cb_judging *judging);

#endif
