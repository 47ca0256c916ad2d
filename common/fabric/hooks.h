/* Stands between the MPI library and two set-up calls of libfabric and UCX, to note what they were asked for.
 * Nothing on the path of a message is hooked. `configure --disable-fabric-hooks` leaves this out. */
#ifndef CB_FABRIC_HOOKS_H
#define CB_FABRIC_HOOKS_H

/* Each is a set, separated by spaces. */
struct cb_hooked {
    char providers[128];      /* of the fabrics opened */
    char ucx_transports[512]; /* of the endpoints made: "transport/device" */
};

struct cb_hooked cb_hooks_seen(void);

/* From now on the hooks only pass the calls on. */
void cb_hooks_stop(void);

#endif
