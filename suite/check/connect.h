/* Makes sure that the nodes can reach each other, before any collective call is made. Over a dead link a
 * collective would hang, and nobody could tell where. */
#ifndef CB_CHECK_CONNECT_H
#define CB_CHECK_CONNECT_H

#include "common/settings.h"
#include "suite/check/roll_call.h"

/* Suits cb_tool. Calls the roll, and has the pairs of nodes that are present exchange an empty message, so
 * that a time-out can name a blocked link. Returns the communicator of the ranks that are present. */
MPI_Comm cb_connect(const struct cb_settings *settings, double timeout_s, struct cb_identities *identities);

/* On rank 0, afterwards: the nodes that were left out of that communicator. */
const struct cb_absent_node *cb_absent_nodes(int *count);

#endif
