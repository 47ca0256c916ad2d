/* What the user asked for, in whichever grammar, by subject. Read-only after parsing. docs/limits.md states
 * the limits. */
#ifndef CB_SETTINGS_H
#define CB_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CB_UNSET = -1,
    CB_MAX_SIZES = 4096,
    CB_MAX_TYPES = 8,
    CB_MAX_TAILS = 5,
    CB_MAX_EXPECTATIONS = 16,
    CB_MAX_EXPECTATION = 56,
    CB_MAX_LABELS = 32,
    CB_MAX_LABEL = 256,
    CB_MAX_PATH = 4096,
    CB_MAX_CHOSEN = 256,
    CB_MAX_COUNT_RULES = 64,
    CB_MAX_WORKERS = 1024,
    CB_MAX_DIMENSIONS = 8,
    CB_MAX_LISTED = 1 << 20,
    CB_MAX_EDGES = 1 << 22,
    CB_MAX_WINDOW = 1 << 20,
    CB_DEFAULT_TIMEOUT_S = 300,
};

#define CB_MAX_ITERATIONS INT64_C(1000000000)
#define CB_MAX_BYTES (INT64_C(1) << 50)

/* In each of these the first value means "not chosen". The names are those that the options take. */
enum cb_start_kind {
    CB_START_DEFAULT,
    CB_START_AUTO,
    CB_START_CLOCK,
    CB_START_BARRIER,
    CB_START_DOUBLE_BARRIER,
    CB_START_DISSEMINATION,
    CB_START_NONE,
    CB_START_WINDOW,
};
enum cb_root_kind { CB_ROOT_DEFAULT, CB_ROOT_ROTATE, CB_ROOT_FIXED };
enum cb_touch { CB_TOUCH_DEFAULT, CB_TOUCH_WRITE, CB_TOUCH_COLD, CB_TOUCH_NONE };
enum cb_timer_kind { CB_TIMER_DEFAULT, CB_TIMER_MONOTONIC, CB_TIMER_TSC, CB_TIMER_WTIME };
enum cb_pairs { CB_PAIRS_BY_RANK, CB_PAIRS_INTER_NODE, CB_PAIRS_INTRA_NODE };
enum cb_policy_kind {
    CB_POLICY_DEFAULT,
    CB_POLICY_ADAPTIVE,
    CB_POLICY_FIXED,
    CB_POLICY_TIME,
    CB_POLICY_PRECISION,
    CB_POLICY_VOLUME,
    CB_POLICY_DYNAMIC, /* from here on, IMB's */
    CB_POLICY_OFF,
    CB_POLICY_MULTIPLE_NP,
    CB_POLICY_AUTO,
};
enum cb_reduction { CB_OP_DEFAULT, CB_SUM, CB_PROD, CB_MIN, CB_MAX, CB_BAND, CB_BOR, CB_LAND, CB_LOR };
enum cb_run_time { CB_RUN_TIME_DEFAULT, CB_RUN_TIME_AVERAGE, CB_RUN_TIME_LOCAL, CB_RUN_TIME_GLOBAL };

/* The last has no name among the options: it is OSU 5's for atomic calls. */
enum cb_type { CB_BYTE, CB_CHAR, CB_INT, CB_FLOAT, CB_DOUBLE, CB_LONG_LONG };

enum cb_layout_kind {
    CB_LAYOUT_PLAIN, /* IMB's -contig_type */
    CB_LAYOUT_VECTOR,
    CB_LAYOUT_SPREAD,
    CB_LAYOUT_SPREAD_VECTOR,
    CB_LAYOUT_CONTIGUOUS, /* OSU's -D */
    CB_LAYOUT_STRIDED,
    CB_LAYOUT_INDEXED,
};

/* -i or -x: a count for the sizes in each rule, and one for the others. */
struct cb_counts {
    bool given;
    int rule_count;
    struct cb_count_rule {
        int64_t from_bytes, to_bytes, count;
    } rules[CB_MAX_COUNT_RULES];
    int64_t otherwise;
};

/* CB_UNSET if the user gave none for this size. */
int64_t cb_count_for(const struct cb_counts *counts, int64_t bytes);

/* Each is indexed by its enum and ends with NULL. */
extern const char *const cb_start_names[], *const cb_touch_names[], *const cb_timer_names[];
extern const char *const cb_pairs_names[], *const cb_policy_names[], *const cb_type_names[];
extern const char *const cb_layout_names[], *const cb_win_names[], *const cb_epoch_names[],
                                                                       *const cb_thread_names[];

extern const char *const cb_reduction_names[], *const cb_run_time_names[];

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
    CB_EXPECT_FABRIC, /* the name says which */
    CB_EXPECT_UCX,    /* from here on, with a name after a colon */
    CB_EXPECT_OFI,
    CB_EXPECT_COLL,
    CB_EXPECT_DEVICE,
    CB_EXPECT_RAILS,
    CB_EXPECT_RATE,
};
extern const char *const cb_expected_names[];

struct cb_expectation {
    enum cb_expected kind;
    char name[CB_MAX_EXPECTATION - 8];
};

/* As the user writes it. */
void cb_expectation_word(const struct cb_expectation *expectation, char word[CB_MAX_EXPECTATION]);

/* Pairs of numbers from a file. They are on the heap, and a copy of the settings shares them. */
struct cb_pair_list {
    int count;
    int32_t (*pairs)[2];
};

struct cb_mpi_settings {
    bool session;
    int thread_level; /* an index into cb_thread_names */
};

enum cb_modes { CB_BOTH_MODES, CB_ONLY_AGGREGATE, CB_ONLY_NON_AGGREGATE };
extern const char *const cb_modes_names[];

/* Which of the program's benchmarks run, or which of a tool's operands were named. */
struct cb_chosen {
    int part;  /* enum cb_imb_part: the program's, or IMB-NBC if it was called by such a name */
    bool gpu;  /* it was called by a name with GPU in it */
    int modes; /* enum cb_modes */
    int count, list[CB_MAX_CHOSEN];
    char unknown_words[CB_MAX_PATH]; /* those that IMB's grammar lets pass, one a line */
};

struct cb_size_settings {
    int64_t min_bytes, max_bytes, factor;
    bool with_zero;
    bool from_power; /* -msglog gave the first size too */
    int count;       /* of a list, which replaces the range */
    int64_t list[CB_MAX_SIZES];
    char list_option[16]; /* where the list came from, for messages */
    int64_t osu_limit_bytes;
    double imb_limit_gib;
};

struct cb_data_settings {
    int type_count;
    enum cb_type types[CB_MAX_TYPES];
    int reduced_type; /* IMB's, for reductions */
    int reduction;    /* enum cb_reduction */
    bool in_place, multiple_buffers;
};

enum cb_vendor { CB_NO_VENDOR, CB_CUDA, CB_ROCM };
enum cb_place { CB_ON_HOST, CB_ON_DEVICE, CB_MANAGED_ON_DEVICE, CB_MANAGED_ON_HOST, CB_PINNED, CB_PLACES };
enum { CB_MEMORY_HOST = 1, CB_ACCELERATOR_MANAGED = CB_ROCM + 1 }; /* in the first the vendors follow */
enum cb_compute { CB_COMPUTE_CPU, CB_COMPUTE_GPU, CB_COMPUTE_BOTH };
extern const char *const cb_vendor_titles[], *const cb_memory_names[], *const cb_accelerator_names[],
                                                                           *const cb_imb_memory_names[],
                                                                               *const cb_compute_names[];

struct cb_gpu_settings {
    /* What was asked for: by --memory, by -d, by -mem_alloc_type, and by OSU's last words */
    int memory, accelerator, imb_type;
    int word_count;
    enum cb_place words[2];
    int compute;
    bool assume_support;

    /* What the ranks settled on */
    bool in_use;
    int vendor;
    enum cb_place places[2], own_place; /* of the halves of the ranks, and of this one */
    int sharers[2];                     /* two ranks on one device, or both 0 */
};

/* Such as "device", or "host to device". */
const char *cb_places_text(const struct cb_gpu_settings *gpu);

/* A derived datatype. */
struct cb_layout_settings {
    int kind; /* enum cb_layout_kind */
    int64_t stride, block_length;
    struct cb_pair_list blocks; /* of an indexed type: the place and length of each */
};

/* A neighbourhood: a grid, or without dimensions a graph. */
struct cb_topology_settings {
    int64_t dimensions, radius;
    struct cb_pair_list edges; /* from which rank, to which */
};

/* What only some operations take. */
struct cb_call_settings {
    int64_t window;
    bool vary_window;
    int win_kind, epoch; /* see call.h */
    int64_t senders, receivers, partitions, test_calls, array_length;
    bool writes, reads;
};

struct cb_rank_settings {
    int pairs; /* enum cb_pairs */
    int64_t pair_count, min_ranks, multi;
    int64_t map_rows, map_columns;
};

struct cb_expectations {
    int count;
    struct cb_expectation list[CB_MAX_EXPECTATIONS];
};

/* How an iteration is run. */
struct cb_method_settings {
    bool classic;
    enum cb_start_kind start;
    double start_period_us;
    enum cb_root_kind root;
    int64_t root_rank;
    int touch; /* enum cb_touch */
    int64_t cache_bytes, cache_line_bytes;
    int timer;    /* enum cb_timer_kind */
    int run_time; /* enum cb_run_time */
    bool imb_sync, imb_barrier, pause;
    int64_t pause_us;
    bool shuffle;
    int64_t shuffle_seed;
    bool keep_all;
    bool validate;
    int64_t validation_repeats;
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
    int64_t seed;
    int rank_count;     /* in the file, */
    int64_t *delays_ns; /* and their delays. These are on the heap, and a copy of the settings shares them. */
    char name[48]; /* in results, such as "last:200". Equal names mean equal delays. Empty without a pattern.
                    */
};

/* How many iterations are run. */
struct cb_policy_settings {
    enum cb_policy_kind kind;
    double value; /* seconds, per cent or MiB */
    struct cb_counts iterations, warmup;
    int64_t imb_iterations, imb_volume_mib, imb_non_aggregate_iterations;
    double imb_seconds;
    bool imb_warmup;
    double max_uncertainty_pct;
};

enum cb_like { CB_LIKE_CB, CB_LIKE_OSU_7_5, CB_LIKE_OSU_7_4, CB_LIKE_OSU_5, CB_LIKE_IMB };
extern const char *const cb_like_names[];

struct cb_output_settings {
    int like; /* enum cb_like */
    bool full, print_rate, stats, per_rank, progress, graph;
    int tail_count, tails[CB_MAX_TAILS];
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
    struct cb_policy_settings policy;
    struct cb_output_settings output;
    void *own; /* a tool's own settings, on the heap; see struct cb_tool */
};

void cb_settings_init(struct cb_settings *settings);

/* Frees what is on the heap, which a failed parse may leave too. */
void cb_settings_free(struct cb_settings *settings);

/* Three settings as their options take them. A root that is not chosen is "none". */
struct cb_word {
    char text[48];
};
struct cb_word cb_start_word(const struct cb_method_settings *method);
struct cb_word cb_root_word(const struct cb_method_settings *method);
struct cb_word cb_policy_word(const struct cb_policy_settings *policy);

#endif
