/* cb's access to the host that a rank runs on: /proc and /sys, the environment, CPU affinity, resource usage
 * and limits, loaded libraries and signals.
 *
 * Any of these can be missing, as in a locked-down container, so every caller copes with finding nothing. In
 * the simulator, where the process belongs to all ranks at once, every function here finds nothing and
 * changes nothing. */
#ifndef CB_BASE_HOST_H
#define CB_BASE_HOST_H

#include "common/base/text.h"

#include <dirent.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>

/* Opens a file of /proc or /sys for reading, or returns NULL. */
FILE *cb_host_open(const char *path);

/* Reads the start of such a file, without white space at its ends. Returns false if that leaves no text. */
bool cb_host_read(char *text, size_t capacity, const char *path_format, ...) CB_PRINTF(3, 4);

/* Calls `visit` for each path that matches a shell pattern, in alphabetical order. */
void cb_host_glob(const char *pattern, void (*visit)(const char *path, void *context), void *context);

/* Opens the directory that lists this process's file descriptors, or returns NULL. */
DIR *cb_host_open_descriptors(void);

/* Returns an environment variable that is meant for the launcher, the scheduler or the MPI library, or
 * NULL. */
const char *cb_host_variable(const char *name);

/* These return false if the host does not tell. `resource` is such as RLIMIT_MEMLOCK, and no limit is
 * RLIM_INFINITY. */
bool cb_host_affinity(cpu_set_t *mask, size_t bytes);
bool cb_host_thread_usage(struct rusage *usage);
bool cb_host_limit(int resource, rlim_t *soft_limit);

/* Calls `visit` for each IPv4 address of an interface that is up, other than loopback. */
void cb_host_each_interface(void (*visit)(const char *name, void *context), void *context);

/* Copies from the memory of another process. Returns false if the kernel refuses. */
bool cb_host_read_process(pid_t pid, const void *address, void *into, size_t bytes);

/* Opens a shared library with dlopen's flags, or returns NULL. */
void *cb_host_library(const char *name, int flags);

/* Returns the address of a symbol in any library that is loaded, or NULL. */
void *cb_host_symbol(const char *name);

/* Sets a signal's handler, or SIG_IGN, with sigaction's flags. Returns false if it was not set. */
bool cb_host_handle_signal(int signal_number, void (*handler)(int), int flags);

/* Blocks a signal in the calling thread, and in the threads that it starts later. */
void cb_host_block_signal(int signal_number);

#endif
