/* How a benchmark is described. It gives buffer shapes, the MPI calls and the data to expect; it knows
 * nothing of options, clocks or printing. */
#ifndef CB_BENCHMARK_H
#define CB_BENCHMARK_H

#include "common/call.h"

/* The elements that a rank sends and receives in one message or collective call. */
struct cb_shape {
    int64_t send, recv;
    bool in_place;    /* the input lies in the receive buffer, */
    int64_t input_at; /* from this element on */
};

/* Where a stretch of the receive buffer comes from: `count` elements at `offset` in the input of rank
 * `first`, or the reduction of those of ranks first to last, which may be none. */
struct cb_origin {
    int64_t count, offset;
    int first, last;
    bool unused; /* nothing arrives there */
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

enum cb_trait {
    CB_PAIRED = 1 << 0,     /* ranks work in pairs, and the leader's time is the pair's */
    CB_COLLECTIVE = 1 << 1, /* all ranks work together */
    CB_ROOTED = 1 << 2,
    CB_REDUCES = 1 << 3,
    CB_IN_PLACE = 1 << 4,   /* can use MPI_IN_PLACE */
    CB_WINDOWED = 1 << 5,   /* a round is a window of messages */
    CB_ROUND_TRIP = 1 << 6, /* there and back: the figure is half the round, and the reply can be an echo */
    CB_PAIR_SWEEP = 1 << 7, /* the user chooses the number of pairs and can sweep the window */
    CB_SYMMETRIC = 1 << 8,  /* both ranks of a pair send at once, so both are timed and they start together */
    CB_SIZELESS = 1 << 9,   /* moves no data */
    CB_ONE_ELEMENT = 1 << 10, /* its only size is that of the datatype */
    CB_DISPLACED = 1 << 11,   /* takes displacements, in elements */
    CB_BYTE_DISPLACED = 1 << 12,
    CB_ACCUMULATES = 1 << 13,  /* adds to the first stretch of the receive buffer */
    CB_BOUND = 1 << 14,        /* open() ties it to its buffers, as persistent requests are */
    CB_EXPOSES_RECV = 1 << 15, /* one-sided: which buffer is the window */
    CB_EXPOSES_SEND = 1 << 16,
    CB_ONE_SIDED = CB_EXPOSES_RECV | CB_EXPOSES_SEND,
    CB_NEIGHBOURLY = 1 << 17,
    CB_THREADED = 1 << 18,
    CB_FORKS = 1 << 19,
    CB_PARTITIONED = 1 << 20,
    CB_NONBLOCKING = 1 << 21, /* these three choose among a collective's forms */
    CB_OVERLAPS = 1 << 22,    /* non-blocking, with work beside it */
    CB_PERSISTENT = 1 << 23,
    CB_ON_REQUEST = 1 << 24,     /* not in its program's default set */
    CB_UNTYPED = 1 << 25,        /* its table names no datatype unless one is chosen */
    CB_SWAPS = 1 << 26,          /* treats data as a reduction does, but has no operator */
    CB_SIZED_BY_SHARE = 1 << 27, /* reduce-scatter: the size is a rank's share, as it always is in IMB */
    CB_ONE_ORIGIN = 1 << 28, /* one-sided: only the first rank's time counts, since the others do nothing */
    CB_WORKS = 1 << 29,      /* is measured twice, and work() takes time only in the second pass */
    CB_TOUCHES = 1 << 30,    /* writes what it sends and reads what it receives, on the clock */
};

enum { CB_MOST_SIDES = 3 };

/* A pattern of communication. Every program that measures it shares the one description. */
struct cb_operation {
    unsigned traits;
    const char *collective; /* as the MPI call is named, such as "bcast"; NULL for others */
    struct cb_shape (*shape)(const struct cb_call *call);

    /* The origin of stretch number `part` of the receive buffer. Asked until the buffer is covered. */
    struct cb_origin (*origin)(const struct cb_call *call, int part);

    /* One round. This is the timed region: no allocation, printing or checking. */
    void (*call)(const struct cb_call *call);

    /* A collective's other forms: each leaves its request in requests[0]. */
    void (*begin)(const struct cb_call *call);
    void (*bind)(const struct cb_call *call);

    /* Optional. The messages that count towards bandwidth, for each of the window: by default one a pair.
     * And how many one-way trips a round is: by default one, or two for a round trip. */
    int (*messages)(const struct cb_call *call);
    int (*legs)(const struct cb_call *call);

    /* Optional and untimed, called on all ranks. The first two enclose a size: the place for windows,
     * topologies and threads. attach() allocates `exposed` if that is NULL. The others enclose each root and
     * set of buffers. */
    void (*attach)(struct cb_call *call);
    void (*detach)(struct cb_call *call);
    void (*open)(struct cb_call *call);
    void (*close)(struct cb_call *call);

    /* Optional and untimed, called before each round: the place to draw partners. */
    void (*next)(const struct cb_call *call);

    /* Optional. Lays the ranks out in a grid, and returns its dimensions; or 0 if they make none. */
    int (*grid)(int ranks, int sides[CB_MOST_SIDES]);

    /* Optional and untimed: finishes what a round left under way, before its data is checked. */
    void (*complete)(const struct cb_call *call);

    /* Optional and untimed: makes this rank's view of its buffers agree with its peers', after it has filled
     * them and before it checks them. */
    void (*sync)(const struct cb_call *call);
};

enum cb_dialect { CB_OSU = 1, CB_IMB = 2 };

/* Which of IMB's programs. */
enum cb_imb_part { CB_IMB_MPI1, CB_IMB_NBC, CB_IMB_RMA, CB_IMB_EXT, CB_IMB_P2P, CB_IMB_MPI4 };

enum cb_figure {
    CB_LATENCY,   /* the mean time of a rank in the call */
    CB_BANDWIDTH, /* bytes over the time of the whole round */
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
    enum cb_figure figure;
    enum cb_ranks ranks;
    unsigned traits; /* beyond those of the operation */
    int64_t max_bytes;
    int window;
    struct {
        int rounds, warmup;
    } small, large; /* OSU's counts up to 8 KiB, and beyond */
    struct {
        int rounds, volume_mib, seconds; /* the most for a size; 0 is no limit */
        bool to_nearest;                 /* the volume gives the nearest count, not the next below */
    } imb;
    int size_unit;           /* sizes are multiples of this, if not just of the datatype */
    bool classic_barrier;    /* the original puts MPI_Barrier between rounds */
    bool classic_whole_loop; /* the original times all rounds as one */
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
    CB_AGGREGATE,     /* a round is many, completed at once, and the figure is the time of one */
};

struct cb_benchmark {
    const char *name;  /* in result files */
    const char *title; /* in the original's table */
    const struct cb_family *family;
    const struct cb_operation *operation;
    unsigned traits;           /* beyond those of family and operation */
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

/* A program that does not print one of the originals' tables, such as cb_check. */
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

static inline bool cb_has(const struct cb_benchmark *benchmark, unsigned traits)
{
    return ((benchmark->traits | benchmark->operation->traits | benchmark->family->traits) & traits) != 0;
}

static inline bool cb_is_two_sided_latency(const struct cb_benchmark *benchmark)
{
    return benchmark->family->figure == CB_LATENCY && !cb_has(benchmark, CB_COLLECTIVE | CB_ONE_SIDED);
}

static inline bool cb_sized_by_share(const struct cb_benchmark *benchmark)
{
    return benchmark->family->dialect == CB_IMB || cb_has(benchmark, CB_SIZED_BY_SHARE);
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
    return !program->part && cb_has(benchmark, CB_NONBLOCKING | CB_OVERLAPS) ? CB_IMB_NBC : program->part;
}

static inline enum cb_dialect cb_dialect_of(const struct cb_program *program)
{
    return program->tool ? CB_OSU : program->benchmarks[0].family->dialect;
}

#endif
