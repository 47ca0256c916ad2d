/* Reads /sys, or the copy of it below the variable CB_SYSROOT. Paths are given without that root. */
#ifndef CB_FABRIC_SYSFS_H
#define CB_FABRIC_SYSFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* "" unless the user has set another. */
const char *cb_sysroot(void);

/* A file's text, trimmed; and the last part of a link's target. Both are empty and false if there is none. */
bool cb_sysfs_text(char *text, size_t capacity, const char *folder, const char *name);
bool cb_sysfs_link(char *text, size_t capacity, const char *folder, const char *name);

/* The number that a file begins with, or -1. */
int64_t cb_sysfs_count(const char *folder, const char *name);

/* In the order of their names. */
void cb_sysfs_each(const char *pattern, void (*visit)(const char *path, void *context), void *context);

/* Hears of all that is read from now on, until it is set to NULL. */
typedef void cb_sysfs_listener(const char *path, const char *text, bool is_link, void *context);
void cb_sysfs_listen(cb_sysfs_listener *listener, void *context);

#endif
