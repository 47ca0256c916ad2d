/* Asks the MPI library what it runs on, without linking to libfabric or UCX. */
#ifndef CB_TRANSPORT_STACK_H
#define CB_TRANSPORT_STACK_H

#include "common/transport/path.h"

/* As of now: UCX's lanes appear once there has been traffic. Those that cannot reach such a peer are left
 * out. */
void cb_stack_read(struct cb_stack *stack, bool same_node);

/* The names that are known, under the keys that headers and result files use. Returns how many. */
enum { CB_STACK_NAMES = 5 };
struct cb_stack_name {
    const char *key, *value;
};
int cb_stack_names(const struct cb_stack *stack, struct cb_stack_name names[CB_STACK_NAMES]);

/* In any case. A layered provider such as "tcp;ofi_rxm" also answers to its first part. */
bool cb_stack_provider_is(const struct cb_stack *stack, const char *name);

/* `name` is a transport, a family such as "rc" for rc_mlx5, or one of UCX's aliases "ib", "sm" and "shm". */
bool cb_stack_has_lane(const struct cb_stack *stack, const char *name);

bool cb_stack_uses_psm2(const struct cb_stack *stack);

#endif
