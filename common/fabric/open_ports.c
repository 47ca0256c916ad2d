#include "common/fabric/open_ports.h"

#include "common/base/host.h"
#include "common/fabric/sysfs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Marks the ports that one open file gives access to. A verbs file such as /dev/infiniband/uverbs0 belongs to
 * one device, which sysfs names. Any other device file marks all ports of its fabric. */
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
