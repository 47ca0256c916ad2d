/* The record of one row. The printed tables and the result files all show these same values.
 *
 * Most fields have the names that result files give them (common/report/fields.c), and released names cannot
 * change. That is why some say "round" for an iteration. docs/reference/method.md defines the results for
 * users. */
#ifndef CB_RECORD_H
#define CB_RECORD_H

#include "common/settings.h"

/* The iterations' results in the order in which they ran, for the graph of -G. */
struct cb_trace {
    int count;               /* values in us[] */
    int64_t iterations_each; /* each value is the mean of this many iterations */
    float us[64];            /* one for each column of the graph */
};

/* This is plain data, so that it can travel between ranks. NaN means "not measured". Times are means over the
 * iterations unless the name says otherwise. For a round trip they are halved, except for the skew. A name
 * that ends in ci95_pct is the half-width of a 95% confidence interval, in per cent of the mean. */
struct cb_row_results {
    /* The main result, from which the table's latency or bandwidth is made; see enum cb_basis */
    double time_us, ci95_pct;
    double p50_us, p90_us, p99_us; /* numbered as in OSU */
    double median_us; /* unlike p50_us, the mean of the two middle iterations if their number is even */
    double round_min_us, round_max_us; /* the fastest and the slowest iteration */
    double variance_us2, deviation_us;
    double tails[CB_MAX_TAILS]; /* the percentiles of -z, as times or as bandwidths */
    struct cb_trace trace;

    /* A rank's time in the call: the mean over the ranks, the fastest rank's and the slowest rank's */
    double avg_us, min_us, max_us;

    double mb_per_s, messages_per_s;

    /* Of a collective; see struct cb_bus_factors */
    double algorithm_mb_per_s, bus_mb_per_s;
    double bus_time_us; /* the time that these two are computed from */

    /* From the first entry to the last exit */
    double completion_us, completion_ci95_pct, completion_p50_us, completion_p99_us;

    /* From the first entry to the last entry. skew_us is the median. */
    double skew_us, skew_p99_us;

    /* From the last entry to the last exit */
    double after_last_entry_us, after_last_entry_ci95_pct;

    double arrival_error_us; /* with an arrival pattern: how far the worst rank was from its planned entry */

    /* With overlap */
    double pure_us, pure_min_us, pure_max_us; /* avg_us, min_us and max_us of the call without computation */
    double init_us, compute_us, test_us, wait_us; /* the phases of an iteration */
    double overlap_pct;                           /* how much of the call is hidden behind the computation */

    /* The same as the results without all_, but with no iteration excluded or corrected */
    double all_time_us, all_mb_per_s, all_p99_us, all_round_max_us;
};

struct cb_rank_time {
    int rank;
    double us;
};

/* Counts are CB_UNSET, and texts NULL, where they do not apply. */
struct cb_row {
    /* What was measured */
    const char *benchmark, *datatype;
    const char *suite;       /* "osu" or "imb": whose definition of the benchmark it is */
    const char *reduction;   /* the operator, such as "sum" */
    const char *run_time;    /* cb_run's choice of which time is the main result */
    const char *arrival;     /* the arrival pattern, such as "last:200" */
    const char *accelerator; /* the GPU's vendor */
    const char *memory;      /* where the buffers are, if a GPU is in use */
    const char *component;   /* the part of Open MPI that served a collective */
    const char *algorithm;   /* one that the user forced on that component */
    const char *layer, *layer_version, *layer_path, *layer_transport, *layer_device; /* with --layer */
    int64_t bytes;
    int64_t carried_bytes; /* if a message has fewer: without the gaps of a derived datatype, or in whole
                              elements */
    int64_t ranks, pairs;  /* in one group */
    int64_t groups;
    int64_t group;     /* which group this row is for, if each has a row */
    int64_t window;    /* messages in flight */
    int64_t aggregate; /* one-sided accesses in an iteration, in IMB's aggregate mode */

    /* How it went */
    const char *start;           /* the kind of start that was used */
    const char *stop;            /* why the iterations ended; see enum cb_stop */
    int64_t iterations;          /* timed ones, with those that were excluded but without the late ones */
    int64_t repetitions;         /* what IMB counts: the iterations, or in aggregate mode the accesses */
    int64_t warmup;              /* untimed iterations before the first timed one */
    int64_t roots;               /* how many different ones were used */
    int64_t late_rounds;         /* iterations that were late, and were repeated */
    int64_t interrupted_rounds;  /* iterations that a preemption slowed; see measure/interruptions.h */
    int64_t adjusted_iterations; /* the same, or 0 if the results keep all iterations as they were measured */
    int64_t rounds_set_aside;    /* the adjusted iterations that were excluded, rather than corrected */
    double clock_error_us;       /* the largest error that a resynchronisation of the clocks found */
    double seconds;              /* spent on the timed iterations and all that surrounds them */
    bool start_abandoned;        /* the synchronised start failed, and a barrier was used */
    bool size_rounded;           /* `bytes` is no whole number of elements or partitions */
    bool precision_missed;       /* under --policy=precision, the time ran out first */
    bool tails_unsupported;      /* there were too few iterations for a percentile of -z */
    bool mostly_interrupted;

    const char *validation;        /* "Pass" or "Fail" */
    const char *atomic_validation; /* the same in the words of OSU's one-sided tables: "passed" or "failed" */
    double defects; /* the largest number of wrong bytes on one rank in one iteration; NaN without -c */

    struct cb_row_results measured;

    /* With several layers: the first layer's time over this one's, and its confidence interval. Otherwise 0.
     */
    double time_ratio, time_ratio_low, time_ratio_high;

    /* For --per-rank: each rank's mean time. The row owns the array. */
    int rank_count;
    struct cb_rank_time *rank_times;

    /* With an arrival pattern and --json: each rank's mean delay, as it really was. The row owns the
     * array. */
    int delay_count;
    double *delays_us;
};

/* For --samples: one rank's part in one timed iteration, on the job's clock. */
struct cb_sample {
    const struct cb_row *row; /* only its description is filled in */
    int64_t iteration, root, rank, entry_ns, exit_ns;
    bool interrupted;
};

#endif
