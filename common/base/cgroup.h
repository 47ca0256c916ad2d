/* The control groups that this process is in. A limit may be set on any of them. */
#ifndef CB_BASE_CGROUP_H
#define CB_BASE_CGROUP_H

/* Visits the folder of the process's group and then of each ancestor: under cgroup v2, and in that
 * controller's tree under v1. A folder need not exist. */
void cb_cgroups_visit(const char *controller, void (*visit)(const char *folder, void *context),
                      void *context);

#endif
