#include "suite/guidelines/verdicts.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/guidelines/options.h"
#include "suite/guidelines/significance.h"

#include <inttypes.h>

enum { USUAL_BLOCKS = 20 };

const char *cb_guideline_name(const struct cb_comparison *comparison)
{
    static const char *const names[] = {[CB_LIBRARY] = "monotonicity",
                                        [CB_EMULATION] = "emulation",
                                        [CB_PIECES] = "split",
                                        [CB_TWIN] = "itself"};
    return names[comparison->rival->role];
}

static void list_rivals(struct cb_verdicts *verdicts, const struct cb_variant_set *set,
                        const struct cb_variant *library)
{
    bool against_itself = set->variants[1].role == CB_TWIN;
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

bool cb_verdicts_choose_blocks(struct cb_verdicts *verdicts, const struct cb_settings *settings,
                               struct cb_error *error)
{
    int fewest = 2;
    while (cb_guidelines_own(settings)->test == CB_MANN_WHITNEY &&
           cb_mann_whitney_reach(fewest) * verdicts->count > cb_guidelines_own(settings)->alpha)
        fewest++;
    /* With the fewest, one disturbed block would hide a violation. */
    verdicts->blocks =
        (int)(cb_guidelines_own(settings)->blocks == CB_UNSET ? cb_max(USUAL_BLOCKS, fewest + fewest / 2)
                                                              : cb_guidelines_own(settings)->blocks);
    return verdicts->blocks >= fewest ||
           cb_fail(error,
                   "--blocks=%" PRId64 ": too few to show a violation among %d comparison(s) at --alpha=%g. "
                   "Use %d or more",
                   cb_guidelines_own(settings)->blocks, verdicts->count, cb_guidelines_own(settings)->alpha,
                   fewest);
}

static void test(struct cb_verdicts *verdicts, const struct cb_settings *settings)
{
    double *p = cb_alloc(verdicts->count, sizeof *p), *adjusted = cb_alloc(verdicts->count, sizeof *adjusted);
    for (int i = 0; i < verdicts->count; i++) {
        const struct cb_comparison *each = &verdicts->comparisons[i];
        p[i] = (cb_guidelines_own(settings)->test == CB_WELCH ? cb_welch : cb_mann_whitney)(
            each->library->block_us, each->rival->block_us, verdicts->blocks);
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

void cb_verdicts_reach(struct cb_verdicts *verdicts, const struct cb_settings *settings)
{
    test(verdicts, settings);
    struct cb_comparison *best = NULL;
    for (int i = 0; i < verdicts->count; i++) {
        struct cb_comparison *each = &verdicts->comparisons[i];
        each->gain = each->library->median_us / each->rival->median_us;
        each->relevant = each->gain > 1 && each->gain >= 1 + cb_guidelines_own(settings)->relevance_pct / 100;
        each->violation = each->relevant && each->adjusted_p <= cb_guidelines_own(settings)->alpha;
        if (!each->violation)
            continue;
        verdicts->violations++;
        /* The rivals under one guideline follow each other. */
        bool same_guideline =
            best && best->library == each->library && best->rival->role == each->rival->role;
        if (same_guideline && best->gain >= each->gain)
            continue;
        if (same_guideline)
            best->fastest = false;
        each->fastest = true;
        best = each;
    }
}
