/* The control groups that this process is in. A limit may be set on any of them. */
#ifndef CB_BASE_CGROUP_H
#define CB_BASE_CGROUP_H

/* Calls `visit` with the folder of the process's control group, and then with that of each ancestor. Under
 * cgroup v1 they are in the tree of `controller`, such as "cpu"; v2 has only one tree. A folder need not
 * exist. */
void cb_cgroups_visit(const char *controller, void (*visit)(const char *folder, void *context),
                      void *context);

#endif
