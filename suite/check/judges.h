/* The parts of a verdict. Each retests its suspects, and adds its findings. */
#ifndef CB_CHECK_JUDGES_H
#define CB_CHECK_JUDGES_H

#include "suite/check/inquiry.h"

/* After this many links have been proven bad, retesting more would only delay the verdict. */
enum { CB_ENOUGH_LINKS = 16 };

/* Nodes against what the best nodes are shown to do; a leaf switch, if all its nodes are slow. */
void cb_judge_nodes(struct cb_inquiry *inquiry, enum cb_measure measure);

/* The whole fabric, then each node, against a fixed speed. The first is false if even the best link misses.
 */
bool cb_judge_limit(struct cb_inquiry *inquiry, enum cb_measure measure);
void cb_judge_baseline(struct cb_inquiry *inquiry, enum cb_measure measure);

/* The least speed of a link with this rate; 0 if there is none. */
float cb_limit_of(const struct cb_rules *rules, enum cb_measure measure, float gbit_per_s);

/* Switches against the others of their level, with all their nodes sending through the uplinks at once. */
void cb_judge_uplinks(struct cb_inquiry *inquiry, int level);

/* Links against those beside them, and perhaps against the limit. */
void cb_judge_links(struct cb_inquiry *inquiry, enum cb_measure measure, bool with_limit);

/* The faults that a link either has or has not. */
void cb_judge_marks(struct cb_inquiry *inquiry);

#endif
