#include "suite/check/bad_nodes.h"

#include "common/base/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* A host list is one line of names, brackets and commas. What is no regular file, such as a terminal, holds
 * nothing. */
static bool holds_something_else(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    int c = fgetc(file);
    while (isalnum(c) || (c > 0 && strchr("-_.,[]", c)))
        c = fgetc(file);
    while (isspace(c))
        c = fgetc(file);
    fclose(file);
    return c != EOF;
}

bool cb_bad_nodes_write(const char *path, const char *list, struct cb_error *error)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return cb_fail(error, "--bad-nodes: cannot open '%.300s': %s", path, strerror(errno));
    bool written = fprintf(file, "%s%s", list, *list ? "\n" : "") >= 0;
    return (fclose(file) == 0 && written) ||
           cb_fail(error, "--bad-nodes: cannot write '%.300s': %s", path, strerror(errno));
}

bool cb_bad_nodes_clear(const struct cb_settings *settings, struct cb_error *error)
{
    const struct cb_check_settings *own = cb_check_own(settings);
    const char *path = own->bad_nodes, *const others[] = {own->baseline, own->topology, settings->output.json,
                                                          settings->output.csv};
    if (!path[0] || own->capture[0])
        return true;
    for (int i = 0; i < CB_LENGTH(others); i++)
        if (strcmp(path, others[i]) == 0 || is_same_file(path, others[i]))
            return cb_fail(error, "--bad-nodes would overwrite '%.300s', which another option names",
                           others[i]);
    if (holds_something_else(path))
        return cb_fail(error,
                       "--bad-nodes would overwrite '%.300s', which holds something other than a host list. "
                       "Name another file",
                       path);
    return cb_bad_nodes_write(path, "", error);
}
