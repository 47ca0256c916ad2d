/* Ping-pong and streams on persistent requests. call->requests holds the receives of a window, and then its
 * sends. */
#include "pt2pt/pt2pt.h"

static MPI_Request *sends_of(const struct cb_call *call)
{
    return call->requests + call->window;
}

static void bind_requests(struct cb_call *call)
{
    for (int i = 0; i < call->window; i++) {
        CB_MESSAGE(call, Recv_init, call->recvs[i], call->peer, CB_DATA_TAG, &call->requests[i]);
        CB_MESSAGE(call, Send_init, call->sends[i], call->peer, CB_DATA_TAG, &sends_of(call)[i]);
    }
}

static void free_requests(struct cb_call *call)
{
    for (int i = 0; i < 2 * call->window; i++)
        MPI_Request_free(&call->requests[i]);
}

/* The leader sends in the first leg, and the follower in the second. */
static void round_trip(const struct cb_call *call)
{
    for (int leg = 0; leg < 2; leg++) {
        MPI_Request *request = (leg == 0) == call->leads ? sends_of(call) : call->requests;
        MPI_Start(request);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
}

static void one_way(const struct cb_call *call)
{
    MPI_Request *requests = call->leads ? sends_of(call) : call->requests;
    MPI_Startall(call->window, requests);
    cb_wait_for(call->window, requests);
    cb_acknowledge(call);
}

static void both_ways(const struct cb_call *call)
{
    MPI_Startall(call->window, call->requests);
    MPI_Startall(call->window, sends_of(call));
    cb_wait_for(call->window, call->leads ? sends_of(call) : call->requests);
    cb_wait_for(call->window, call->leads ? call->requests : sends_of(call));
}

#define PERSISTENT(open_function) .data.binds_buffers = true, .open = (open_function), .close = free_requests

static const struct cb_operation ping_pong = {CB_THERE_AND_BACK, PERSISTENT(bind_requests),
                                              .call = round_trip};
static const struct cb_operation stream = {CB_ONE_WAY_STREAM, PERSISTENT(bind_requests), .call = one_way};
static const struct cb_operation streams = {CB_BOTH_WAYS_AT_ONCE, PERSISTENT(bind_requests),
                                            .call = both_ways};

CB_PROGRAM(latency_persistent, "Half the round trip between two ranks, on persistent requests.",
           "Latency Persistent", &cb_osu_latency, &ping_pong);
CB_PROGRAM(bw_persistent, "Bandwidth from one rank to another, on persistent requests.",
           "Bandwidth Persistent", &cb_osu_bandwidth, &stream);
CB_PROGRAM(bibw_persistent, "Total bandwidth of two ranks that send at once, on persistent requests.",
           "Bi-Directional Bandwidth Persistent", &cb_osu_bandwidth, &streams);

#ifdef CB_PARTITIONED
static void bind_partitions(struct cb_call *call)
{
    MPI_Count each = call->count / call->options.partitions;
    MPI_Precv_init(call->recv, call->options.partitions, each, call->type, call->peer, CB_DATA_TAG,
                   call->comm, MPI_INFO_NULL, call->requests);
    MPI_Psend_init(call->send, call->options.partitions, each, call->type, call->peer, CB_DATA_TAG,
                   call->comm, MPI_INFO_NULL, sends_of(call));
}

static void partitioned_round_trip(const struct cb_call *call)
{
    for (int leg = 0; leg < 2; leg++) {
        bool sends = (leg == 0) == call->leads;
        MPI_Request *request = sends ? sends_of(call) : call->requests;
        MPI_Start(request);
        for (int partition = 0; sends && partition < call->options.partitions; partition++)
            MPI_Pready(partition, *request);
        cb_compute(call);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
}

static const struct cb_operation partitioned = {CB_THERE_AND_BACK, PERSISTENT(bind_partitions),
                                                .data.partitioned = true, .call = partitioned_round_trip};

/* OSU's program of this name measures the overlap with computation, so that is what --like runs. */
static const struct cb_benchmark partitioned_overlap = {"partitioned_overlap", "Partitioned Latency",
                                                        &cb_osu_latency, &partitioned,
                                                        .overlap = CB_COMPUTE_IN_CALL};

CB_PROGRAM(partitioned_latency, "Half the round trip of a partitioned message between two ranks.",
           "Partitioned Latency", &cb_osu_latency, &partitioned, .under_like = &partitioned_overlap);
#endif
