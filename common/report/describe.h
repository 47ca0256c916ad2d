/* Works out what the header and the run record say about a launch. */
#ifndef CB_REPORT_DESCRIBE_H
#define CB_REPORT_DESCRIBE_H

#include "common/report/launch.h"

/* Fills in the second part of the launch, from `run_id` on, given the first. */
void cb_launch_describe(struct cb_launch *launch);

#endif
