#include "common/ranks/slurm_task.h"

#include "common/base/host.h"
#include "common/base/launcher.h"
#include "common/base/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool copy_value(const char *text, char *value, size_t capacity)
{
    bool fits = text && *text && strlen(text) < capacity;
    snprintf(value, capacity, "%s", fits ? text : "");
    return fits;
}

/* Copies a variable of the environment with which a process was started. */
static bool read_variable(long pid, const char *name, char *value, size_t capacity)
{
    char path[48], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%ld/environ", pid);
    FILE *file = cb_host_open(path);
    const char *found = NULL;
    for (size_t room = 0; file && !found && getdelim(&entry, &room, '\0', file) > 0;) {
        const char *rest = cb_text_after(entry, name);
        found = rest && *rest == '=' ? rest + 1 : NULL;
    }
    bool copied = copy_value(found, value, capacity);
    free(entry);
    if (file)
        fclose(file);
    return copied;
}

/* Returns 0 if the parent is unknown. */
static long parent_of(long pid)
{
    /* The file begins "PID (NAME) STATE PARENT", and the name may hold a parenthesis of its own. */
    char text[128];
    const char *name_end = cb_host_read(text, sizeof text, "/proc/%ld/stat", pid) ? strrchr(text, ')') : NULL;
    return name_end && strlen(name_end) > 3 ? strtol(name_end + 3, NULL, 10) : 0;
}

/* Returns the process that Slurm started, among this one and its ancestors, or 0. Slurm tells each task its
 * own process ID in SLURM_TASK_PID. A rank that inherited the variable from another node can have that ID by
 * chance, so the outermost match counts. */
static long find_task(void)
{
    long task = 0;
    for (long pid = getpid(); pid > 1; pid = parent_of(pid)) {
        char number[24];
        if (read_variable(pid, "SLURM_TASK_PID", number, sizeof number) && strtol(number, NULL, 10) == pid)
            task = pid;
    }
    return task;
}

bool cb_slurm_task_variable(const char *name, char *value, size_t capacity)
{
    /* Under srun, /proc is not needed. In a container it may not show the task. */
    if (cb_launcher_is_srun() || !cb_host_variable(name))
        return copy_value(cb_host_variable(name), value, capacity);
    value[0] = '\0';
    long task = find_task();
    return task && read_variable(task, name, value, capacity);
}
