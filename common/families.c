/* The defaults of OSU 7.5 and IMB 2021.11. */
#include "common/base/numbers.h"
#include "common/benchmark.h"

const struct cb_family cb_osu_latency = {
    .dialect = CB_OSU,
    .figure = CB_LATENCY,
    .ranks = CB_TWO_RANKS,
    .max_bytes = 4 * CB_MIB,
    .small = {10000, 100},
    .large = {1000, 10},
};

const struct cb_family cb_osu_bandwidth = {
    .dialect = CB_OSU,
    .figure = CB_BANDWIDTH,
    .ranks = CB_TWO_RANKS,
    .max_bytes = 4 * CB_MIB,
    .window = 64,
    .small = {100, 10},
    .large = {20, 2},
};

const struct cb_family cb_osu_message_rate = {
    .dialect = CB_OSU,
    .figure = CB_RATE,
    .ranks = CB_EVEN_RANKS,
    .traits = CB_PAIR_SWEEP,
    .max_bytes = 4 * CB_MIB,
    .window = 64,
    .small = {100, 10},
    .large = {100, 10},
    .classic_barrier = true,
};

const struct cb_family cb_osu_collective = {
    .dialect = CB_OSU,
    .figure = CB_LATENCY,
    .ranks = CB_ALL_RANKS,
    .max_bytes = CB_MIB,
    .small = {1000, 100},
    .large = {100, 10},
    .classic_barrier = true,
};

const struct cb_family cb_osu_barrier = {
    .dialect = CB_OSU,
    .figure = CB_LATENCY,
    .ranks = CB_ALL_RANKS,
    .small = {1000, 100},
};

const struct cb_family cb_osu_multi_latency = {
    .dialect = CB_OSU,
    .figure = CB_LATENCY,
    .ranks = CB_EVEN_RANKS,
    .max_bytes = 4 * CB_MIB,
    .small = {10000, 100},
    .large = {1000, 10},
    .classic_barrier = true,
};

const struct cb_family cb_osu_fan = {
    .dialect = CB_OSU,
    .figure = CB_BANDWIDTH,
    .ranks = CB_EQUAL_NODES,
    .max_bytes = 4 * CB_MIB,
    .window = 64,
    .small = {100, 10},
    .large = {20, 2},
};

const struct cb_family cb_imb_single_transfer = {
    .dialect = CB_IMB,
    .figure = CB_LATENCY,
    .ranks = CB_ONE_PAIR,
    .max_bytes = 4 * CB_MIB,
    .classic_whole_loop = true,
};

const struct cb_family cb_imb_message_rate = {
    .dialect = CB_IMB,
    .figure = CB_RATE,
    .ranks = CB_LADDER,
    .max_bytes = 4 * CB_MIB,
    .window = 256,
    .classic_whole_loop = true,
};

const struct cb_family cb_imb_parallel_transfer = {
    .dialect = CB_IMB,
    .figure = CB_LATENCY,
    .ranks = CB_LADDER,
    .max_bytes = 4 * CB_MIB,
    .classic_whole_loop = true,
};

const struct cb_family cb_imb_collective = {
    .dialect = CB_IMB,
    .figure = CB_LATENCY,
    .ranks = CB_LADDER,
    .max_bytes = 4 * CB_MIB,
    .classic_barrier = true,
};
