/* The software stack beneath MPI, as the library itself names it. A name shows what was set up, and does not
 * prove that the data went that way. */
#ifndef CB_FABRIC_STACK_H
#define CB_FABRIC_STACK_H

#include <stdbool.h>
#include <stddef.h>

/* A field is empty if the library does not say. */
struct cb_stack {
    char pml[32], mtl[32];    /* Open MPI's layers for messages: see open_mpi.h */
    char provider[64];        /* the libfabric provider in use, such as "tcp;ofi_rxm" */
    char opened[128];         /* providers that were opened, if that does not show which is used */
    char ucx_transports[256]; /* UCX's transports and devices, such as "rc_mlx5/mlx5_0:1 tcp/eth0" */
    char device[64];          /* the libfabric domain of a raw layer */
    bool is_raw;              /* these are the names of a raw layer, and not of MPI */
    bool provider_is_hidden;  /* libfabric is in use, by a library that does not tell how */
};

/* Reads the names as they are now, so call it after some traffic: UCX sets up its transports at first use.
 * Transports that cannot reach the peer, such as shared memory unless it is on the `same_node`, are left
 * out. */
void cb_stack_read(struct cb_stack *stack, bool same_node);

/* Adds those of the UCX transports to the stack that can reach the peer. Overwrites the list. */
void cb_stack_keep_transports(struct cb_stack *stack, char *transports, bool same_node);

/* The names that are known, under the keys that headers and result files use. Returns how many. */
enum { CB_STACK_NAMES = 6 };
struct cb_stack_name {
    const char *key, *value;
};
int cb_stack_names(const struct cb_stack *stack, struct cb_stack_name names[CB_STACK_NAMES]);

/* Ignores case. A layered provider such as "tcp;ofi_rxm" also matches its first part. */
bool cb_stack_provider_is(const struct cb_stack *stack, const char *name);

bool cb_stack_uses_ucx(const struct cb_stack *stack);

/* `name` is a transport, a family such as "rc" for rc_mlx5, or one of UCX's aliases "ib", "sm" and "shm". */
bool cb_stack_has_transport(const struct cb_stack *stack, const char *name);

/* Whether a UCX transport is on this port. */
bool cb_stack_has_device(const struct cb_stack *stack, const char *name);

/* UCX names each transport with its device, as in "tcp/eth0,tcp/lo". Appends each device once to a list with
 * commas. */
void cb_append_ucx_devices(char *text, size_t capacity, const char *transports);

#endif
