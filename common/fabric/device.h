/* One network device of the host. devices.h finds them. */
#ifndef CB_FABRIC_DEVICE_H
#define CB_FABRIC_DEVICE_H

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

/* Whether the name is that of the port, as "mlx5_0:1", or of its device, as "mlx5_0". */
bool cb_device_is_named(const struct cb_device *device, const char *name);

/* Writes a text such as "InfiniBand, 100 Gb/s". */
enum { CB_MAX_LINK_TEXT = 48 };
void cb_device_link_text(const struct cb_device *device, char text[CB_MAX_LINK_TEXT]);

/* The MTU of the IP interface on the port, or 0 if it is unknown. */
int cb_device_mtu(const struct cb_device *device);

#endif
