/* The host's network devices, as sysfs shows them. */
#ifndef CB_FABRIC_DEVICES_H
#define CB_FABRIC_DEVICES_H

#include "common/fabric/fabrics.h"

enum cb_link_layer { CB_NO_LAYER, CB_INFINIBAND, CB_ROCE, CB_IWARP };
extern const char *const cb_link_layer_names[];

/* A port of an RDMA device, or an IP interface. */
struct cb_device {
    char name[72];            /* "mlx5_0:1", "eth0" */
    char folder[112];         /* the port's folder in sysfs */
    char card_folder[96];     /* the folder of the device that the port belongs to */
    char driver[24];          /* empty if unknown */
    enum cb_path_kind kind;   /* its fabric, or CB_PATH_IP for an interface */
    enum cb_link_layer layer; /* CB_NO_LAYER for a fabric that has only one, such as EFA */
    char state[16];           /* in the kernel's words; empty if unknown */
    bool active;              /* the link is up */
    double gbit_per_s;        /* of its link, as rates.h finds it; 0 if unknown */
};

struct cb_devices {
    int count;
    struct cb_device *device; /* the caller frees it */
};

/* These list the devices in the order of their names. */
struct cb_devices cb_devices_rdma(void);
struct cb_devices cb_devices_interfaces(void); /* all but loopback */

/* Whether the name is that of the port, as "mlx5_0:1", or of its device, as "mlx5_0". */
bool cb_device_is_named(const struct cb_device *device, const char *name);

/* Writes a text such as "InfiniBand, 100 Gb/s". */
enum { CB_MAX_LINK_TEXT = 48 };
void cb_device_link_text(const struct cb_device *device, char text[CB_MAX_LINK_TEXT]);

#endif
