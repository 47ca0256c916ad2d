#include "common/fabric/ip_counters.h"

#include "common/base/host.h"
#include "common/base/text.h"

#include <dirent.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#ifdef __linux__
#include <linux/tcp.h>
#endif

/* Returns 0 if the descriptor is not a TCP socket, and -1 if the kernel is too old to count. */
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

struct sockets {
    int64_t total_bytes, max_bytes;
    int busiest;
};

static struct sockets read_sockets(void)
{
    DIR *descriptors = cb_host_open_descriptors();
    if (!descriptors)
        return (struct sockets){.total_bytes = -1};
    struct sockets sockets = {0};
    for (struct dirent *entry; sockets.total_bytes >= 0 && (entry = readdir(descriptors));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        int64_t bytes = entry->d_name[0] == '.' ? 0 : socket_received_bytes(fd);
        sockets.total_bytes = bytes < 0 ? -1 : sockets.total_bytes + bytes;
        if (bytes > sockets.max_bytes) {
            sockets.max_bytes = bytes;
            sockets.busiest = fd;
        }
    }
    closedir(descriptors);
    return sockets;
}

int64_t cb_tcp_received_bytes(void)
{
    return read_sockets().total_bytes;
}

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static bool is_same_address(const struct sockaddr *one, const union address *other)
{
    if (!one || one->sa_family != other->any.sa_family)
        return false;
    if (one->sa_family == AF_INET)
        return ((const struct sockaddr_in *)one)->sin_addr.s_addr == other->v4.sin_addr.s_addr;
    return IN6_ARE_ADDR_EQUAL(&((const struct sockaddr_in6 *)one)->sin6_addr, &other->v6.sin6_addr);
}

void cb_busiest_tcp_interface(char *name, size_t capacity)
{
    /* A launcher's connections carry far less. */
    enum { MIN_BYTES = 1 << 19 };
    struct sockets sockets = read_sockets();
    union address own = {.v6 = {0}};
    struct ifaddrs *interfaces;
    name[0] = '\0';
    if (sockets.max_bytes < MIN_BYTES ||
        getsockname(sockets.busiest, &own.any, &(socklen_t){sizeof own}) != 0 || getifaddrs(&interfaces) != 0)
        return;
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next)
        if (is_same_address(each->ifa_addr, &own))
            snprintf(name, capacity, "%s", each->ifa_name);
    freeifaddrs(interfaces);
}

int64_t cb_interfaces_received_bytes(bool with_loopback)
{
    /* Unlike /sys, this shows the process's own network namespace. */
    FILE *file = cb_host_open("/proc/self/net/dev");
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

/* In /proc/self/net/netstat, each line of names is followed by a line of their values. */
static int64_t ip4_received_bytes(FILE *file)
{
    for (char names[4096], values[4096];
         fgets(names, sizeof names, file) && fgets(values, sizeof values, file);) {
        const char *name = names, *value = values;
        for (char key[32], number[32];
             cb_text_next_word(&name, key, sizeof key) && cb_text_next_word(&value, number, sizeof number);)
            if (strcmp(key, "InOctets") == 0)
                return strtoll(number, NULL, 10);
    }
    return -1;
}

int64_t cb_ip_received_bytes(void)
{
    FILE *file = cb_host_open("/proc/self/net/netstat");
    if (!file)
        return -1;
    int64_t bytes = ip4_received_bytes(file);
    fclose(file);
    char ip6[4096];
    cb_host_read(ip6, sizeof ip6, "/proc/self/net/snmp6");
    const char *line = strstr(ip6, "Ip6InOctets");
    return bytes >= 0 && line ? bytes + strtoll(line + strlen("Ip6InOctets"), NULL, 10) : bytes;
}
