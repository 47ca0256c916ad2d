/* What the user asked for, by subject, whether in OSU's words or in IMB's. common/cli/options.c says which
 * option sets which field. Nothing changes the settings once the tables are being planned.
 *
 * A field that holds an enum is an int where the option table writes it through a pointer. */
#ifndef CB_SETTINGS_H
#define CB_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A number that the user did not give. */
enum { CB_UNSET = -1 };

/* The settings are mostly fixed arrays, so that they can be copied. docs/reference/options.md states the
 * limits. */
enum {
    CB_MAX_SIZES = 4096,
    CB_MAX_TYPES = 8,
    CB_MAX_LAYERS = 4,
    CB_MAX_TAILS = 5, /* percentiles of -z */
    CB_MAX_EXPECTATIONS = 16,
    CB_MAX_EXPECTATION = 56, /* bytes of one word of --expect */
    CB_MAX_LABELS = 32,
    CB_MAX_LABEL = 256, /* bytes of one --label */
    CB_MAX_PATH = 4096,
    CB_MAX_CHOSEN = 256, /* benchmarks that are named in one launch */
    CB_MAX_COUNT_RULES = 64,
    CB_MAX_WORKERS = 1024,
    CB_MAX_DIMENSIONS = 8,
    CB_MAX_LISTED = 1 << 20, /* ranks in an arrival file, or blocks of an indexed datatype */
    CB_MAX_EDGES = 1 << 22,
    CB_MAX_WINDOW = 1 << 20,
    CB_DEFAULT_TIMEOUT_S = 300,
};

#define CB_MAX_ITERATIONS INT64_C(1000000000)
#define CB_MAX_BYTES (INT64_C(1) << 50)

/* In most of the enums below, the first value means that the user made no choice. */

/* --start; see common/measure/start.h. */
enum cb_start_kind {
    CB_START_DEFAULT,
    CB_START_AUTO,           /* the plan chooses between CB_START_CLOCK and CB_START_NONE */
    CB_START_CLOCK,          /* at a time that rank 0 names for each iteration */
    CB_START_BARRIER,        /* after MPI_Barrier */
    CB_START_DOUBLE_BARRIER, /* after two calls of MPI_Barrier */
    CB_START_DISSEMINATION,  /* after cb's own barrier, which is the same with every MPI library */
    CB_START_NONE,           /* at once */
    CB_START_PERIODIC,       /* --start=window:US: at fixed periods, with no messages in between */
};

/* Whether the ranks wait for a start time on the job's clock. */
static inline bool cb_start_is_synchronised(enum cb_start_kind kind)
{
    return kind == CB_START_CLOCK || kind == CB_START_PERIODIC;
}

enum cb_root_kind { CB_ROOT_DEFAULT, CB_ROOT_ROTATE, CB_ROOT_FIXED };
enum cb_touch { CB_TOUCH_DEFAULT, CB_TOUCH_WRITE, CB_TOUCH_COLD, CB_TOUCH_NONE };
enum cb_timer_kind { CB_TIMER_DEFAULT, CB_TIMER_MONOTONIC, CB_TIMER_TSC, CB_TIMER_WTIME };
enum cb_pairs { CB_PAIRS_BY_RANK, CB_PAIRS_INTER_NODE, CB_PAIRS_INTRA_NODE };

/* When a message size stops; see common/plan/policy.c. */
enum cb_policy_kind {
    CB_POLICY_DEFAULT,
    CB_POLICY_ADAPTIVE, /* when it is precise enough for the time that it has had */
    CB_POLICY_FIXED,    /* at the count of -i, or of OSU or IMB */
    CB_POLICY_TIME,
    CB_POLICY_PRECISION,
    CB_POLICY_VOLUME,
    /* The rest are the rules of IMB's -iter_policy. */
    CB_POLICY_DYNAMIC,     /* at a count that is limited by volume and by time */
    CB_POLICY_OFF,         /* at the full count, whatever the size */
    CB_POLICY_MULTIPLE_NP, /* at a multiple of the number of ranks */
    CB_POLICY_AUTO,        /* multiple_np for a collective with a root, and otherwise dynamic */
};

enum cb_reduction { CB_OP_DEFAULT, CB_SUM, CB_PROD, CB_MIN, CB_MAX, CB_BAND, CB_BOR, CB_LAND, CB_LOR };

/* cb_run's main result: the mean over the ranks, the slowest rank's time, or the completion time. */
enum cb_run_time { CB_RUN_TIME_DEFAULT, CB_RUN_TIME_AVERAGE, CB_RUN_TIME_LOCAL, CB_RUN_TIME_GLOBAL };

/* No option chooses CB_LONG_LONG. It is what OSU 5 uses for atomic calls. */
enum cb_type { CB_BYTE, CB_CHAR, CB_INT, CB_FLOAT, CB_DOUBLE, CB_LONG_LONG };

/* Derived datatypes. Each comment gives the word that chooses it. */
enum cb_layout_kind {
    /* IMB's -contig_type */
    CB_LAYOUT_PLAIN,         /* base: no derived type */
    CB_LAYOUT_VECTOR,        /* base_vec: the message is one vector, without gaps */
    CB_LAYOUT_SPREAD,        /* resize: each element is followed by a gap of its own size */
    CB_LAYOUT_SPREAD_VECTOR, /* resize_vec: one vector, with such gaps */
    /* OSU's -D */
    CB_LAYOUT_CONTIGUOUS, /* cont */
    CB_LAYOUT_STRIDED,    /* vect:STRIDE:BLOCK */
    CB_LAYOUT_INDEXED,    /* indx:FILE */
};

/* The value of -i or -x, which can give different counts for different ranges of sizes. */
struct cb_counts {
    bool given;
    int rule_count;
    struct cb_count_rule {
        int64_t from_bytes, to_bytes, count;
    } rules[CB_MAX_COUNT_RULES];
    int64_t otherwise; /* the count for sizes that no rule covers, or CB_UNSET */
};

/* Returns CB_UNSET if the user gave no count for this size. */
int64_t cb_count_for(const struct cb_counts *counts, int64_t bytes);

/* The words that the options take. Each array of names is indexed by its enum, and ends with NULL. */
extern const char *const cb_start_names[], *const cb_touch_names[], *const cb_timer_names[];
extern const char *const cb_pairs_names[], *const cb_policy_names[], *const cb_type_names[];
extern const char *const cb_layout_names[], *const cb_win_names[], *const cb_epoch_names[];
extern const char *const cb_thread_names[], *const cb_reduction_names[], *const cb_run_time_names[];

/* The words of --expect. */
enum cb_expected {
    CB_EXPECT_INTER_NODE,
    CB_EXPECT_INTRA_NODE,
    CB_EXPECT_SHM,
    CB_EXPECT_TCP,
    CB_EXPECT_RDMA,
    CB_EXPECT_INFINIBAND,
    CB_EXPECT_ROCE,
    CB_EXPECT_GPU_BUFFERS,
    CB_EXPECT_GPU_DIRECT,
    CB_EXPECT_FABRIC, /* the expectation's name says which fabric */
    CB_EXPECT_UCX,    /* this and the rest take a name after a colon, as in ucx:rc */
    CB_EXPECT_OFI,
    CB_EXPECT_COLL,
    CB_EXPECT_DEVICE,
    CB_EXPECT_RAILS,
    CB_EXPECT_RATE,
};
extern const char *const cb_expected_names[];

struct cb_expectation {
    enum cb_expected kind;
    char name[CB_MAX_EXPECTATION - 8]; /* the 8 bytes are for the kind and the colon */
};

/* Writes the expectation as the user would. */
void cb_expectation_word(const struct cb_expectation *expectation, char word[CB_MAX_EXPECTATION]);

/* Pairs of numbers from a file. They are on the heap, and a copy of the settings shares them. */
struct cb_pair_list {
    int count;
    int32_t (*pairs)[2];
};

struct cb_mpi_settings {
    bool session;     /* start MPI as an MPI-4 session */
    int thread_level; /* an index into cb_thread_names */
};

/* IMB's -aggregate_mode. */
enum cb_modes { CB_BOTH_MODES, CB_ONLY_AGGREGATE, CB_ONLY_NON_AGGREGATE };
extern const char *const cb_modes_names[];

/* Which of the program's benchmarks run, or which of a tool's operands were named. */
struct cb_chosen {
    int part;  /* enum cb_imb_part: the program's, or IMB-NBC if it was called by such a name */
    bool gpu;  /* the program was called by a name such as IMB-MPI1-GPU */
    int modes; /* enum cb_modes */
    int count, list[CB_MAX_CHOSEN];  /* indices into the program's benchmarks, or the tool's operands */
    char unknown_words[CB_MAX_PATH]; /* words that IMB would ignore, one on each line */
};

struct cb_size_settings {
    /* A range */
    int64_t min_bytes, max_bytes;
    int64_t factor;  /* from one size to the next */
    bool with_zero;  /* IMB's range begins with size 0 */
    bool from_power; /* -msglog gave the first size as well as the last */

    /* A list, which replaces the range unless it is empty */
    int count;
    int64_t list[CB_MAX_SIZES];
    char list_option[16]; /* the option that gave the list, for error messages */

    /* Sizes whose buffers would be larger are left out */
    int64_t osu_limit_bytes; /* -M */
    double imb_limit_gib;    /* -mem */
};

struct cb_data_settings {
    int type_count;
    enum cb_type types[CB_MAX_TYPES];
    int reduced_type; /* enum cb_type: IMB's -red_data_type */
    int reduction;    /* enum cb_reduction */
    bool in_place;
    bool multiple_buffers; /* -b multiple */
};

enum cb_vendor { CB_NO_VENDOR, CB_CUDA, CB_ROCM };

/* Where a buffer is. Managed memory moves between host and device, and begins on the one that is named. */
enum cb_place { CB_ON_HOST, CB_ON_DEVICE, CB_MANAGED_ON_DEVICE, CB_MANAGED_ON_HOST, CB_PINNED, CB_PLACES };

/* Indices into cb_memory_names and cb_accelerator_names. In cb_memory_names the vendors follow the host, and
 * in cb_accelerator_names they have the values of enum cb_vendor. */
enum { CB_MEMORY_HOST = 1, CB_ACCELERATOR_MANAGED = CB_ROCM + 1 };

/* Where the computation of an overlap benchmark runs. */
enum cb_compute { CB_COMPUTE_CPU, CB_COMPUTE_GPU, CB_COMPUTE_BOTH };

extern const char *const cb_vendor_titles[], *const cb_memory_names[], *const cb_accelerator_names[];
extern const char *const cb_imb_memory_names[], *const cb_compute_names[];

struct cb_gpu_settings {
    /* What the user asked for */
    int memory;      /* --memory: an index into cb_memory_names */
    int accelerator; /* -d: an index into cb_accelerator_names */
    int imb_type;    /* -mem_alloc_type: an index into cb_imb_memory_names */
    int word_count;
    enum cb_place words[2]; /* OSU's last words, such as "H D", which place the two sides of a pair */
    int compute;            /* enum cb_compute */
    bool assume_support;    /* use GPU memory even if the MPI library does not say that it can */

    /* What the ranks settled on; see common/run/place.c */
    bool in_use;
    int vendor;              /* enum cb_vendor */
    enum cb_place places[2]; /* for the first and the second half of the ranks */
    enum cb_place own_place; /* for this rank */
    int sharers[2];          /* two ranks that use the same device, or both 0 */
};

/* Such as "device", or "host to device". */
const char *cb_places_text(const struct cb_gpu_settings *gpu);

/* A derived datatype. */
struct cb_layout_settings {
    int kind;                     /* enum cb_layout_kind */
    int64_t stride, block_length; /* of a strided type, in elements */
    struct cb_pair_list blocks;   /* of an indexed type: the displacement and length of each block */
};

/* The topology of a neighbourhood collective: a grid, or a graph if `dimensions` is 0. */
struct cb_topology_settings {
    int64_t dimensions, radius;
    struct cb_pair_list edges; /* of a graph: the source and the destination of each edge */
};

/* What only some operations take. */
struct cb_call_settings {
    int64_t window;                         /* messages in flight */
    bool vary_window;                       /* -V */
    int win_kind, epoch;                    /* enum cb_win_kind and enum cb_epoch, in call.h */
    int64_t senders, receivers, partitions; /* see struct cb_call_options */
    int64_t test_calls, array_length;       /* see struct cb_compute_options */
    bool writes, reads;                     /* IMB-P2P's -msgwr and -msgrd */
};

struct cb_rank_settings {
    int pairs;          /* enum cb_pairs */
    int64_t pair_count; /* -p: only the first so many pairs take part */
    int64_t min_ranks;  /* IMB's -npmin: the ranks of the first table */
    int64_t multi; /* IMB's -multi runs groups side by side: 0 prints one row for all, and 1 a row for each */
    int64_t map_rows, map_columns; /* IMB's -map, which reorders the ranks */
};

struct cb_expectations {
    int count;
    struct cb_expectation list[CB_MAX_EXPECTATIONS];
};

/* How an iteration is run. */
struct cb_method_settings {
    bool classic; /* measure as OSU or IMB does, except where another option says otherwise */
    enum cb_start_kind start;
    double start_period_us; /* with CB_START_PERIODIC */
    enum cb_root_kind root;
    int64_t root_rank;                     /* with CB_ROOT_FIXED */
    int touch;                             /* enum cb_touch */
    int64_t cache_bytes, cache_line_bytes; /* IMB's -off_cache */
    int timer;                             /* enum cb_timer_kind */
    int run_time;                          /* enum cb_run_time */
    bool imb_sync;                         /* IMB's -sync; off means no barrier between collectives */
    bool imb_barrier;                      /* IMB's -imb_barrier; on means the dissemination barrier */
    bool pause;       /* IMB's -msg_pause: rest after each size, for a tenth of its time */
    int64_t pause_us; /* IMB-P2P's -pause: rest after each size, for this long */
    bool shuffle;     /* measure the sizes in random order */
    int64_t shuffle_seed;
    bool keep_all; /* exclude and correct no iteration */
    bool validate;
    int64_t validation_repeats; /* -u */
};

enum cb_arrival_kind {
    CB_ARRIVAL_NONE,
    CB_ARRIVAL_FIRST,
    CB_ARRIVAL_LAST,
    CB_ARRIVAL_ROOT,
    CB_ARRIVAL_ASCENDING,
    CB_ARRIVAL_DESCENDING,
    CB_ARRIVAL_RANDOM,
    CB_ARRIVAL_FILE,
};

/* An arrival pattern: how long after the synchronised start each rank enters a collective. */
struct cb_arrival_settings {
    enum cb_arrival_kind kind;
    int64_t max_delay_ns;
    int64_t seed; /* with CB_ARRIVAL_RANDOM */

    /* With CB_ARRIVAL_FILE: each rank's delay. The array is on the heap, and a copy of the settings shares
     * it. */
    int rank_count;
    int64_t *delays_ns;

    /* As results give it, such as "last:200". Equal names mean equal delays. Empty without a pattern. */
    char name[48];
};

/* --layer; see common/layer.h. */
enum cb_layer_kind { CB_LAYER_MPI, CB_LAYER_OFI, CB_LAYER_UCX };
extern const char *const cb_layer_names[];

struct cb_layer_choice {
    enum cb_layer_kind kind;
    char transport[64], device[64]; /* empty if not given */
    char word[128];                 /* as results name it, such as "ofi:tcp@eth1" */
};

/* Empty if only MPI is measured. If MPI is among several layers, it is the first. */
struct cb_layer_settings {
    int count;
    struct cb_layer_choice list[CB_MAX_LAYERS];
};

/* How many iterations are run. */
struct cb_policy_settings {
    enum cb_policy_kind kind;
    double value; /* of --policy: seconds, per cent or MiB */
    struct cb_counts iterations, warmup;
    int64_t imb_iterations, imb_volume_mib, imb_non_aggregate_iterations; /* the three parts of -iter */
    double imb_seconds;                                                   /* -time */
    bool imb_warmup;                                                      /* -warm_up */
    double max_uncertainty_pct;                                           /* or 0 */
};

/* --like: whose output to imitate exactly. */
enum cb_like { CB_LIKE_CB, CB_LIKE_OSU_7_5, CB_LIKE_OSU_7_4, CB_LIKE_OSU_5, CB_LIKE_IMB };
extern const char *const cb_like_names[];

struct cb_output_settings {
    int like; /* enum cb_like */
    bool full, print_rate, stats, per_rank, progress, graph;
    int tail_count, tails[CB_MAX_TAILS]; /* the percentiles of -z */

    /* Paths; empty if not given */
    char json[CB_MAX_PATH], csv[CB_MAX_PATH], samples[CB_MAX_PATH], validation_log[CB_MAX_PATH];

    int label_count;
    char labels[CB_MAX_LABELS][CB_MAX_LABEL]; /* KEY=VALUE */
};

/* A number that is CB_UNSET takes the default of the benchmark's family. */
struct cb_settings {
    bool help, version, list;
    double timeout_s;
    struct cb_mpi_settings mpi;
    struct cb_chosen chosen;
    struct cb_size_settings sizes;
    struct cb_data_settings data;
    struct cb_gpu_settings gpu;
    struct cb_layout_settings layout;
    struct cb_topology_settings topology;
    struct cb_call_settings call;
    struct cb_rank_settings ranks;
    struct cb_expectations expect;
    struct cb_method_settings method;
    struct cb_arrival_settings arrival;
    struct cb_layer_settings layers;
    struct cb_policy_settings policy;
    struct cb_output_settings output;
    void *own; /* a tool's own settings, on the heap; see struct cb_tool */
};

void cb_settings_init(struct cb_settings *settings);

/* Frees what is on the heap, which a failed parse may leave too. */
void cb_settings_free(struct cb_settings *settings);

/* These write a setting as its option takes it, such as "fixed:3". A root that is not chosen is "none". */
struct cb_word {
    char text[48];
};
struct cb_word cb_start_word(const struct cb_method_settings *method);
struct cb_word cb_root_word(const struct cb_method_settings *method);
struct cb_word cb_policy_word(const struct cb_policy_settings *policy);

#endif
