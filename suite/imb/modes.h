/* Macros that describe IMB's one-sided benchmarks.
 *
 * Many of those print two tables. In the non-aggregate mode each access is completed by itself, and in the
 * aggregate mode many are completed at once. To cb these are two benchmarks, and the first points to the
 * second.
 *
 * The arguments are the name in result files, the title, the family, the operation, and further fields of the
 * benchmark. */
#ifndef CB_SUITE_IMB_MODES_H
#define CB_SUITE_IMB_MODES_H

#include "common/benchmark.h"

/* clang-format off */
#define CB_ONE_MODE(name, title, family, operation, ...) \
    {name, title, &cb_imb_##family, &cb_##operation, .win_kind = CB_WIN_CREATE, __VA_ARGS__}

#define CB_AGGREGATE_MODE(name, ...) CB_ONE_MODE(name "_aggregate", __VA_ARGS__, .mode = CB_AGGREGATE, .has_modes = true)
#define CB_NON_AGGREGATE_MODE(name, ...) CB_ONE_MODE(name, __VA_ARGS__, .mode = CB_NON_AGGREGATE, .has_modes = true)

/* A benchmark with both modes. FIRST and SECOND are the two macros above, in the order in which they run. */
#define CB_TWO_MODES(FIRST, SECOND, ...) FIRST(__VA_ARGS__, .second_mode = &(const struct cb_benchmark)SECOND(__VA_ARGS__))
/* clang-format on */

#endif
