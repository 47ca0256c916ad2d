#include "collective/guidelines/findings.h"

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/measure/datatype.h"

#include <inttypes.h>

static bool first_skipped(const struct cb_contest *contest, const struct cb_entrant *entrant)
{
    for (const struct cb_entrant *before = contest->entrants; before < entrant; before++)
        if (before->skipped == entrant->skipped && before->way.name == entrant->way.name)
            return false;
    return entrant->skipped != NULL;
}

static void print_contest_name(const struct cb_contest *contest, const struct cb_settings *settings)
{
    printf("# Skipped: %s", contest->table->benchmark->name);
    if (settings->type_count > 1)
        printf(" of %s", cb_type_label(contest->table->type));
}

/* An entrant is named once, at the first size that it is skipped. Neighbours with one reason share a line. */
static void print_skipped(const struct cb_contest *contest, const struct cb_settings *settings)
{
    const struct cb_entrant *end = contest->entrants + contest->entrant_count;
    for (const struct cb_entrant *entrant = contest->entrants; entrant < end; entrant++) {
        if (!first_skipped(contest, entrant))
            continue;
        print_contest_name(contest, settings);
        printf(" by %s", entrant->way.name);
        while (entrant + 1 < end && entrant[1].skipped == entrant->skipped &&
               first_skipped(contest, entrant + 1))
            printf(", %s", (++entrant)->way.name);
        if (entrant->point > 0)
            printf(" from %" PRId64 "B on", cb_entrant_bytes(contest, entrant));
        printf(": %s\n", entrant->skipped);
    }
    if (contest->table->skipped_bytes) {
        print_contest_name(contest, settings);
        printf(" from %" PRId64 "B on: %s\n", contest->table->skipped_bytes, contest->limit_reason);
    }
}

void cb_findings_begin(const struct cb_launch *launch, const struct cb_contest *contests, int contest_count,
                       const struct cb_verdicts *verdicts)
{
    const struct cb_settings *settings = launch->settings;
    printf("# cb_guidelines %s\n", PACKAGE_VERSION);
    cb_launch_print(stdout, launch);
    printf("# cb: test=%s; alpha=%g; relevance=%g%%; blocks=%d; comparisons=%d;\n",
           cb_test_names[settings->test], settings->alpha, settings->relevance_pct, verdicts->blocks,
           verdicts->count);
    for (int i = 0; i < contest_count; i++)
        print_skipped(&contests[i], settings);
    fflush(stdout);
}

static void print_heading(const char *title, const char *rival)
{
    printf("\n# %s\n%-22s%-11s%10s%13s%13s%9s%10s  %-14s%s\n", title, "# Operation", "Type", "Size",
           "Library(us)", "Rival(us)", "Gain", "p", "Guideline", rival);
}

static void print_comparison(const struct cb_comparison *each, const char *verdict)
{
    const struct cb_contest *contest = each->contest;
    char rival[64] = "";
    if (each->rival->role == CB_LIBRARY)
        cb_text_append(rival, sizeof rival, "size:%" PRId64, cb_entrant_bytes(contest, each->rival));
    else
        cb_text_append(rival, sizeof rival, "%s", each->rival->way.name);
    printf("%-22s%-11s%10" PRId64 " %12.2f %12.2f %7.2fx %9.2g  %-14s%-*s%s\n",
           contest->table->benchmark->name, cb_type_label(contest->table->type),
           cb_entrant_bytes(contest, each->library), each->library->median_us, each->rival->median_us,
           each->gain, each->adjusted_p, cb_guideline_name(each), *verdict ? 32 : 0, rival, verdict);
}

static void print_detail(const struct cb_verdicts *verdicts)
{
    print_heading("Every comparison", "Rival                           Verdict");
    for (const struct cb_comparison *each = verdicts->comparisons;
         each < verdicts->comparisons + verdicts->count; each++)
        print_comparison(each, each->violation ? "VIOLATION" : each->relevant ? "unconfirmed" : "ok");
}

static int by_gain(const void *left, const void *right)
{
    const struct cb_comparison *a = left, *b = right;
    return (a->gain < b->gain) - (a->gain > b->gain);
}

static void print_violations(const struct cb_verdicts *verdicts)
{
    struct cb_comparison *ranked = cb_alloc(verdicts->violations, sizeof *ranked);
    int count = 0;
    for (int i = 0; i < verdicts->count; i++)
        if (verdicts->comparisons[i].fastest)
            ranked[count++] = verdicts->comparisons[i];
    qsort(ranked, (size_t)count, sizeof *ranked, by_gain);
    print_heading("Violations, by gain", "Fastest rival");
    for (int i = 0; i < count; i++)
        print_comparison(&ranked[i], "");
    free(ranked);
}

void cb_findings_print(const struct cb_settings *settings, const struct cb_verdicts *verdicts)
{
    if (settings->detail)
        print_detail(verdicts);
    if (verdicts->violations)
        print_violations(verdicts);
    putchar('\n');
    if (settings->detail || verdicts->violations)
        printf(
            "# Times are medians, from the first rank's entry to the last rank's exit. Gain is the library's "
            "time over\n# the rival's. p is corrected for the number of comparisons.\n");
    int unconfirmed = 0;
    for (int i = 0; i < verdicts->count; i++)
        unconfirmed += verdicts->comparisons[i].relevant && !verdicts->comparisons[i].violation;
    printf("# %d of %d comparisons violate a guideline.", verdicts->violations, verdicts->count);
    if (unconfirmed)
        printf("\n# In %d more the rival looks faster, but the times scatter too much to say. More --blocks "
               "may tell.",
               unconfirmed);
    putchar('\n');
}
