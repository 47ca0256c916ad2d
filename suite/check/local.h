/* --local: checks the node that it runs on, from its device files alone. It starts no MPI and sends nothing,
 * so that it can run before every job. */
#ifndef CB_CHECK_LOCAL_H
#define CB_CHECK_LOCAL_H

#include "common/base/error.h"
#include "common/settings.h"

/* A pass is one line on standard output. A failure is only the error, which is short enough to be the reason
 * for draining the node. */
void cb_check_local(const struct cb_settings *settings, struct cb_error *error);

#endif
