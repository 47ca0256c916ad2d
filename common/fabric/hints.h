/* Faults of set-up that commonly keep MPI off a fabric. They are shown beside a failed verdict, never as one.
 */
#ifndef CB_FABRIC_HINTS_H
#define CB_FABRIC_HINTS_H

#include "common/fabric/path.h"

/* Puts the likeliest into evidence->hint, given the rest of the evidence. */
void cb_hint(struct cb_evidence *evidence);

/* Whether "NAME=value" from the environment is a fabric setting, and safe to put in a result file. */
bool cb_is_fabric_variable(const char *assignment);

#endif
