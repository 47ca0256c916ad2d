/* Looks for the mistakes in a set-up that commonly keep MPI off a fabric. A hint is a guess: it is shown
 * beside a failed expectation, and never causes one. */
#ifndef CB_FABRIC_HINTS_H
#define CB_FABRIC_HINTS_H

#include "common/fabric/path.h"

/* Puts the likeliest mistake into evidence->hint, given the rest of the evidence. Call it on the rank that
 * probed, since it reads that rank's environment. */
void cb_find_hint(struct cb_evidence *evidence);

/* Whether "NAME=value" from the environment is a fabric setting, and safe to put in a result file. */
bool cb_is_fabric_variable(const char *assignment);

#endif
