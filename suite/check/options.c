#include "suite/check/options.h"

#include "common/cli/readers.h"

#define OWN(member) CB_OWN(struct cb_check_settings, member)

const struct cb_check_settings cb_check_defaults = {0};

/* clang-format off */
const struct cb_option cb_check_options[] = {
    {"quick", CB_AS_FLAG, OWN(quick), .effect = CB_REFINES,
     .help = "cover every node in O(log N) rounds, not every pair"},
    {"min-bw", .value = "MB_PER_S", CB_AS_REAL(1e-3, 1e9), OWN(min_mb_per_s), .effect = CB_NOTED,
     .help = "fail a link that carries less than this, in 10^6 bytes a second"},
    {"max-latency", .value = "US", CB_AS_REAL(1e-3, 1e9), OWN(max_latency_us), .effect = CB_NOTED,
     .help = "fail a link whose half round trip takes longer, in microseconds"},
    {0},
};
/* clang-format on */
