/* The result record. Every table and file is a view of it. */
#ifndef CB_RECORD_H
#define CB_RECORD_H

#include "common/settings.h"

/* The iterations in order, for a picture: each value is the mean of `rounds_each`. */
struct cb_trace {
    int count;
    int64_t iterations_each;
    float us[64];
};

/* Plain data, so that it can travel between ranks. NaN means "not measured". Times are per rank and iteration
 * unless said otherwise; for a round trip they are halved, except skew. */
struct cb_measured {
    double time_us; /* the one that the table's figure is made from; interval and percentiles are its own */
    double ci95_pct, p50_us, p90_us, p99_us;
    double median_us, round_min_us, round_max_us, variance_us2, deviation_us;
    double tails[CB_MAX_TAILS]; /* for -z, in the unit of the table's figure */
    double avg_us, min_us, max_us;
    double mb_per_s, messages_per_s;
    double algorithm_mb_per_s, bus_mb_per_s; /* of a collective, */
    double bus_time_us;                      /* and the time that they are computed from */
    double completion_us, completion_ci95_pct, completion_p50_us,
        completion_p99_us;                                 /* first entry to last exit */
    double skew_us, skew_p99_us;                           /* first entry to last entry: median and tail */
    double after_last_entry_us, after_last_entry_ci95_pct; /* last entry to last exit */
    double arrival_error_us; /* with an arrival pattern: how far the worst rank was from its planned entry */

    /* With work beside a non-blocking call: the call alone, the parts of an iteration, and how much of the
     * call is hidden */
    double pure_us, pure_min_us, pure_max_us;
    double init_us, compute_us, test_us, wait_us, overlap_pct;

    /* With the iterations that were set aside */
    double all_time_us, all_mb_per_s, all_p99_us, all_round_max_us;
    struct cb_trace trace;
};

/* Counts are CB_UNSET, and texts NULL, where they do not apply. */
struct cb_row {
    const char *benchmark, *datatype;
    const char *suite; /* whose definition of the benchmark it is */
    const char *reduction, *run_time, *arrival;
    const char *accelerator, *memory;  /* the GPU's vendor, and where the buffers are */
    const char *component, *algorithm; /* what served a collective, and an algorithm forced on it */
    int64_t bytes, ranks;              /* ranks in one group */
    int64_t carried_bytes;             /* by a derived datatype, without its gaps */
    int64_t groups, group, pairs, window;
    int64_t aggregate, repetitions; /* the accesses in one iteration, and in all */
    const char *start, *stop;       /* how iterations began, and why they ended */
    int64_t iterations, warmup, roots, late_rounds;
    int64_t interrupted_rounds, rounds_set_aside; /* among the iterations */
    int64_t adjusted_iterations; /* those that were excluded, or corrected for lost CPU time */
    struct cb_measured measured;
    double clock_error_us, seconds;
    const char *validation, *atomic_validation; /* the same, in the words of OSU's one-sided tables */
    double defects;
    bool start_abandoned, precision_missed, tails_unsupported;
    bool mostly_interrupted;

    /* For --per-rank: who took part, and each one's mean time. Owned by the row. */
    int rank_count;
    struct cb_rank_time {
        int rank;
        double us;
    } * rank_times;

    /* With an arrival pattern and --json: each rank's mean delay, as it really was. Owned by the row. */
    int delay_count;
    double *delays_us;
};

/* One rank's part in one timed iteration, on the job's clock. */
struct cb_sample {
    const struct cb_row *row; /* its figures are not known yet */
    int64_t iteration, root, rank, entry_ns, exit_ns;
    bool interrupted;
};

#endif
