/* Works out what the header and the run record say of a launch. */
#ifndef CB_REPORT_DESCRIBE_H
#define CB_REPORT_DESCRIBE_H

#include "common/report/launch.h"

/* Fills in the launch's second part, given the first. */
void cb_launch_describe(struct cb_launch *launch);

#endif
