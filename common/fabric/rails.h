/* Which of a node's ports carried a probe's bytes: a pure function of the evidence. */
#ifndef CB_FABRIC_RAILS_H
#define CB_FABRIC_RAILS_H

#include "common/fabric/path.h"

enum cb_share {
    CB_NO_SHARE,
    CB_PERHAPS, /* it has no counters, and the library may be using it */
    CB_SOME_SHARE,
    CB_FAIR_SHARE, /* at least a third of the busiest port's */
};

/* A summary of the ports of the path's kind. Empty unless the path is RDMA. */
struct cb_rails {
    const struct cb_evidence *evidence;
    struct cb_path path;
    int64_t busiest_bytes, all_bytes;
    bool named;     /* the library names the ports that it uses */
    bool certain;   /* the counters show the payload, and little else */
    int used, fair; /* ports with any share but none, and with a fair one */
    int active;     /* of the link layers in use */
    double fastest_gbit_per_s;
    unsigned layers; /* in use, a bit each */
};

struct cb_rails cb_rails_of(const struct cb_evidence *evidence);
enum cb_share cb_share_of(const struct cb_rails *rails, const struct cb_port *port);

/* The ports in use, such as "mlx5_0:1, mlx5_1:1 (InfiniBand, 100 Gb/s)"; empty if there are none. */
void cb_rails_text(const struct cb_rails *rails, char *text, size_t capacity);

/* What was seen of path and ports, in words. */
void cb_rails_explain(const struct cb_evidence *evidence, char *text, size_t capacity);

#endif
