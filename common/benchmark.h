/* How a benchmark is described. It gives buffer shapes, the MPI calls and the data to expect; it knows
 * nothing of options, clocks or printing. */
#ifndef CB_BENCHMARK_H
#define CB_BENCHMARK_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All that an operation needs for one round, on one rank. The core fills it in. */
struct cb_call {
    MPI_Comm comm;
    int rank, ranks;
    int root;      /* rooted operations */
    int peer;      /* paired operations: the partner, */
    bool leads;    /* and whether this rank is the one that sends first */
    bool echoes;   /* the partner sends back what it received, not data of its own */
    bool in_place; /* the user asked for MPI_IN_PLACE */

    int count; /* the table's size, in elements */
    MPI_Datatype type;
    MPI_Op op;
    void *send, *recv; /* send is MPI_IN_PLACE if the shape says so */

    int window;            /* messages a round; 1 unless the operation is windowed */
    void **sends, **recvs; /* a buffer for each of them, not always distinct */
    MPI_Request *requests; /* two for each of them */

    void *state; /* the operation's own, from open() to close() */
};

/* The elements that a rank sends and receives in one message or collective call. */
struct cb_shape {
    int64_t send, recv;
    bool in_place;    /* the input lies in the receive buffer, */
    int64_t input_at; /* from this element on */
};

/* Where a stretch of the receive buffer comes from: `count` elements at `offset` in the input of rank
 * `first`, or the reduction of those of ranks first to last. */
struct cb_origin {
    int64_t count, offset;
    int first, last;
};

enum cb_trait {
    CB_PAIRED = 1 << 0,     /* ranks work in pairs, and the leader's time is the pair's */
    CB_COLLECTIVE = 1 << 1, /* all ranks work together */
    CB_ROOTED = 1 << 2,
    CB_REDUCES = 1 << 3,
    CB_IN_PLACE = 1 << 4,   /* can use MPI_IN_PLACE */
    CB_WINDOWED = 1 << 5,   /* a round is a window of messages */
    CB_ROUND_TRIP = 1 << 6, /* there and back: the figure is half the round, and the reply can be an echo */
    CB_PAIR_SWEEP = 1 << 7, /* the user chooses the number of pairs and can sweep the window */
};

/* A pattern of communication. Every program that measures it shares the one description. */
struct cb_operation {
    unsigned traits;
    const char *collective; /* as the MPI call is named, such as "bcast"; NULL for others */
    struct cb_shape (*shape)(const struct cb_call *call);

    /* The origin of stretch number `part` of the receive buffer. Asked until the buffer is covered. */
    struct cb_origin (*origin)(const struct cb_call *call, int part);

    /* One round. This is the timed region: no allocation, printing or checking. */
    void (*call)(const struct cb_call *call);

    /* Optional and untimed: called on all ranks once size, root and buffers are known, and before they
     * change. The place for displacement arrays, persistent requests and the like. */
    void (*open)(struct cb_call *call);
    void (*close)(struct cb_call *call);
};

enum cb_dialect { CB_OSU = 1, CB_IMB = 2 };

enum cb_figure {
    CB_LATENCY,   /* the mean time of a rank in the call */
    CB_BANDWIDTH, /* bytes over the time of the whole round */
    CB_RATE,      /* the same, and messages a second */
};

enum cb_ranks {
    CB_TWO_RANKS,  /* exactly two */
    CB_EVEN_RANKS, /* all, in pairs */
    CB_ALL_RANKS,  /* all, at least two */
    CB_ONE_PAIR,   /* two of any number */
    CB_LADDER,     /* a table for each of 2, 4, 8, ... and all */
};

/* The conventions that the original suite shares among a group of its benchmarks. */
struct cb_family {
    enum cb_dialect dialect;
    enum cb_figure figure;
    enum cb_ranks ranks;
    unsigned traits; /* beyond those of the operation */
    int64_t max_bytes;
    int window;
    struct {
        int rounds, warmup;
    } small, large;          /* OSU's counts up to 8 KiB, and beyond; IMB has a formula instead */
    bool classic_barrier;    /* the original puts MPI_Barrier between rounds */
    bool classic_whole_loop; /* the original times all rounds as one */
};

extern const struct cb_family cb_osu_latency, cb_osu_bandwidth, cb_osu_message_rate, cb_osu_collective;
extern const struct cb_family cb_imb_single_transfer, cb_imb_message_rate;

struct cb_benchmark {
    const char *name;  /* in result files */
    const char *title; /* in the original's table */
    const struct cb_family *family;
    const struct cb_operation *operation;
};

struct cb_error;
struct cb_job;
struct cb_launch;
struct cb_settings;

/* A program that does not print one of the originals' tables, such as cb_check. */
struct cb_tool {
    const char *options;     /* the names of those it takes, separated by spaces */
    const char *csv_heading; /* a whole line; NULL if it writes rows like a benchmark's */

    /* Optional. Called on all ranks before any other message, each with its own reading of the options. */
    void (*greet)(const struct cb_settings *settings, double timeout_s);

    /* Called on all ranks once they know their placement. The launch is described on rank 0 only. */
    void (*run)(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error);
};

struct cb_program {
    const char *name;
    const char *summary; /* for --help */
    const struct cb_benchmark *benchmarks;
    int benchmark_count;
    const struct cb_tool *tool; /* instead of benchmarks */
};

/* Defines the program cb_NAME, which measures one benchmark. */
#define CB_PROGRAM(name, title, family, operation, summary)                                                  \
    static const struct cb_benchmark name##_benchmark = {#name, title, &(family), &(operation)};             \
    const struct cb_program cb_program_##name = {"cb_" #name, summary, &name##_benchmark, 1, NULL}

static inline bool cb_has(const struct cb_benchmark *benchmark, unsigned traits)
{
    return ((benchmark->operation->traits | benchmark->family->traits) & traits) != 0;
}

static inline enum cb_dialect cb_dialect_of(const struct cb_program *program)
{
    return program->tool ? CB_OSU : program->benchmarks[0].family->dialect;
}

#endif
