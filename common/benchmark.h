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

/* How many elements a rank sends and receives in one message or one collective call. cb allocates the
 * buffers. */
struct cb_shape {
    int64_t send, recv;
    bool in_place;    /* the input lies in the receive buffer */
    int64_t input_at; /* if in place: the element of the receive buffer at which the input begins */
};

/* For validation: where one block of the receive buffer comes from. (This is not the "origin" of MPI's
 * one-sided calls.) For example, block 2 of an allgather has first = last = 2 and offset = 0. */
struct cb_origin {
    int64_t count;  /* elements in the block */
    int64_t offset; /* the element of the sender's input at which they begin */
    /* The sender is rank `first`. In a reduction, the block combines the inputs of the ranks `first` to
     * `last`. If last < first, it holds the operator's neutral value. */
    int first, last;
    bool unused; /* nothing arrives in this block, so it is not compared */
};

/* The shape of an operation without buffers. */
static inline struct cb_shape cb_no_data(const struct cb_call *call)
{
    (void)call;
    return (struct cb_shape){0};
}

/* A block that is a copy of part of one rank's input. */
static inline struct cb_origin cb_from(int rank, int64_t offset, int64_t count)
{
    return (struct cb_origin){.count = count, .offset = offset, .first = rank, .last = rank};
}

static inline struct cb_origin cb_unused(int64_t count)
{
    return (struct cb_origin){.count = count, .unused = true};
}

enum cb_grouping {
    CB_OWN_PATTERN, /* the operation chooses each rank's partners, as in a ring */
    CB_PAIRED,      /* in each pair, the leader sends first and the follower answers; the leader is timed */
    CB_COLLECTIVE,  /* all ranks make the same collective call */
};

enum cb_worker_kind { CB_NO_WORKERS, CB_THREADS, CB_CHILD_PROCESSES };

/* Which ranks work together. In this struct and the next two, a field that is left out has the common
 * case. */
struct cb_operation_ranks {
    enum cb_grouping grouping;
    bool rooted;        /* it uses call->root */
    bool symmetric;     /* both ranks of a pair send at once, so they start together and both are timed */
    bool neighbourhood; /* a neighbourhood collective, which needs call->neighbours */
    enum cb_worker_kind workers; /* what each rank starts in addition to itself */
};

/* What data moves, and how it is laid out. */
struct cb_operation_data {
    enum cb_sizes { CB_ANY_SIZE, CB_SIZELESS, CB_ONE_ELEMENT } sizes; /* a barrier is sizeless */
    bool reduces;                                                     /* it combines elements with call->op */
    bool swaps;           /* compare-and-swap: validated as a reduction is, but it has no operator */
    bool accumulates;     /* the result is added to what the first block of the receive buffer holds */
    bool allows_in_place; /* it can use MPI_IN_PLACE */
    /* The unit of the displacements that the call takes. They decide when it needs MPI's large-count form. */
    enum cb_displacements { CB_NO_DISPLACEMENTS, CB_IN_ELEMENTS, CB_IN_BYTES } displacements;
    /* Of a one-sided operation: which buffer is the MPI window. A put exposes the receive buffer, and a get
     * the send buffer. */
    enum cb_exposure { CB_TWO_SIDED, CB_EXPOSES_RECV, CB_EXPOSES_SEND } exposure;
    bool binds_buffers; /* open() makes persistent requests, so it is called again if the buffers change */
    bool any_layer;     /* it uses only the functions of messages.h that also work on a raw layer */
    bool partitioned;   /* a message is divided into call->options.partitions */
};

/* What one timed iteration consists of. */
struct cb_operation_timing {
    bool windowed;   /* call->window messages are in flight at once */
    bool round_trip; /* a message and its reply, so the result is half the time */
    bool touches;    /* it also writes what it sends and reads what it receives, as in IMB-P2P */
};

/* For a collective's algorithm and bus bandwidth, as nccl-tests defines them. Each bandwidth is its factor
 * times the message size over the time. The algorithm bandwidth counts the whole array. The bus bandwidth
 * counts what must cross one rank's link, so it can be compared with the link's rate. */
struct cb_bus_factors {
    double algorithm, bus;
};

/* The dimensions that an operation's grid() may have. */
enum { CB_MAX_SIDES = 3 };

/* A pattern of communication. Every program that measures it shares the one description. */
struct cb_operation {
    struct cb_operation_ranks ranks;
    struct cb_operation_data data;
    struct cb_operation_timing timing;

    /* REQUIRED. plan.c refuses a description that lacks a function which the run would call. */

    /* The buffers that this rank needs. */
    struct cb_shape (*shape)(const struct cb_call *call);

    /* Which rank's input should have arrived in this block of the receive buffer. -c asks for blocks 0,
     * 1, ... until they cover the buffer. A sizeless operation has no such function. */
    struct cb_origin (*origin)(const struct cb_call *call, int block);

    /* One iteration. This is the timed region, so it must not allocate, print or validate. */
    void (*call)(const struct cb_call *call);

    /* FOR COLLECTIVES: these four fields, and no others. `nonblocking` and `persistent` are needed only if a
     * benchmark has that `form`. */

    const char *collective; /* the name of the MPI call in lower case, such as "bcast" */
    void (*nonblocking)(const struct cb_call *call); /* starts the non-blocking form, as requests[0] */
    void (*persistent)(const struct cb_call *call);  /* creates the persistent form, as requests[0] */
    struct cb_bus_factors (*bus)(const struct cb_call *call); /* NULL if it has no bus bandwidth */

    /* OPTIONAL, FOR ANY OPERATION: all the remaining fields. */

    /* How many messages count towards the bandwidth when the window is 1. By default, one for each pair. */
    int (*messages)(const struct cb_call *call);

    /* How many one-way trips an iteration consists of. The result is the time of one. By default it is 1, or
     * 2 for a round trip. */
    int (*legs)(const struct cb_call *call);

    /* Arranges the ranks in a grid and returns the number of its dimensions, or 0 if they make no grid. */
    int (*grid)(int ranks, int sides[CB_MAX_SIDES]);

    /* The functions from here on are called on all ranks, outside the timed region. */

    /* Called before and after each message size: the place for MPI windows, topologies and threads. A
     * one-sided attach() allocates call->exposed.base if that is NULL. */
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

/* Whose options, defaults and tables a benchmark has: the OSU Micro-Benchmarks' or the Intel MPI
 * Benchmarks'. */
enum cb_dialect { CB_OSU = 1, CB_IMB = 2 };

/* Which of IMB's programs. */
enum cb_imb_part { CB_IMB_MPI1, CB_IMB_NBC, CB_IMB_RMA, CB_IMB_EXT, CB_IMB_P2P, CB_IMB_MPI4 };

/* What the main column of a table shows. */
enum cb_metric {
    CB_LATENCY,   /* the mean time of a rank in the call */
    CB_BANDWIDTH, /* bytes over the time of the whole iteration */
    CB_RATE,      /* the same, and messages a second */
};

/* Which of the job's ranks take part. */
enum cb_ranks {
    CB_TWO_RANKS,   /* exactly two */
    CB_EVEN_RANKS,  /* all, in pairs */
    CB_ALL_RANKS,   /* all, at least two */
    CB_EQUAL_NODES, /* all, ordered by node; needs two nodes or more, with equally many ranks on each */
    CB_ONE_PAIR,    /* two, while any others are idle */
    CB_DOUBLING,    /* a table for each of 2, 4, 8, ... ranks, and one for all, as in IMB */
};

/* The defaults that OSU or IMB share among several of their benchmarks. common/families.c has them all. */
struct cb_family {
    enum cb_dialect dialect;
    enum cb_metric metric;
    enum cb_ranks ranks;
    bool has_pair_options; /* it takes osu_mbw_mr's -p, -R and -V, and prints that program's header */
    int64_t max_bytes;     /* the top of the default range of sizes */
    int window;            /* messages in flight, for a windowed operation */
    struct {
        int iterations, warmup;
    } small, large; /* OSU's counts for sizes up to 8 KiB, and for larger ones */
    struct {
        int iterations, volume_mib, seconds; /* IMB's limits for one size; 0 is no limit */
        bool rounds_to_nearest; /* the volume is turned into the nearest count, not the next lower one */
    } imb;
    int size_unit;           /* sizes are multiples of this many bytes, as well as of the datatype; or 0 */
    bool classic_barrier;    /* OSU or IMB calls MPI_Barrier between iterations */
    bool classic_whole_loop; /* IMB times all iterations as one */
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
    CB_NON_AGGREGATE, /* an iteration is one access and its flush or fence */
    CB_AGGREGATE,     /* an iteration is many accesses and one flush or fence; the result is per access */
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
    const char *title; /* in the header of OSU's or IMB's table */
    const struct cb_family *family;
    const struct cb_operation *operation;
    enum cb_form form;
    enum cb_overlap_kind overlap;
    bool on_request;           /* its program runs it only if the user names it */
    bool untyped;              /* its table names no datatype unless the user chooses one */
    bool size_is_share;        /* reduce-scatter: the size is a rank's share, as it always is in IMB */
    bool one_origin;           /* one-sided: only the first rank's time counts, since the others do nothing */
    enum cb_win_kind win_kind; /* one-sided: the default of -w, if it is not "allocate" */
    enum cb_epoch epoch;       /* one-sided: the default of -s, if it is not "flush" */
    enum cb_mode mode;
    bool has_modes;                         /* IMB measures it in both modes, and its table names the mode */
    const struct cb_benchmark *second_mode; /* the other mode, whose table follows each table of this one */
    const struct cb_benchmark *under_like;  /* measured instead under --like, if OSU's test is another one */
    const char *remarks;                    /* lines that follow its name in IMB's header */
};

/* Returns NULL if the benchmark can run on this many ranks. Otherwise it returns what is needed, in words
 * that fit "requires ... processes", such as "an even number of". */
const char *cb_ranks_needed(const struct cb_benchmark *benchmark, int ranks);

struct cb_error;
struct cb_identities;
struct cb_job;
struct cb_launch;
struct cb_option;
struct cb_settings;
struct cb_view;

/* A program that does something other than print one of OSU's or IMB's tables, such as cb_check. */
struct cb_tool {
    const char *title;   /* of the OSU program that it replaces, or NULL */
    const char *options; /* the names of the common options that it takes, separated by spaces */

    /* The first columns of its CSV file, and the columns that may be absent from a file that it appends to;
     * see common/report/csv.h. NULL if it writes rows like a benchmark's. */
    const char *csv_heading, *csv_later_columns;
    const struct cb_view *view; /* if it prints its rows through the report */

    /* Optional: a table of its own options, which ends with an empty row. They fill in a struct of the tool's
     * own, which must be plain data. settings->own points to that struct. */
    const struct cb_option *own_options;
    const void *own_defaults; /* the struct before any option is read */
    size_t own_bytes;         /* its size */

    /* Optional: the names that it takes as operands, ending with NULL. settings->chosen says which were
     * given. */
    const char *const *operands;
    bool ignores_others; /* it ignores other words, as OSU's program does, except for cb's own options */
    bool one_method; /* it measures all rows by one method, which the header and the run record then state */

    /* Optional. Called in every process if the options are valid. Returns true if it has done all that they
     * ask for, and MPI is then never started. */
    bool (*instead_of_mpi)(const struct cb_settings *settings, struct cb_error *error);

    /* Optional. Called on the launcher's first rank before MPI starts, if the options are valid. */
    void (*before_mpi)(const struct cb_settings *settings);

    /* Optional. Called on all ranks before any collective call. Each rank has its own reading of the
     * options. Returns the communicator of the ranks that go on, which then make up the job. */
    MPI_Comm (*connect)(const struct cb_settings *settings, double timeout_s,
                        struct cb_identities *identities);

    /* Optional. Adds the tool's own defaults to the settings. */
    bool (*complete)(struct cb_settings *settings, struct cb_error *error);

    /* Called on all ranks once they know their placement. Only rank 0's `launch` has been described. */
    void (*run)(struct cb_launch *launch, const struct cb_job *job, struct cb_error *error);
};

struct cb_program {
    const char *name;
    const char *summary; /* for --help */
    const struct cb_benchmark *benchmarks;
    int benchmark_count;
    const struct cb_tool *tool; /* instead of benchmarks */
    enum cb_imb_part part;
    const char *refusal; /* why this build cannot run the program, or NULL */
};

/* Defines the program cb_NAME, which measures one benchmark. The remaining arguments are the fields of its
 * struct cb_benchmark, from the title on. */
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

/* Which of IMB's programs has the benchmark. cb_imb stands for both IMB-MPI1 and IMB-NBC. */
static inline int cb_part_of(const struct cb_program *program, const struct cb_benchmark *benchmark)
{
    return !program->part && benchmark->form == CB_NONBLOCKING ? CB_IMB_NBC : program->part;
}

static inline enum cb_dialect cb_dialect_of(const struct cb_program *program)
{
    return program->tool ? CB_OSU : program->benchmarks[0].family->dialect;
}

#endif
