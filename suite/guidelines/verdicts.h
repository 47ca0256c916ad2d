/* The comparisons of a launch, and which of them are violations. Makes no MPI call. */
#ifndef CB_GUIDELINES_VERDICTS_H
#define CB_GUIDELINES_VERDICTS_H

#include "suite/guidelines/variants.h"

/* The library's call should be no slower than its rival, which may be the same call at a larger size. */
struct cb_comparison {
    const struct cb_variant_set *set;
    const struct cb_variant *library, *rival;
    double gain; /* the library's time over the rival's */
    double p, adjusted_p;
    bool relevant, violation; /* the gain is large enough; and it is significant too */
    bool fastest;             /* of the violations of one guideline at one size */
};

struct cb_verdicts {
    struct cb_comparison *comparisons; /* set by set, size by size */
    int count, violations;
    int blocks;
};

/* Lists the comparisons, which is possible before anything is measured. */
void cb_verdicts_list(struct cb_verdicts *verdicts, const struct cb_variant_set *sets, int set_count);

/* Chooses the number of blocks. Fails if the user's are too few for any violation to be found. */
bool cb_verdicts_choose_blocks(struct cb_verdicts *verdicts, const struct cb_settings *settings,
                               struct cb_error *error);

/* Judges them, once the sets are measured. */
void cb_verdicts_reach(struct cb_verdicts *verdicts, const struct cb_settings *settings);

/* "emulation", "split", "monotonicity" or "itself". */
const char *cb_guideline_name(const struct cb_comparison *comparison);

#endif
