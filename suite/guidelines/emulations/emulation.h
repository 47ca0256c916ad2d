/* Emulations: ways to compute a collective's result from other collectives.
 *
 * An emulation replaces the call() of the library's operation. It has the same buffers and must give the same
 * data, so the operation's shape() and origin() hold for it too.
 *
 * The comparison must be fair to the library. What a real implementation could keep with the communicator is
 * prepared beforehand, in the workspace. What it would have to do in every call is timed: copying, padding,
 * filling in counts and making datatypes.
 *
 * Emulations assume that the reduction commutes, that no call is in place, and that the count times the
 * number of ranks fits an int. */
#ifndef CB_GUIDELINES_EMULATIONS_EMULATION_H
#define CB_GUIDELINES_EMULATIONS_EMULATION_H

#include "collective/collective.h"
#include "suite/guidelines/emulations/nodes.h"

/* An emulation finds this in call->state. */
struct cb_workspace {
    struct cb_nodes nodes;
    int *counts, *displacements;        /* for calls such as MPI_Gatherv; an entry for each rank */
    void *scratch;                      /* a temporary buffer, in the same kind of memory as the messages */
    const struct cb_operation *library; /* the operation that is being emulated */
};

struct cb_emulation {
    const char *name;
    void (*call)(const struct cb_call *call);
    int64_t (*scratch)(const struct cb_call *call); /* elements of scratch on this rank; NULL for none */
    unsigned needs;                                 /* bits of enum cb_need */
    int pieces;                                     /* in cb_in_pieces: the number of calls */
};

/* A collective and its emulations. */
struct cb_emulated {
    const struct cb_operation *library;
    const struct cb_emulation *emulations; /* ends with an empty entry */
};

extern const struct cb_emulated cb_emulated_allgather, cb_emulated_allreduce, cb_emulated_alltoall,
    cb_emulated_bcast, cb_emulated_gather, cb_emulated_reduce, cb_emulated_reduce_scatter_block,
    cb_emulated_scan, cb_emulated_scatter;

/* The library's call in several pieces. These suit any operation whose count is at least the number of
 * pieces. Ends with an empty entry. */
extern const struct cb_emulation cb_in_pieces[];

#endif
