/* Decides which guidelines are violated. Makes no MPI call.
 *
 * A comparison sets the library's call against one rival. It is a violation if the difference is both
 * relevant and significant:
 *
 *   - Relevant: the library's median time is at least --relevance (10%) above the rival's.
 *   - Significant: a one-sided test on the blocks' observations gives a p-value of at most --alpha (0.05).
 *
 * A launch makes hundreds of comparisons, and at 0.05 each, some would be significant by chance. So the
 * p-values are first adjusted by Holm's method, which makes alpha the chance of any false alarm in the whole
 * launch. */
#ifndef CB_GUIDELINES_VERDICTS_H
#define CB_GUIDELINES_VERDICTS_H

#include "suite/guidelines/options.h"
#include "suite/guidelines/variants.h"

/* The rival has the same size as the library's call, unless it is that same call at a larger size. */
struct cb_comparison {
    const struct cb_variant_set *set;
    const struct cb_variant *library, *rival;
    double gain; /* the library's time over the rival's */
    double p;
    double adjusted_p; /* for the number of comparisons */
    bool relevant;
    bool violation; /* relevant and significant */
    bool fastest;   /* the largest gain among the violations of this guideline at this size */
};

struct cb_verdicts {
    struct cb_comparison *comparisons; /* set by set, size by size */
    int count, violations;
    int blocks; /* the number of observations of each variant */
};

/* Lists the comparisons, which is possible before anything is measured. */
void cb_verdicts_list(struct cb_verdicts *verdicts, const struct cb_variant_set *sets, int set_count);

/* Chooses the number of blocks. Fails if --blocks gives so few that no difference could be significant. */
bool cb_verdicts_choose_blocks(struct cb_verdicts *verdicts, const struct cb_guidelines_settings *own,
                               struct cb_error *error);

/* Fills in the comparisons, once the sets have been measured. */
void cb_verdicts_decide(struct cb_verdicts *verdicts, const struct cb_guidelines_settings *own);

/* "emulation", "split", "monotonicity" or "itself". */
const char *cb_guideline_name(const struct cb_comparison *comparison);

#endif
