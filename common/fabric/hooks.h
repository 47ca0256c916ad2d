/* Learns which libfabric providers and UCX transports the MPI library sets up, without linking to either
 * library.
 *
 * cb defines fi_fabric() and ucp_ep_create() itself and exports them, so the dynamic linker sends the MPI
 * library's calls here. Each hook calls the real function and notes the names. No call that sends a message
 * is hooked. `configure --disable-fabric-hooks` leaves the hooks out. */
#ifndef CB_FABRIC_HOOKS_H
#define CB_FABRIC_HOOKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each text is a list of distinct words, separated by spaces. */
struct cb_hooked {
    char providers[128];      /* of the fabrics opened */
    char ucx_transports[512]; /* of the endpoints made: "transport/device" */
    uint32_t ofi_api_version; /* that the last fabric was asked for, or 0 */
};

struct cb_hooked cb_hooks_seen(void);

/* Stops the queries about new UCX endpoints, so that a connection made during a measurement is not slowed
 * down. */
void cb_hooks_stop(void);

/* While paused, the hooks ignore what this thread opens. That keeps a raw layer from being taken for MPI's.
 */
void cb_hooks_pause(bool pause);

/* Adds the transports of a UCX endpoint to a list like `ucx_transports`. It does nothing without the hooks.
 */
void cb_ucx_lanes(void *endpoint, char *list, size_t capacity);

#endif
