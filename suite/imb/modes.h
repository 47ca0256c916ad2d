/* Entries for IMB's one-sided benchmarks. After the title come the family, the operation and other fields. */
#ifndef CB_SUITE_IMB_MODES_H
#define CB_SUITE_IMB_MODES_H

#include "common/benchmark.h"

/* clang-format off */
#define CB_ONE_MODE(name, title, family, operation, ...) \
    {name, title, &cb_imb_##family, &cb_##operation, .win_kind = CB_WIN_CREATE, __VA_ARGS__}

#define CB_AGGREGATED(name, ...) CB_ONE_MODE(name "_aggregate", __VA_ARGS__, .mode = CB_AGGREGATE, .has_modes = true)
#define CB_ONE_BY_ONE(name, ...) CB_ONE_MODE(name, __VA_ARGS__, .mode = CB_NON_AGGREGATE, .has_modes = true)

/* A benchmark with both modes, which run in this order. */
#define CB_MODES(FIRST, SECOND, ...) FIRST(__VA_ARGS__, .second_mode = &(const struct cb_benchmark)SECOND(__VA_ARGS__))
/* clang-format on */

#endif
