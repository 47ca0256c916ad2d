/* The file of --bad-nodes. A script drains what it lists, so it must never hold an earlier check's list. */
#ifndef CB_CHECK_BAD_NODES_H
#define CB_CHECK_BAD_NODES_H

#include "common/base/error.h"
#include "suite/check/options.h"

/* Empties the file, unless it holds something other than a host list or another option names it. Called
 * before MPI starts, which can hang, and again afterwards, when an error can be reported. */
bool cb_bad_nodes_clear(const struct cb_settings *settings, struct cb_error *error);

bool cb_bad_nodes_write(const char *path, const char *list, struct cb_error *error);

#endif
