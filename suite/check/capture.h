/* --capture: a copy of the system files that cb reads, in the form that CB_SYSROOT takes. */
#ifndef CB_CHECK_CAPTURE_H
#define CB_CHECK_CAPTURE_H

#include "common/measure/team.h"

/* Called by all ranks. Rank 0 writes a folder FOLDER/NODE for every node, and all ranks get its error. */
bool cb_capture(const struct cb_job *job, const char *folder, struct cb_error *error);

#endif
