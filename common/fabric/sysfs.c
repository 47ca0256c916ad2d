#include "common/fabric/sysfs.h"

#include "common/base/host.h"
#include "common/base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cb_sysfs_listener *listener;
static void *listener_context;

void cb_sysfs_listen(cb_sysfs_listener *new_listener, void *context)
{
    listener = new_listener;
    listener_context = context;
}

const char *cb_sysroot(void)
{
    const char *root = getenv("CB_SYSROOT");
    return root ? root : "";
}

bool cb_sysfs_text(char *text, size_t capacity, const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    bool found = cb_host_read(text, capacity, "%s%s", cb_sysroot(), path);
    if (found && listener)
        listener(path, text, false, listener_context);
    return found;
}

bool cb_sysfs_link(char *text, size_t capacity, const char *folder, const char *name)
{
    char path[PATH_MAX], target[PATH_MAX] = "";
    snprintf(path, sizeof path, "%s%s/%s", cb_sysroot(), folder, name);
    bool found = readlink(path, target, sizeof target - 1) > 0;
    text[0] = '\0';
    cb_text_append(text, capacity, "%s", strrchr(target, '/') ? strrchr(target, '/') + 1 : target);
    if (found && listener)
        listener(path + strlen(cb_sysroot()), text, true, listener_context);
    return found;
}

bool cb_sysfs_uevent(char *text, size_t capacity, const char *folder, const char *name, const char *key)
{
    char lines[512], *rest;
    text[0] = '\0';
    cb_sysfs_text(lines, sizeof lines, folder, name);
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *value = cb_text_after(line, key);
        if (value && *value == '=')
            cb_text_append(text, capacity, "%s", value + 1);
    }
    return text[0];
}

/* A copy of sysfs may lack the links. */
bool cb_sysfs_driver(char *text, size_t capacity, const char *folder)
{
    return cb_sysfs_link(text, capacity, folder, "device/driver") ||
           cb_sysfs_uevent(text, capacity, folder, "device/uevent", "DRIVER");
}

int64_t cb_sysfs_count(const char *folder, const char *name)
{
    char text[64];
    bool readable = cb_sysfs_text(text, sizeof text, folder, name) && isdigit((unsigned char)text[0]);
    /* Keep only the low 59 bits, so that sums and units cannot overflow. To callers, the counter then wraps
     * there. */
    return readable ? (int64_t)(strtoull(text, NULL, 10) & INT64_MAX >> 4) : -1;
}

struct visitor {
    void (*visit)(const char *path, void *context);
    void *context;
};

static void visit_without_root(const char *path, void *context)
{
    const struct visitor *visitor = context;
    visitor->visit(path + strlen(cb_sysroot()), visitor->context);
}

void cb_sysfs_each(const char *pattern, void (*visit)(const char *path, void *context), void *context)
{
    /* Escape the characters of the root that glob() would take as a pattern. */
    char rooted[PATH_MAX] = "";
    for (const char *c = cb_sysroot(); *c; c++)
        cb_text_append(rooted, sizeof rooted, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    cb_text_append(rooted, sizeof rooted, "%s", pattern);
    cb_host_glob(rooted, visit_without_root, &(struct visitor){visit, context});
}

static void visit_target(const char *link, void *context)
{
    const struct visitor *visitor = context;
    char parent[112], name[32], folder[64];
    const char *last_part = strrchr(link, '/') + 1;
    snprintf(parent, sizeof parent, "%.*s", (int)(last_part - 1 - link), link);
    cb_sysfs_link(name, sizeof name, parent, last_part);
    snprintf(folder, sizeof folder, "/sys/class/net/%s", name);
    visitor->visit(folder, visitor->context);
}

void cb_sysfs_each_lower(const char *folder, void (*visit)(const char *path, void *context), void *context)
{
    char pattern[128];
    snprintf(pattern, sizeof pattern, "%s/lower_*", folder);
    cb_sysfs_each(pattern, visit_target, &(struct visitor){visit, context});
}
