/* The host's network devices, as sysfs shows them. */
#ifndef CB_FABRIC_DEVICES_H
#define CB_FABRIC_DEVICES_H

#include "common/fabric/fabrics.h"

enum cb_link_layer { CB_NO_LAYER, CB_INFINIBAND, CB_ROCE, CB_IWARP };
extern const char *const cb_link_layer_names[];

/* A port of an RDMA device, or an IP interface. */
struct cb_device {
    char name[72];            /* "mlx5_0:1", "eth0" */
    char folder[112];         /* in sysfs: the port's, */
    char card_folder[96];     /* and its device's */
    char driver[24];          /* empty if it has none */
    enum cb_path_kind kind;   /* CB_PATH_IP for an interface */
    enum cb_link_layer layer; /* only where the kind leaves it open */
    char state[16];           /* in the kernel's words; empty if unknown */
    bool active;
    double gbit_per_s; /* 0 if unknown */
};

struct cb_devices {
    int count;
    struct cb_device *device; /* the caller frees it */
};

/* Both list by name. */
struct cb_devices cb_devices_rdma(void);
struct cb_devices cb_devices_interfaces(void); /* all but loopback */

/* Whether the name is the port's, or its device's. */
bool cb_device_is_named(const struct cb_device *device, const char *name);

/* Such as "InfiniBand, 100 Gb/s". */
enum { CB_MAX_LINK_TEXT = 48 };
void cb_device_link_text(const struct cb_device *device, char text[CB_MAX_LINK_TEXT]);

#endif
