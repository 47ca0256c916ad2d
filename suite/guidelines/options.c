#include "suite/guidelines/options.h"

#include "common/cli/readers.h"

const char *const cb_test_names[] = {"mann-whitney", "welch", NULL};

#define OWN(member) CB_OWN(struct cb_guidelines_settings, member)

const struct cb_guidelines_settings cb_guidelines_defaults = {
    .relevance_pct = 10, .alpha = 0.05, .blocks = CB_UNSET};

/* clang-format off */
const struct cb_option cb_guidelines_options[] = {
    {"test", .value = "mann-whitney|welch", CB_AS_CHOICE(cb_test_names), OWN(test), .effect = CB_NOTED,
     .help = "the test of significance (mann-whitney)"},
    {"alpha", .value = "P", CB_AS_REAL(1e-6, 0.5), OWN(alpha), .effect = CB_NOTED,
     .help = "the chance of any false alarm in a launch (0.05)"},
    {"relevance", .value = "PCT", CB_AS_REAL(0, 1000), OWN(relevance_pct), .effect = CB_NOTED,
     .help = "the minimum difference that counts as a violation, in per cent (10)"},
    {"blocks", .value = "N", CB_AS_COUNT(2, 1000), OWN(blocks), .effect = CB_REFINES,
     .help = "observations of each variant"},
    {"against-itself", CB_AS_FLAG, OWN(against_itself),
     .help = "compare each operation with itself, to see false alarms"},
    {"fail-on-violation", CB_AS_FLAG, OWN(fail_on_violation), .effect = CB_NOTED,
     .help = "exit with status 2 if a guideline is violated"},
    {"detail", CB_AS_FLAG, OWN(detail), .effect = CB_UNSTORED, .help = "print every comparison"},
    {0},
};
/* clang-format on */
