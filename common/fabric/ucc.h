/* Sees whether the UCC library accepts a collective call.
 *
 * Open MPI's component ucc offers each call to ucc_collective_init(). If UCC lacks the datatype or the
 * reduction, or refuses the call, the component hands the call over to another without a word. cb defines and
 * exports that function, as in hooks.h. Outside the two calls below, the hook only passes the call on. */
#ifndef CB_FABRIC_UCC_H
#define CB_FABRIC_UCC_H

#include <stdbool.h>

/* Whether the hook is built in, and UCC is a shared library, so that calls to it come through the hook. */
bool cb_ucc_can_be_watched(void);

/* Make one collective call between these two. The second returns whether UCC accepted it. */
void cb_ucc_watch_begin(void);
bool cb_ucc_watch_end(void);

#endif
