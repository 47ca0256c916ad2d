#include "suite/guidelines/findings.h"

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/measure/datatype.h"
#include "suite/guidelines/options.h"

#include <inttypes.h>

/* Whether the variant is skipped, and its implementation was not skipped for the same reason at a smaller
 * size. */
static bool is_first_skipped(const struct cb_variant_set *set, const struct cb_variant *variant)
{
    for (const struct cb_variant *before = set->variants; before < variant; before++)
        if (before->skipped == variant->skipped &&
            before->implementation.name == variant->implementation.name)
            return false;
    return variant->skipped != NULL;
}

static void print_set_name(const struct cb_variant_set *set, bool several_types)
{
    printf("# Skipped: %s", set->table->benchmark->name);
    if (several_types)
        printf(" of %s", cb_type_label(set->table->type));
}

/* Names each skipped implementation once, at the first size at which it is skipped. Consecutive ones that
 * have the same reason share a line. */
static void print_skipped(const struct cb_variant_set *set, bool several_types)
{
    const struct cb_variant *end = set->variants + set->variant_count;
    for (const struct cb_variant *variant = set->variants; variant < end; variant++) {
        if (!is_first_skipped(set, variant))
            continue;
        print_set_name(set, several_types);
        printf(" by %s", variant->implementation.name);
        while (variant + 1 < end && variant[1].skipped == variant->skipped &&
               is_first_skipped(set, variant + 1))
            printf(", %s", (++variant)->implementation.name);
        if (variant->point > 0)
            printf(" from %" PRId64 "B on", cb_variant_bytes(set, variant));
        printf(": %s\n", variant->skipped);
    }
    if (set->table->skipped_bytes) {
        print_set_name(set, several_types);
        printf(" from %" PRId64 "B on: %s\n", set->table->skipped_bytes, set->limit_reason);
    }
}

void cb_findings_begin(const struct cb_launch *launch, const struct cb_variant_set *sets, int set_count,
                       const struct cb_verdicts *verdicts)
{
    const struct cb_guidelines_settings *own = cb_guidelines_own(launch->settings);
    printf("# cb_guidelines %s\n", PACKAGE_VERSION);
    cb_launch_print(stdout, launch);
    printf("# cb: test=%s; alpha=%g; relevance=%g%%; blocks=%d; comparisons=%d;\n", cb_test_names[own->test],
           own->alpha, own->relevance_pct, verdicts->blocks, verdicts->count);
    for (int i = 0; i < set_count; i++)
        print_skipped(&sets[i], launch->settings->data.type_count > 1);
    fflush(stdout);
}

static void print_heading(const char *title, const char *rival)
{
    printf("\n# %s\n%-22s%-11s%10s%13s%13s%9s%10s  %-14s%s\n", title, "# Operation", "Type", "Size",
           "Library(us)", "Rival(us)", "Gain", "p", "Guideline", rival);
}

static void print_comparison(const struct cb_comparison *comparison, const char *verdict)
{
    const struct cb_variant_set *set = comparison->set;
    char rival[64] = "";
    if (comparison->rival->role == CB_LIBRARY)
        cb_text_append(rival, sizeof rival, "size:%" PRId64, cb_variant_bytes(set, comparison->rival));
    else
        cb_text_append(rival, sizeof rival, "%s", comparison->rival->implementation.name);
    printf("%-22s%-11s%10" PRId64 " %12.2f %12.2f %7.2fx %9.2g  %-14s%-*s%s\n", set->table->benchmark->name,
           cb_type_label(set->table->type), cb_variant_bytes(set, comparison->library),
           comparison->library->median_us, comparison->rival->median_us, comparison->gain,
           comparison->adjusted_p, cb_guideline_name(comparison), *verdict ? 32 : 0, rival, verdict);
}

static void print_detail(const struct cb_verdicts *verdicts)
{
    print_heading("Every comparison", "Rival                           Verdict");
    for (const struct cb_comparison *comparison = verdicts->comparisons;
         comparison < verdicts->comparisons + verdicts->count; comparison++)
        print_comparison(comparison, comparison->violation  ? "VIOLATION"
                                     : comparison->relevant ? "unconfirmed"
                                                            : "ok");
}

static int by_descending_gain(const void *left, const void *right)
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
    qsort(ranked, (size_t)count, sizeof *ranked, by_descending_gain);
    print_heading("Violations, by gain", "Fastest rival");
    for (int i = 0; i < count; i++)
        print_comparison(&ranked[i], "");
    free(ranked);
}

void cb_findings_print(const struct cb_verdicts *verdicts, bool detail,
                       const struct cb_arrival_settings *arrival)
{
    if (detail)
        print_detail(verdicts);
    if (verdicts->violations)
        print_violations(verdicts);
    putchar('\n');
    if (detail || verdicts->violations)
        printf("# Times are medians, from the %s rank's entry to the last rank's exit. Gain is the library's "
               "time over\n# the rival's. p is corrected for the number of comparisons.\n",
               arrival->kind ? "last" : "first");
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
