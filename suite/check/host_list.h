/* Slurm's host lists, such as "n[4-6,19],gpu07". */
#ifndef CB_CHECK_HOST_LIST_H
#define CB_CHECK_HOST_LIST_H

#include "common/ranks/hosts.h"

#include <stdbool.h>
#include <stdio.h>

/* Of hosts[nodes[0]] and so on, sorted, and without their domains. The caller frees it. */
char *cb_host_list_of(char (*hosts)[CB_MAX_HOST], const int *nodes, int count);

/* Visits each name. False if the list is malformed, or names more than a million. */
bool cb_host_list_each(const char *list, void (*visit)(const char *name, void *context), void *context);

#endif
