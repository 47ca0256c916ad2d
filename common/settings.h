/* What the user asked for, in whichever grammar; read-only after parsing. Plain data that rank 0 can send,
 * but for the two lists at the end. docs/limits.md states the limits. */
#ifndef CB_SETTINGS_H
#define CB_SETTINGS_H

#include <stdbool.h>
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

#define CB_MAX_ROUNDS INT64_C(1000000000)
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

enum cb_type { CB_BYTE, CB_CHAR, CB_INT, CB_FLOAT, CB_DOUBLE };
enum cb_summary { CB_MEAN, CB_MEDIAN, CB_LEAST, CB_MOST, CB_VARIANCE, CB_DEVIATION, CB_SUMMARIES };
enum cb_test { CB_MANN_WHITNEY, CB_WELCH };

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
extern const char *const cb_layout_names[], *const cb_window_names[], *const cb_epoch_names[],
                                                                          *const cb_thread_names[];

extern const char *const cb_reduction_names[], *const cb_run_time_names[], *const cb_summary_names[];
extern const char *const cb_test_names[];

enum cb_expected {
    CB_EXPECT_INTER_NODE,
    CB_EXPECT_INTRA_NODE,
    CB_EXPECT_SHM,
    CB_EXPECT_TCP,
    CB_EXPECT_RDMA,
    CB_EXPECT_EFA,
    CB_EXPECT_PSM2,
    CB_EXPECT_OPA,
    CB_EXPECT_IB,
    CB_EXPECT_CXI,
    CB_EXPECT_UCX, /* from here on, with a name after a colon */
    CB_EXPECT_OFI,
    CB_EXPECT_COLL,
};
extern const char *const cb_expected_names[];

struct cb_expectation {
    enum cb_expected kind;
    char name[CB_MAX_EXPECTATION - 8];
};

/* As the user writes it. */
void cb_expectation_word(const struct cb_expectation *expectation, char word[CB_MAX_EXPECTATION]);

/* A number that is CB_UNSET takes the default of the benchmark's family. */
struct cb_settings {
    bool help, version, list;
    double timeout_s;
    bool session;
    int thread_level; /* an index into cb_thread_names */

    /* What to measure */
    bool nbc;                                /* the program was called as IMB-NBC */
    int chosen_count, chosen[CB_MAX_CHOSEN]; /* of the program's benchmarks, or of a tool's operands */
    int64_t min_bytes, max_bytes, size_factor;
    bool zero_size;
    int size_count;
    int64_t sizes[CB_MAX_SIZES];
    int type_count;
    enum cb_type types[CB_MAX_TYPES];
    int reduced_type; /* IMB's, for reductions */
    int reduction;    /* enum cb_reduction */
    int layout;       /* enum cb_layout_kind */
    int64_t stride, block;
    int window_kind, epoch; /* one-sided; see call.h */
    int64_t senders, receivers, partitions, test_calls, array_length;
    int64_t dimensions, radius; /* of a neighbourhood's grid; no dimensions for a graph */
    int64_t window;
    bool vary_window, in_place, multiple_buffers;
    int64_t osu_limit_bytes;
    bool limit_lowered; /* by the program, so raising -M would not help */
    double imb_limit_gib;
    bool device_buffers; /* asked for in OSU's way, and not available */

    /* On which ranks */
    int pairs; /* enum cb_pairs */
    int64_t pair_count, min_ranks, multi;
    int64_t map_rows, map_columns;
    int expectation_count;
    struct cb_expectation expectations[CB_MAX_EXPECTATIONS];

    /* How */
    bool classic;
    enum cb_start_kind start;
    double start_window_us;
    enum cb_root_kind root;
    int64_t root_rank;
    int touch; /* enum cb_touch */
    int64_t cache_bytes, cache_line_bytes;
    int timer; /* enum cb_timer_kind */
    bool imb_sync, imb_barrier, pause;
    bool shuffle;
    int64_t shuffle_seed;
    bool validate;
    int64_t validation_repeats;
    char validation_log[CB_MAX_PATH];

    /* How often */
    enum cb_policy_kind policy;
    double policy_value; /* seconds, per cent or MiB */
    struct cb_counts rounds, warmup;
    int64_t imb_rounds, imb_volume_mib;
    double imb_seconds;
    bool imb_warmup;

    /* cb_check's; a limit of 0 is none */
    bool quick;
    double min_mb_per_s, max_latency_us;

    /* cb_run's */
    char job_file[CB_MAX_PATH];
    int run_time; /* enum cb_run_time */
    int summary_count, summaries[CB_SUMMARIES];
    double pilot_pct; /* 0 for no pilot */

    /* cb_guidelines' */
    int test; /* enum cb_test */
    double relevance_pct, alpha;
    int64_t blocks;
    bool fail_on_violation, detail, against_itself;

    /* What to report */
    bool full, print_rate, stats, per_rank, progress, graph;
    int tail_count;
    int tails[CB_MAX_TAILS];
    char json[CB_MAX_PATH], csv[CB_MAX_PATH], samples[CB_MAX_PATH];
    int label_count;
    char labels[CB_MAX_LABELS][CB_MAX_LABEL]; /* KEY=VALUE */
    char unknown_words[CB_MAX_PATH];          /* those that IMB's grammar lets pass, one a line */

    /* From files, and on the heap: a copy of the settings shares them. */
    int listed_count, edge_count;
    int32_t (*listed)[2]; /* the place and length of each block of an indexed type */
    int32_t (*edges)[2];  /* from which rank, to which */
};

void cb_settings_init(struct cb_settings *settings);

/* Frees the lists, which a failed parse may leave too. */
void cb_settings_free(struct cb_settings *settings);

#endif
