/* How a benchmark is described. A description gives the buffer sizes, the MPI calls and the data to expect.
 * It knows nothing of options, clocks or printing. collective/bcast.c is a commented example.
 *
 *   operation   a pattern of communication, such as a broadcast
 *   family      the defaults that OSU or IMB share among several benchmarks: sizes, iterations, ranks
 *   benchmark   an operation in a family, with a name and a title
 *   program     an executable, which runs one benchmark or several */
#ifndef CB_BENCHMARK_H
#define CB_BENCHMARK_H

#include "common/call.h"

/* How many elements a rank sends and receives in one message or collective call. cb allocates the buffers. */
struct cb_shape {
    int64_t send, recv;
    bool in_place;    /* the input lies in the receive buffer */
    int64_t input_at; /* if in place: the element of the receive buffer at which the input begins */
};

/* For validation: where one block of the receive buffer comes from. It is `count` elements, which begin at
 * `offset` in the input of rank `first`. In a reduction, it combines those of the ranks `first` to `last`; if
 * last < first, it is the operator's neutral value. */
struct cb_origin {
    int64_t count, offset;
    int first, last;
    bool unused; /* nothing arrives in this block */
};

static inline struct cb_shape cb_no_data(const struct cb_call *call)
{
    (void)call;
    return (struct cb_shape){0};
}

static inline struct cb_origin cb_from(int rank, int64_t offset, int64_t count)
{
    return (struct cb_origin){.count = count, .offset = offset, .first = rank, .last = rank};
}

static inline struct cb_origin cb_unused(int64_t count)
{
    return (struct cb_origin){.count = count, .unused = true};
}

/* Which ranks work together. In this struct and the next two, a field that is left out has the common case.
 */
struct cb_operation_ranks {
    enum cb_grouping {
        CB_OWN_PATTERN, /* the operation chooses each rank's partners, as in a ring */
        CB_PAIRED,      /* ranks work in pairs. The leader sends first, and its time is the pair's */
        CB_COLLECTIVE,  /* all ranks make the same collective call */
    } grouping;
    bool rooted;
    bool symmetric;     /* both ranks of a pair send at once, so they start together and both are timed */
    bool neighbourhood; /* a neighbourhood collective, which needs call->neighbours */
    enum cb_worker_kind {
        CB_NO_WORKERS,
        CB_THREADS,
        CB_CHILD_PROCESSES
    } workers; /* what a rank starts beside itself */
};

/* What data moves, and how it is laid out. */
struct cb_operation_data {
    enum cb_sizes { CB_ANY_SIZE, CB_SIZELESS, CB_ONE_ELEMENT } sizes; /* a barrier is sizeless */
    bool reduces;
    bool swaps;           /* compare-and-swap: validated as a reduction is, but it has no operator */
    bool accumulates;     /* the result is added to what the first block of the receive buffer holds */
    bool allows_in_place; /* it can use MPI_IN_PLACE */
    /* The unit of the displacements that the call takes. They decide when it needs MPI's large-count form. */
    enum cb_displacements { CB_NO_DISPLACEMENTS, CB_IN_ELEMENTS, CB_IN_BYTES } displacements;
    /* Of a one-sided operation: which buffer is the MPI window. */
    enum cb_exposure { CB_TWO_SIDED, CB_EXPOSES_RECV, CB_EXPOSES_SEND } exposure;
    bool bound;       /* open() ties the operation to its buffers, as it does persistent requests */
    bool partitioned; /* a message is divided into call->options.partitions */
};

/* What one timed iteration consists of. */
struct cb_operation_timing {
    bool windowed;   /* call->window messages are in flight at once */
    bool round_trip; /* there and back, so the result is half the time. The reply may echo the message */
    bool touches;    /* it also writes what it sends and reads what it receives */
};

/* For a collective's algorithm and bus bandwidth, as nccl-tests defines them. Each bandwidth is its factor
 * times the message size over the time. */
struct cb_bus_factors {
    double algorithm, bus;
};

enum { CB_MAX_SIDES = 3 };

/* A pattern of communication. Every program that measures it shares the one description. */
struct cb_operation {
    struct cb_operation_ranks ranks;
    struct cb_operation_data data;
    struct cb_operation_timing timing;

    struct cb_shape (*shape)(const struct cb_call *call);

    /* The origin of block number `part` of the receive buffer. -c asks for blocks 0, 1, ... until they cover
     * the buffer. */
    struct cb_origin (*origin)(const struct cb_call *call, int part);

    /* One iteration. This is the timed region, so it must not allocate, print or validate. */
    void (*call)(const struct cb_call *call);

    /* Only for MPI's collectives. */
    const char *collective;                    /* the name of the MPI call in lower case, such as "bcast" */
    void (*begin)(const struct cb_call *call); /* starts the non-blocking form, as requests[0] */
    void (*bind)(const struct cb_call *call);  /* creates the persistent form, as requests[0] */
    struct cb_bus_factors (*bus)(const struct cb_call *call); /* NULL if it has no bus bandwidth */

    /* All that follows is optional. */

    /* How many messages count towards the bandwidth, for each one in the window. By default, one for each
     * pair. */
    int (*messages)(const struct cb_call *call);

    /* How many one-way trips an iteration is; the result is the time of one. By default 1, or 2 for an
     * iteration trip. */
    int (*legs)(const struct cb_call *call);

    /* Arranges the ranks in a grid and returns the number of its dimensions, or 0 if they make no grid. */
    int (*grid)(int ranks, int sides[CB_MAX_SIDES]);

    /* The remaining functions are called on all ranks, outside the timed region. */

    /* Called before and after each message size: the place for windows, topologies and threads. A one-sided
     * attach() allocates call->exposed.base if that is NULL. */
    void (*attach)(struct cb_call *call);
    void (*detach)(struct cb_call *call);

    /* Called before and after the iterations that share one root and one set of buffers. */
    void (*open)(struct cb_call *call);
    void (*close)(struct cb_call *call);

    /* Called before each iteration: the place to draw random partners. */
    void (*next)(const struct cb_call *call);

    /* Finishes what an iteration left under way, before its data is validated. */
    void (*complete)(const struct cb_call *call);

    /* Makes this rank's view of its buffers agree with its peers' view. Called after the rank has filled
     * them, and before it validates them. */
    void (*sync)(const struct cb_call *call);
};

enum cb_dialect { CB_OSU = 1, CB_IMB = 2 };

/* Which of IMB's programs. */
enum cb_imb_part { CB_IMB_MPI1, CB_IMB_NBC, CB_IMB_RMA, CB_IMB_EXT, CB_IMB_P2P, CB_IMB_MPI4 };

enum cb_metric {
    CB_LATENCY,   /* the mean time of a rank in the call */
    CB_BANDWIDTH, /* bytes over the time of the whole iteration */
    CB_RATE,      /* the same, and messages a second */
};

enum cb_ranks {
    CB_TWO_RANKS,   /* exactly two */
    CB_EVEN_RANKS,  /* all, in pairs */
    CB_ALL_RANKS,   /* all, at least two */
    CB_EQUAL_NODES, /* all, ordered by node; two nodes or more, with as many on each */
    CB_ONE_PAIR,    /* two of any number */
    CB_LADDER,      /* a table for each of 2, 4, 8, ... and all */
};

/* The conventions that the original suite shares among a group of its benchmarks. */
struct cb_family {
    enum cb_dialect dialect;
    enum cb_metric metric;
    enum cb_ranks ranks;
    bool pair_sweep; /* the user chooses the number of pairs and can sweep the window, as in osu_mbw_mr */
    int64_t max_bytes;
    int window;
    struct {
        int iterations, warmup;
    } small, large; /* OSU's counts up to 8 KiB, and beyond */
    struct {
        int iterations, volume_mib, seconds; /* the most for a size; 0 is no limit */
        bool to_nearest;                     /* the volume gives the nearest count, not the next below */
    } imb;
    int size_unit;           /* sizes are multiples of this, if not just of the datatype */
    bool classic_barrier;    /* the original puts MPI_Barrier between iterations */
    bool classic_whole_loop; /* the original times all iterations as one */
};

extern const struct cb_family cb_osu_latency, cb_osu_multi_latency, cb_osu_bandwidth, cb_osu_message_rate,
    cb_osu_fan;
extern const struct cb_family cb_osu_collective, cb_osu_barrier;
extern const struct cb_family cb_imb_single_transfer, cb_imb_parallel_transfer, cb_imb_message_rate;
extern const struct cb_family cb_imb_collective;
extern const struct cb_family cb_imb_rma_pair, cb_imb_rma_group, cb_imb_rma_overlap, cb_imb_ext_pair,
    cb_imb_ext_group;
extern const struct cb_family cb_imb_p2p_pairs, cb_imb_p2p_group;

/* How IMB's one-sided benchmarks repeat an access. */
enum cb_mode {
    CB_NO_MODE,
    CB_NON_AGGREGATE, /* each is completed by itself, so fewer are made */
    CB_AGGREGATE,     /* an iteration is many, completed at once, and the figure is the time of one */
};

/* Which of a collective's MPI calls is measured. */
enum cb_form { CB_BLOCKING, CB_NONBLOCKING, CB_PERSISTENT };

/* With overlap, each size is measured twice: first the call alone, and then with computation that takes as
 * long. */
enum cb_overlap_kind {
    CB_NO_OVERLAP,
    CB_COMPUTE_BEFORE_WAIT, /* cb starts the collective, computes, and waits */
    CB_COMPUTE_IN_CALL,     /* the operation calls cb_compute() where it wants the computation */
};

struct cb_benchmark {
    const char *name;  /* in result files */
    const char *title; /* in the original's table */
    const struct cb_family *family;
    const struct cb_operation *operation;
    enum cb_form form;
    enum cb_overlap_kind overlap;
    bool on_request;           /* not in its program's default set */
    bool untyped;              /* its table names no datatype unless the user chooses one */
    bool size_is_share;        /* reduce-scatter: the size is a rank's share, as it always is in IMB */
    bool one_origin;           /* one-sided: only the first rank's time counts, since the others do nothing */
    enum cb_win_kind win_kind; /* one-sided: the defaults, if not "allocate" and "flush" */
    enum cb_epoch epoch;
    enum cb_mode mode;
    bool has_modes;                         /* its table says which this is */
    const struct cb_benchmark *second_mode; /* whose table follows each of this one's */
    const struct cb_benchmark *original; /* what --like measures instead, if the original is another test */
    const char *remarks;                 /* lines that follow its name in IMB's header */
};

/* What the benchmark needs instead of this many ranks, such as "an even number of"; NULL if they will do. */
const char *cb_ranks_needed(const struct cb_benchmark *benchmark, int ranks);

struct cb_error;
struct cb_identities;
struct cb_job;
struct cb_launch;
struct cb_option;
struct cb_settings;
struct cb_view;

/* A program that does not print one of OSU and IMB' tables, such as cb_check. */
struct cb_tool {
    const char *title;   /* of the OSU program that it replaces, if any */
    const char *options; /* the names of the common ones that it takes, separated by spaces */
    /* Its CSV file's first columns, and those that may be absent from a file that it appends to; see csv.h.
     * NULL if it writes rows like a benchmark's. */
    const char *csv_heading, *csv_later_columns;
    const struct cb_view *view; /* if it prints its rows through the report */

    /* Optional: its own options, ending with an empty row, and the defaults of the struct that they fill.
     * The settings' `own` points to that struct, which must be plain data. */
    const struct cb_option *own_options;
    const void *own_defaults;
    size_t own_bytes;

    /* The names that it takes as words, ending with NULL; or NULL. The settings say which were chosen. */
    const char *const *operands;
    bool ignores_others; /* as its original does with every word; but cb's own options are never ignored */
    bool one_method;     /* its tables are measured as a benchmark's are, so header and run record say how */

    /* Optional. Called on all ranks before any collective call, each with its own reading of the options. */
    void (*connect)(const struct cb_settings *settings, double timeout_s, struct cb_identities *identities);

    /* Optional. Adds its own defaults to the settings, which are read-only from then on. */
    bool (*complete)(struct cb_settings *settings, struct cb_error *error);

    /* Called on all ranks once they know their placement. The launch is described on rank 0 only. */
    void (*run)(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error);
};

struct cb_program {
    const char *name;
    const char *summary; /* for --help */
    const struct cb_benchmark *benchmarks;
    int benchmark_count;
    const struct cb_tool *tool; /* instead of benchmarks */
    enum cb_imb_part part;
    const char *refusal; /* why this build cannot run it */
};

/* Defines the program cb_NAME, which measures one benchmark. The rest are its fields, from the title on. */
#define CB_PROGRAM(NAME, SUMMARY, ...)                                                                       \
    static const struct cb_benchmark NAME##_benchmark = {.name = #NAME, __VA_ARGS__};                        \
    const struct cb_program cb_program_##NAME = {                                                            \
        .name = "cb_" #NAME, .summary = SUMMARY, .benchmarks = &NAME##_benchmark, .benchmark_count = 1}

static inline bool cb_is_paired(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->ranks.grouping == CB_PAIRED;
}

static inline bool cb_is_collective(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->ranks.grouping == CB_COLLECTIVE;
}

static inline bool cb_is_one_sided(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->data.exposure != CB_TWO_SIDED;
}

static inline bool cb_is_sizeless(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->data.sizes == CB_SIZELESS;
}

static inline bool cb_is_two_sided_latency(const struct cb_benchmark *benchmark)
{
    return benchmark->family->metric == CB_LATENCY && !cb_is_collective(benchmark) &&
           !cb_is_one_sided(benchmark);
}

static inline const char *cb_suite_name(enum cb_dialect dialect)
{
    return dialect == CB_IMB ? "imb" : "osu";
}

static inline bool cb_has_one_method(const struct cb_program *program)
{
    return !program->tool || program->tool->one_method;
}

/* cb_imb is two of IMB's programs. */
static inline int cb_part_of(const struct cb_program *program, const struct cb_benchmark *benchmark)
{
    return !program->part && benchmark->form == CB_NONBLOCKING ? CB_IMB_NBC : program->part;
}

static inline enum cb_dialect cb_dialect_of(const struct cb_program *program)
{
    return program->tool ? CB_OSU : program->benchmarks[0].family->dialect;
}

#endif
