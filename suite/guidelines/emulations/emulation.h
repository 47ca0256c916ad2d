/* Ways to get a collective's result from other collectives.
 *
 * An emulation stands in for the call() of the library's operation, whose shape and origin hold for it too.
 * What a replacement could keep with the communicator is made beforehand, in the workspace. What it would
 * have to do in each call is timed: copying, padding, filling in counts, making datatypes.
 *
 * Reductions must commute, no call is in place, and the count times the ranks must fit an int. */
#ifndef CB_GUIDELINES_EMULATIONS_EMULATION_H
#define CB_GUIDELINES_EMULATIONS_EMULATION_H

#include "collective/collective.h"
#include "suite/guidelines/emulations/nodes.h"

/* The state of an emulation's call. */
struct cb_workspace {
    struct cb_nodes nodes;
    int *counts, *displacements; /* room for one of each a rank */
    void *scratch;
    const struct cb_operation *library;
};

struct cb_emulation {
    const char *name;
    void (*call)(const struct cb_call *call);
    int64_t (*scratch)(const struct cb_call *call); /* the elements that this rank needs; NULL for none */
    unsigned needs;                                 /* enum cb_need */
    int pieces;                                     /* if it is the same operation in so many calls */
};

struct cb_emulated {
    const struct cb_operation *library;
    const struct cb_emulation *emulations; /* the last has no name */
};

extern const struct cb_emulated cb_emulated_allgather, cb_emulated_allreduce, cb_emulated_alltoall,
    cb_emulated_bcast, cb_emulated_gather, cb_emulated_reduce, cb_emulated_reduce_scatter_block,
    cb_emulated_scan, cb_emulated_scatter;

/* For any operation whose count is at least the number of pieces. The last has no name. */
extern const struct cb_emulation cb_in_pieces[];

#endif
