/* cb_imb_ext: the benchmarks of IMB-EXT, in the order in which IMB runs them. */
#include "common/base/numbers.h"
#include "pt2pt/pt2pt.h"
#include "suite/imb/modes.h"

#define EXT(name, ...)                                                                                       \
    CB_TWO_MODES(CB_AGGREGATE_MODE, CB_NON_AGGREGATE_MODE, "ext_" name, __VA_ARGS__, .epoch = CB_FENCE)

static const struct cb_benchmark benchmarks[] = {
    CB_ONE_MODE("ext_window", "Window", ext_group, window_life, .mode = CB_NON_AGGREGATE),
    EXT("unidir_get", "Unidir_Get", ext_pair, fenced_get),
    EXT("unidir_put", "Unidir_Put", ext_pair, fenced_put),
    EXT("bidir_get", "Bidir_Get", ext_pair, fenced_gets),
    EXT("bidir_put", "Bidir_Put", ext_pair, fenced_puts),
    EXT("accumulate", "Accumulate", ext_group, fenced_accumulate),
};

const struct cb_program cb_program_imb_ext = {
    "cb_imb_ext",
    "The benchmarks named, or else all of IMB-EXT: one-sided calls between fences. -list lists them.",
    benchmarks, CB_LENGTH(benchmarks), .part = CB_IMB_EXT};
