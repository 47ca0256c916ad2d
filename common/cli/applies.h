/* Predicates that say which benchmarks an option applies to. Rows of the option table name them as
 * `applies`. */
#ifndef CB_CLI_APPLIES_H
#define CB_CLI_APPLIES_H

#include "common/benchmark.h"

static inline bool cb_moves_data(const struct cb_benchmark *benchmark)
{
    return !cb_is_sizeless(benchmark);
}

static inline bool cb_is_windowed(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->timing.windowed;
}

static inline bool cb_runs_on_any_layer(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->data.any_layer;
}

static inline bool cb_is_rooted(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->ranks.rooted;
}

static inline bool cb_allows_in_place(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->data.allows_in_place;
}

static inline bool cb_sweeps_pairs(const struct cb_benchmark *benchmark)
{
    return benchmark->family->has_pair_options;
}

static inline bool cb_has_neighbourhood(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->ranks.neighbourhood;
}

static inline bool cb_is_partitioned(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->data.partitioned;
}

static inline bool cb_touches_messages(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->timing.touches;
}

static inline bool cb_has_workers(const struct cb_benchmark *benchmark)
{
    return benchmark->operation->ranks.workers != CB_NO_WORKERS;
}

static inline bool cb_has_no_workers(const struct cb_benchmark *benchmark)
{
    return !cb_has_workers(benchmark);
}

static inline bool cb_has_operator(const struct cb_benchmark *benchmark)
{
    const struct cb_operation_data *data = &benchmark->operation->data;
    return data->reduces && !data->swaps;
}

static inline bool cb_takes_several_buffers(const struct cb_benchmark *benchmark)
{
    return cb_is_paired(benchmark) || cb_is_windowed(benchmark);
}

static inline bool cb_takes_test_calls(const struct cb_benchmark *benchmark)
{
    return (benchmark->overlap == CB_COMPUTE_BEFORE_WAIT || cb_is_windowed(benchmark)) &&
           !cb_is_one_sided(benchmark);
}

static inline bool cb_takes_derived_types(const struct cb_benchmark *benchmark)
{
    return cb_moves_data(benchmark) && !benchmark->operation->data.reduces && !cb_is_one_sided(benchmark) &&
           !cb_is_partitioned(benchmark);
}

#endif
