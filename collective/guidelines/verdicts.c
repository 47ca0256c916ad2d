#include "collective/guidelines/verdicts.h"

#include "collective/guidelines/significance.h"
#include "common/base/alloc.h"
#include "common/base/watchdog.h"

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

static void list_rivals(struct cb_verdicts *verdicts, const struct cb_contest *contest,
                        const struct cb_entrant *library)
{
    bool against_itself = contest->entrants[1].role == CB_TWIN;
    for (const struct cb_entrant *rival = library + 1; rival < contest->entrants + contest->entrant_count;
         rival++) {
        if (rival->skipped ||
            (rival->point != library->point && (rival->role != CB_LIBRARY || against_itself)))
            continue;
        verdicts->comparisons =
            cb_resize(verdicts->comparisons, verdicts->count + 1, sizeof *verdicts->comparisons);
        verdicts->comparisons[verdicts->count++] = (struct cb_comparison){contest, library, .rival = rival};
    }
}

void cb_verdicts_list(struct cb_verdicts *verdicts, const struct cb_contest *contests, int contest_count)
{
    for (const struct cb_contest *contest = contests; contest < contests + contest_count; contest++)
        for (int i = 0; i < contest->entrant_count; i++)
            if (contest->entrants[i].role == CB_LIBRARY)
                list_rivals(verdicts, contest, &contest->entrants[i]);
}

bool cb_verdicts_choose_blocks(struct cb_verdicts *verdicts, const struct cb_settings *settings,
                               struct cb_error *error)
{
    int fewest = 2;
    while (settings->test == CB_MANN_WHITNEY &&
           cb_mann_whitney_reach(fewest) * verdicts->count > settings->alpha)
        fewest++;
    /* With the fewest, one disturbed block would hide a violation. */
    verdicts->blocks =
        (int)(settings->blocks == CB_UNSET ? cb_max(USUAL_BLOCKS, fewest + fewest / 2) : settings->blocks);
    return verdicts->blocks >= fewest ||
           cb_fail(error,
                   "--blocks=%" PRId64 ": too few to show a violation among %d comparison(s) at --alpha=%g. "
                   "Use %d or more",
                   settings->blocks, verdicts->count, settings->alpha, fewest);
}

static void test(struct cb_verdicts *verdicts, const struct cb_settings *settings)
{
    double *p = cb_alloc(verdicts->count, sizeof *p), *adjusted = cb_alloc(verdicts->count, sizeof *adjusted);
    for (int i = 0; i < verdicts->count; i++) {
        const struct cb_comparison *each = &verdicts->comparisons[i];
        p[i] = (settings->test == CB_WELCH ? cb_welch : cb_mann_whitney)(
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
        each->relevant = each->gain > 1 && each->gain >= 1 + settings->relevance_pct / 100;
        each->violation = each->relevant && each->adjusted_p <= settings->alpha;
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
