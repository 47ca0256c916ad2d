#include "common/base/cgroup.h"

#include "common/base/host.h"
#include "common/base/text.h"

#include <stdio.h>
#include <string.h>

void cb_cgroups_visit(const char *controller, void (*visit)(const char *folder, void *context), void *context)
{
    char groups[4096], *rest = NULL;
    if (!cb_host_read(groups, sizeof groups, "/proc/self/cgroup"))
        return;
    /* A line is such as "3:cpu,cpuacct:/job" under v1, and "0::/job" under v2. */
    for (char *line = strtok_r(groups, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *controllers = strchr(line, ':'), *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        for (char *comma = controllers; (comma = strchr(comma, ','));)
            *comma = ' ';
        if (*controllers && !cb_text_lists(controllers, controller))
            continue;
        if (strcmp(path, "/") == 0)
            *path = '\0';
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            char folder[sizeof groups + 64];
            *end = '\0';
            snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", *controllers ? controller : "", path);
            visit(folder, context);
        }
    }
}
