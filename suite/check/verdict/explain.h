/* Step 4 of the procedure in verdict.h, for links: attributes their faults to the whole fabric, to nodes, or
 * to the links themselves. For example, corrupt data on n1-n7, n2-n7 and n3-n7 points to n7. */
#ifndef CB_CHECK_VERDICT_EXPLAIN_H
#define CB_CHECK_VERDICT_EXPLAIN_H

#include "suite/check/verdict/confirm.h"

/* After this many failed links, the fabric needs repair before a longer list is of any use. */
enum { CB_ENOUGH_LINKS = 16 };

/* Reports the links that cb_confirm() has failed or left undecided. */
void cb_explain_suspect_links(struct cb_judging *judging, const struct cb_suspect *suspects, int count);

/* Reports a fault that the matrix records for each link: corrupt data, a wrong path or an unconfirmed path.
 */
void cb_explain_recorded_fault(struct cb_judging *judging, enum cb_fault fault);

#endif
