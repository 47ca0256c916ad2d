/* Reads what /sys says about network devices. If the variable CB_SYSROOT names a folder, a copy of /sys below
 * that folder is read instead, which lets tests stand in for hardware. Paths are given without that root. */
#ifndef CB_FABRIC_SYSFS_H
#define CB_FABRIC_SYSFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns CB_SYSROOT, or "" if it is not set. */
const char *cb_sysroot(void);

/* These get a file's text without white space at its ends, and the last part of a link's target. If there is
 * none, they leave `text` empty and return false. */
bool cb_sysfs_text(char *text, size_t capacity, const char *folder, const char *name);
bool cb_sysfs_link(char *text, size_t capacity, const char *folder, const char *name);

/* Gets the value of `key` from a uevent file, whose lines are such as "DEVTYPE=bond". */
bool cb_sysfs_uevent(char *text, size_t capacity, const char *folder, const char *name, const char *key);

/* Gets the name of the driver of the hardware behind an RDMA device or an interface. */
bool cb_sysfs_driver(char *text, size_t capacity, const char *folder);

/* The number that a file begins with, or -1. */
int64_t cb_sysfs_count(const char *folder, const char *name);

/* Calls `visit` for each path that matches a shell pattern, in alphabetical order. */
void cb_sysfs_each(const char *pattern, void (*visit)(const char *path, void *context), void *context);

/* Calls `visit` with the folder of each interface right beneath this one, such as the members of a bond. */
void cb_sysfs_each_lower(const char *folder, void (*visit)(const char *path, void *context), void *context);

/* Has `listener` called for every file and link that is read from now on, until it is set to NULL. cb_check
 * --capture makes its copy of /sys in this way. */
typedef void cb_sysfs_listener(const char *path, const char *text, bool is_link, void *context);
void cb_sysfs_listen(cb_sysfs_listener *listener, void *context);

#endif
