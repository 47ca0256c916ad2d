/* Finds out whether UCC really serves a table's calls. fabric/ucc.h says why it may not. */
#ifndef CB_PROBE_UCC_PROBE_H
#define CB_PROBE_UCC_PROBE_H

#include "common/measure/loop.h"

/* Called by the team's members. If the table's component is ucc, makes the table's call on `comm` once at
 * each size, since UCC chooses by size too, and sets the component's `handover`. */
void cb_ucc_observe(struct cb_table *table, struct cb_team *team, MPI_Comm comm);

#endif
