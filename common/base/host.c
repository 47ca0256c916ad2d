#include "common/base/host.h"

#include "common/base/simulator.h"

#include <dlfcn.h>
#include <glob.h>
#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

FILE *cb_host_open(const char *path)
{
    return CB_SIMULATED ? NULL : fopen(path, "r");
}

bool cb_host_read(char *text, size_t capacity, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    text[0] = '\0';
    FILE *file = cb_host_open(path);
    if (!file)
        return false;
    text[fread(text, 1, capacity - 1, file)] = '\0';
    fclose(file);
    const char *trimmed = cb_text_trim(text);
    memmove(text, trimmed, strlen(trimmed) + 1);
    return text[0] != '\0';
}

void cb_host_glob(const char *pattern, void (*visit)(const char *path, void *context), void *context)
{
    glob_t found;
    if (CB_SIMULATED || glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        visit(found.gl_pathv[i], context);
    globfree(&found);
}

DIR *cb_host_open_descriptors(void)
{
    return CB_SIMULATED ? NULL : opendir("/proc/self/fd");
}

const char *cb_host_variable(const char *name)
{
    return CB_SIMULATED ? NULL : getenv(name);
}

bool cb_host_affinity(cpu_set_t *mask, size_t bytes)
{
    return !CB_SIMULATED && sched_getaffinity(0, bytes, mask) == 0;
}

bool cb_host_thread_usage(struct rusage *usage)
{
    return !CB_SIMULATED && getrusage(RUSAGE_THREAD, usage) == 0;
}

bool cb_host_limit(int resource, rlim_t *soft_limit)
{
    struct rlimit limit;
    if (CB_SIMULATED || getrlimit(resource, &limit) != 0)
        return false;
    *soft_limit = limit.rlim_cur;
    return true;
}

void cb_host_each_interface(void (*visit)(const char *name, void *context), void *context)
{
    struct ifaddrs *list;
    if (CB_SIMULATED || getifaddrs(&list) != 0)
        return;
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next)
        if (entry->ifa_addr && entry->ifa_addr->sa_family == AF_INET &&
            (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP)
            visit(entry->ifa_name, context);
    freeifaddrs(list);
}

bool cb_host_read_process(pid_t pid, const void *address, void *into, size_t bytes)
{
    struct iovec local = {into, bytes}, remote = {(void *)address, bytes};
    return !CB_SIMULATED && process_vm_readv(pid, &local, 1, &remote, 1, 0) == (ssize_t)bytes;
}

void *cb_host_library(const char *name, int flags)
{
    return CB_SIMULATED ? NULL : dlopen(name, flags);
}

void *cb_host_symbol(const char *name)
{
    return CB_SIMULATED ? NULL : dlsym(RTLD_DEFAULT, name);
}

bool cb_host_handle_signal(int signal_number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    return !CB_SIMULATED && sigaction(signal_number, &action, NULL) == 0;
}

void cb_host_block_signal(int signal_number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal_number);
    if (!CB_SIMULATED)
        pthread_sigmask(SIG_BLOCK, &set, NULL);
}
