/* Decides from a probe's evidence which RDMA ports carried the payload. A rail is one of several ports that a
 * node uses side by side. */
#ifndef CB_FABRIC_RAILS_H
#define CB_FABRIC_RAILS_H

#include "common/fabric/path.h"

/* A port's share of the payload. It is judged against the busiest port. */
enum cb_share {
    CB_NO_SHARE,
    CB_PERHAPS,    /* it has no counters, and the library may be using it */
    CB_SOME_SHARE, /* at least a twentieth of the busiest port's bytes */
    CB_FAIR_SHARE, /* at least a third */
};

/* A summary of the ports of the path's kind. Empty unless the path is RDMA. */
struct cb_rails {
    const struct cb_evidence *evidence;
    struct cb_path path;
    int64_t busiest_bytes; /* what the busiest port received */
    int64_t all_bytes;     /* what all candidate ports received together */
    bool named;            /* the library names the ports that it uses */
    bool certain;          /* the counters show the payload and little else, so the shares are this job's */
    int used;              /* the ports whose share is not CB_NO_SHARE */
    int fair;              /* the ports with CB_FAIR_SHARE */
    int active;            /* the active ports, used or not, that have a link layer in `layers` */
    double fastest_gbit_per_s; /* the highest rate of a used port */
    unsigned layers;           /* the link layers of the used ports, with a bit for each */
};

struct cb_rails cb_rails_of(const struct cb_evidence *evidence);
enum cb_share cb_share_of(const struct cb_rails *rails, const struct cb_port *port);

/* The name of a port that carried the payload, by preference one that this process has open; or "". */
const char *cb_rails_own_port(const struct cb_rails *rails);

/* The ports in use, such as "mlx5_0:1, mlx5_1:1 (InfiniBand, 100 Gb/s)"; empty if there are none. */
void cb_rails_text(const struct cb_rails *rails, char *text, size_t capacity);

/* Describes the path, its ports and the evidence for them. */
void cb_rails_explain(const struct cb_evidence *evidence, char *text, size_t capacity);

#endif
