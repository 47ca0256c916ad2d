#include "suite/guidelines/verdicts.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/guidelines/significance.h"

#include <inttypes.h>

/* More blocks detect smaller differences, and take proportionally longer. */
enum { DEFAULT_BLOCKS = 20 };

const char *cb_guideline_name(const struct cb_comparison *comparison)
{
    static const char *const names[] = {[CB_LIBRARY] = "monotonicity",
                                        [CB_EMULATION] = "emulation",
                                        [CB_PIECES] = "split",
                                        [CB_CONTROL] = "itself"};
    return names[comparison->rival->role];
}

/* The rivals of the library's call are the other variants of its size, and the library's call at each larger
 * size. --against-itself leaves out the larger sizes. */
static void list_rivals(struct cb_verdicts *verdicts, const struct cb_variant_set *set,
                        const struct cb_variant *library)
{
    bool against_itself = set->variants[1].role == CB_CONTROL;
    for (const struct cb_variant *rival = library + 1; rival < set->variants + set->variant_count; rival++) {
        if (rival->skipped ||
            (rival->point != library->point && (rival->role != CB_LIBRARY || against_itself)))
            continue;
        verdicts->comparisons =
            cb_resize(verdicts->comparisons, verdicts->count + 1, sizeof *verdicts->comparisons);
        verdicts->comparisons[verdicts->count++] = (struct cb_comparison){set, library, .rival = rival};
    }
}

void cb_verdicts_list(struct cb_verdicts *verdicts, const struct cb_variant_set *sets, int set_count)
{
    for (const struct cb_variant_set *set = sets; set < sets + set_count; set++)
        for (int i = 0; i < set->variant_count; i++)
            if (set->variants[i].role == CB_LIBRARY)
                list_rivals(verdicts, set, &set->variants[i]);
}

bool cb_verdicts_choose_blocks(struct cb_verdicts *verdicts, const struct cb_guidelines_settings *own,
                               struct cb_error *error)
{
    /* The Mann-Whitney test uses only the order of the observations, so few of them cannot give a small
     * p-value however large the difference is. Holm's method then multiplies it by the number of
     * comparisons. */
    int min_blocks = 2;
    while (own->test == CB_MANN_WHITNEY && cb_mann_whitney_min_p(min_blocks) * verdicts->count > own->alpha)
        min_blocks++;
    /* With the bare minimum, one disturbed block would hide a violation, so the default is half as many
     * again. */
    verdicts->blocks =
        (int)(own->blocks == CB_UNSET ? cb_max(DEFAULT_BLOCKS, min_blocks + min_blocks / 2) : own->blocks);
    return verdicts->blocks >= min_blocks ||
           cb_fail(error,
                   "--blocks=%" PRId64 ": too few to show a violation among %d comparison(s) at --alpha=%g. "
                   "Use %d or more",
                   own->blocks, verdicts->count, own->alpha, min_blocks);
}

static void compute_p_values(struct cb_verdicts *verdicts, const struct cb_guidelines_settings *own)
{
    double *p = cb_alloc(verdicts->count, sizeof *p), *adjusted = cb_alloc(verdicts->count, sizeof *adjusted);
    for (int i = 0; i < verdicts->count; i++) {
        const struct cb_comparison *comparison = &verdicts->comparisons[i];
        p[i] = (own->test == CB_WELCH ? cb_welch : cb_mann_whitney)(
            comparison->library->block_us, comparison->rival->block_us, verdicts->blocks);
        cb_watchdog_feed();
    }
    cb_holm(p, adjusted, verdicts->count);
    for (int i = 0; i < verdicts->count; i++) {
        verdicts->comparisons[i].p = p[i];
        verdicts->comparisons[i].adjusted_p = adjusted[i];
    }
    free(p);
    free(adjusted);
}

void cb_verdicts_decide(struct cb_verdicts *verdicts, const struct cb_guidelines_settings *own)
{
    compute_p_values(verdicts, own);
    struct cb_comparison *best = NULL;
    for (int i = 0; i < verdicts->count; i++) {
        struct cb_comparison *comparison = &verdicts->comparisons[i];
        comparison->gain = comparison->library->median_us / comparison->rival->median_us;
        comparison->relevant = comparison->gain > 1 && comparison->gain >= 1 + own->relevance_pct / 100;
        comparison->violation = comparison->relevant && comparison->adjusted_p <= own->alpha;
        if (!comparison->violation)
            continue;
        verdicts->violations++;
        /* The comparisons of one guideline at one size are next to each other in the list. */
        bool same_guideline =
            best && best->library == comparison->library && best->rival->role == comparison->rival->role;
        if (same_guideline && best->gain >= comparison->gain)
            continue;
        if (same_guideline)
            best->fastest = false;
        comparison->fastest = true;
        best = comparison;
    }
}
