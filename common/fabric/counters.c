#include "common/fabric/counters.h"

#include "common/base/host.h"
#include "common/base/text.h"
#include "common/fabric/sysfs.h"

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
    DIR *descriptors = cb_host_open_descriptors();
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

/* A line of names, and then one of values. */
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

/* A verbs file belongs to one device. Any other opens all of its kind. */
static void mark_ports_of_file(struct cb_port *ports, int count, const char *path)
{
    char device[64] = "", folder[100];
    const char *verbs_file = cb_text_after(path, "/dev/infiniband/");
    if (verbs_file) {
        snprintf(folder, sizeof folder, "/sys/class/infiniband_verbs/%.30s", verbs_file);
        cb_sysfs_text(device, sizeof device, folder, "ibdev");
    }
    for (struct cb_port *port = ports; port < ports + count; port++)
        port->open |= cb_text_begins_with_any(path, cb_fabric_of(port->device.kind)->device_files) &&
                      (!device[0] || cb_device_is_named(&port->device, device));
}

void cb_mark_open_ports(struct cb_port *ports, int count)
{
    DIR *descriptors = count > 0 ? cb_host_open_descriptors() : NULL;
    if (!descriptors)
        return;
    char root[PATH_MAX];
    if (!*cb_sysroot() || !realpath(cb_sysroot(), root))
        root[0] = '\0';
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        char target[PATH_MAX] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
            cb_text_after(target, root))
            mark_ports_of_file(ports, count, target + strlen(root));
    }
    closedir(descriptors);
}
