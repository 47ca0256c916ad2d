/* What deserves a warning about the ports of a path that works. Pure functions of the evidence. */
#ifndef CB_FABRIC_CONCERNS_H
#define CB_FABRIC_CONCERNS_H

#include "common/fabric/rails.h"

enum cb_concern { CB_BETTER_PORT, CB_IDLE_RAILS, CB_LOW_PCIE, CB_FAR_PORT, CB_NO_COUNTERS, CB_CONCERNS };
enum { CB_MAX_CONCERN = 256 };

/* If it applies, writes a sentence about "this node", without naming that. */
bool cb_concern_applies(enum cb_concern concern, const struct cb_rails *rails, char text[CB_MAX_CONCERN]);

#endif
