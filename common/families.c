/* The families of benchmarks. Every number here is a default of OSU 7.5 or IMB 2021.11. */
#include "common/base/numbers.h"
#include "common/benchmark.h"

const struct cb_family cb_osu_latency = {
    .dialect = CB_OSU,
    .metric = CB_LATENCY,
    .ranks = CB_TWO_RANKS,
    .max_bytes = 4 * CB_MIB,
    .small = {10000, 100},
    .large = {1000, 10},
};

const struct cb_family cb_osu_bandwidth = {
    .dialect = CB_OSU,
    .metric = CB_BANDWIDTH,
    .ranks = CB_TWO_RANKS,
    .max_bytes = 4 * CB_MIB,
    .window = 64,
    .small = {100, 10},
    .large = {20, 2},
};

const struct cb_family cb_osu_message_rate = {
    .dialect = CB_OSU,
    .metric = CB_RATE,
    .ranks = CB_EVEN_RANKS,
    .has_pair_options = true,
    .max_bytes = 4 * CB_MIB,
    .window = 64,
    .small = {100, 10},
    .large = {100, 10},
    .classic_barrier = true,
};

const struct cb_family cb_osu_collective = {
    .dialect = CB_OSU,
    .metric = CB_LATENCY,
    .ranks = CB_ALL_RANKS,
    .max_bytes = CB_MIB,
    .small = {1000, 100},
    .large = {100, 10},
    .classic_barrier = true,
};

const struct cb_family cb_osu_barrier = {
    .dialect = CB_OSU,
    .metric = CB_LATENCY,
    .ranks = CB_ALL_RANKS,
    .small = {1000, 100},
};

const struct cb_family cb_osu_multi_latency = {
    .dialect = CB_OSU,
    .metric = CB_LATENCY,
    .ranks = CB_EVEN_RANKS,
    .max_bytes = 4 * CB_MIB,
    .small = {10000, 100},
    .large = {1000, 10},
    .classic_barrier = true,
};

const struct cb_family cb_osu_fan = {
    .dialect = CB_OSU,
    .metric = CB_BANDWIDTH,
    .ranks = CB_EQUAL_NODES,
    .max_bytes = 4 * CB_MIB,
    .window = 64,
    .small = {100, 10},
    .large = {20, 2},
};

#define IMB .dialect = CB_IMB, .max_bytes = 4 * CB_MIB, .imb = {1000, 40, .seconds = 10}

const struct cb_family cb_imb_single_transfer = {
    IMB,
    .metric = CB_LATENCY,
    .ranks = CB_ONE_PAIR,
    .classic_whole_loop = true,
};

const struct cb_family cb_imb_message_rate = {
    IMB, .metric = CB_RATE, .ranks = CB_DOUBLING, .window = 256, .classic_whole_loop = true,
};

const struct cb_family cb_imb_parallel_transfer = {
    IMB,
    .metric = CB_LATENCY,
    .ranks = CB_DOUBLING,
    .classic_whole_loop = true,
};

const struct cb_family cb_imb_collective = {
    IMB,
    .metric = CB_LATENCY,
    .ranks = CB_DOUBLING,
    .classic_barrier = true,
};

const struct cb_family cb_imb_rma_pair = {IMB, .ranks = CB_ONE_PAIR, .classic_whole_loop = true};
const struct cb_family cb_imb_rma_group = {IMB, .ranks = CB_DOUBLING, .classic_whole_loop = true};
const struct cb_family cb_imb_rma_overlap = {IMB, .ranks = CB_ONE_PAIR};

const struct cb_family cb_imb_ext_pair = {IMB, .ranks = CB_ONE_PAIR, .size_unit = 4,
                                          .classic_whole_loop = true};
const struct cb_family cb_imb_ext_group = {IMB, .ranks = CB_DOUBLING, .size_unit = 4,
                                           .classic_whole_loop = true};

#define IMB_P2P                                                                                              \
    .dialect = CB_IMB, .metric = CB_RATE, .max_bytes = 4 * CB_MIB,                                           \
    .imb = {100000, 800, .rounds_to_nearest = true}, .classic_whole_loop = true

const struct cb_family cb_imb_p2p_pairs = {IMB_P2P, .ranks = CB_EVEN_RANKS};
const struct cb_family cb_imb_p2p_group = {IMB_P2P, .ranks = CB_ALL_RANKS};

const char *cb_ranks_needed(const struct cb_benchmark *benchmark, int ranks)
{
    enum cb_ranks rule = benchmark->family->ranks;
    int sides[CB_MAX_SIDES];
    if (benchmark->operation->grid && !benchmark->operation->grid(ranks, sides))
        return "a grid with every side of at least two";
    if (rule == CB_TWO_RANKS && ranks != 2)
        return "exactly two";
    if (rule == CB_EVEN_RANKS && ranks % 2 != 0)
        return "an even number of";
    /* IMB's collectives and rings also run on one rank, with -npmin 1. */
    bool runs_alone = rule == CB_DOUBLING && !cb_is_paired(benchmark) && !cb_is_one_sided(benchmark);
    return ranks < 2 && !runs_alone ? "at least two" : NULL;
}
