#include "common/fabric/counters.h"

#include "common/base/simulator.h"
#include "common/base/text.h"
#include "common/fabric/devices.h"

#include <dirent.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/tcp.h>
#endif

static DIR *open_descriptors(void)
{
    return CB_OWN_PROCESS ? opendir("/proc/self/fd") : NULL;
}

/* 0 if the descriptor is no TCP socket; -1 if the kernel is too old to count. */
static int64_t socket_received_bytes(int fd)
{
#ifdef __linux__
    struct tcp_info info;
    socklen_t length = sizeof info;
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &length) != 0)
        return 0;
    if (length >= offsetof(struct tcp_info, tcpi_bytes_received) + sizeof info.tcpi_bytes_received)
        return (int64_t)info.tcpi_bytes_received;
#endif
    (void)fd;
    return -1;
}

int64_t cb_tcp_received_bytes(void)
{
    DIR *descriptors = open_descriptors();
    if (!descriptors)
        return -1;
    int64_t total = 0;
    for (struct dirent *entry; total >= 0 && (entry = readdir(descriptors));) {
        int64_t bytes =
            entry->d_name[0] == '.' ? 0 : socket_received_bytes((int)strtol(entry->d_name, NULL, 10));
        total = bytes < 0 ? -1 : total + bytes;
    }
    closedir(descriptors);
    return total;
}

int64_t cb_interfaces_received_bytes(bool with_loopback)
{
    /* Unlike /sys, this shows the process's own network namespace. */
    FILE *file = CB_OWN_PROCESS ? fopen("/proc/self/net/dev", "r") : NULL;
    if (!file)
        return -1;
    int64_t total = 0;
    for (char line[512]; fgets(line, sizeof line, file);) {
        const char *colon = strchr(line, ':');
        if (colon && (with_loopback || !cb_text_after(line + strspn(line, " "), "lo:")))
            total += strtoll(colon + 1, NULL, 10);
    }
    fclose(file);
    return total;
}

static bool is_device_file(const char *path, enum cb_path_kind kind)
{
    path = cb_text_after(path, cb_sysroot());
    return path && cb_text_begins_with_any(path, cb_fabric_of(kind)->device_files);
}

bool cb_device_is_open(enum cb_path_kind kind)
{
    DIR *descriptors = open_descriptors();
    if (!descriptors)
        return false;
    bool open = false;
    for (struct dirent *entry; !open && (entry = readdir(descriptors));) {
        char target[PATH_MAX] = "";
        open = readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
               is_device_file(target, kind);
    }
    closedir(descriptors);
    return open;
}
