/* A shim is a library for LD_PRELOAD that does one thing to chosen MPI calls. Shims can be stacked: the
 * first in LD_PRELOAD is nearest to the program. These variables choose the calls, where NAME is the shim's:
 *
 *   SHIM_NAME_CALLS      names separated by commas, such as MPI_Send,MPI_Recv, or "all" (none)
 *   SHIM_NAME_RANK       only on this rank of MPI_COMM_WORLD (all)
 *   SHIM_NAME_COMM       "harness" for cb's own traffic, or "any" (the benchmark's calls only)
 *   SHIM_NAME_MIN_BYTES  only messages of at least this size (0)
 *   SHIM_NAME_MAX_BYTES  and at most this (no limit)
 *   SHIM_NAME_SKIP       let this many chosen calls pass first (0)
 *   SHIM_NAME_LIMIT      act on at most this many (no limit)
 *   SHIM_NAME_EVERY      of those, only on every Nth (1)
 *
 * Calls that complete requests, such as MPI_Wait, belong to the last call that began one. A large-count or
 * MPIX_ form goes by the plain MPI_ name. MPI_Start is described by the call that made its request. */
#ifndef SHIM_H
#define SHIM_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Stacked shims must not bind to each other's symbols. */
#pragma GCC visibility push(hidden)

struct shim_call {
    const char *name;
    const MPI_Comm *comm;
    const void *send;
    void *recv;    /* of several blocks, the last; NULL where nothing is received */
    int64_t count; /* of one block */
    MPI_Datatype type;
    const int *root, *peer;
    bool begins;     /* begins a request */
    bool completes;  /* completes requests, or tries to */
    bool prepares;   /* makes a persistent request */
    bool one_sided;  /* begins or completes accesses to a window, not requests */
    const int *flag; /* where a polling call says whether it succeeded */
    const MPI_Request *requests;
    int request_count;
};

/* Each shim defines these. The hooks see chosen calls only. */
extern const char shim_name[];
void shim_before(const struct shim_call *call);
void shim_after(const struct shim_call *call);

bool shim_chooses(const struct shim_call *call);

/* The value of SHIM_NAME_<key>. */
const char *shim_text(const char *key, const char *otherwise);
int64_t shim_number(const char *key, int64_t otherwise);

int shim_world_rank(void);
int64_t shim_bytes(const struct shim_call *call);

/* CLOCK_REALTIME, which the nodes of the test cluster share whatever their other clocks say. */
int64_t shim_now_ns(void);

#pragma GCC visibility pop

#endif
