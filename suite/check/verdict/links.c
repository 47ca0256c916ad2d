#include "suite/check/verdict/links.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/verdict/confirm.h"
#include "suite/check/verdict/explain.h"

#include <math.h>

/* In a tapered tree most links are slow in the sweep, because pairs share uplinks. Only the slowest of each
 * height are kept for further tests, which bounds the verdict's time and memory. */
enum { MAX_KEPT = 8192, MAX_CONFIRMED = 1024 };

/* A link that is still slow after this many further tests becomes a suspect. */
enum { FURTHER_TESTS = 2 };

struct slow_links {
    enum cb_measure measure;
    int height, count;
    int64_t total; /* with those that were not kept */
    float cutoff;  /* a link must be slower than this to be kept */
    struct slow_link {
        struct cb_pair pair;
        float shortfall;
        int further_tests;
    } * list;
};

static int worst_first(const void *one, const void *other)
{
    const struct slow_link *a = one, *b = other;
    return (a->shortfall > b->shortfall) - (a->shortfall < b->shortfall);
}

static void keep_slowest(struct slow_links *links)
{
    if (links->count > 1)
        qsort(links->list, (size_t)links->count, sizeof *links->list, worst_first);
    if (links->count > MAX_KEPT) {
        links->count = MAX_KEPT;
        links->cutoff = links->list[MAX_KEPT].shortfall;
    }
}

/* A link's best speed over what is required of it. Unlike a unit's, this screen uses the whole tolerance:
 * among thousands of links with one test each, half of it would suspect too many. */
static double shortfall_of(const struct cb_judging *judging, const struct cb_cell *cell, int height,
                           enum cb_measure measure)
{
    double peers = judging->verdict.compared ? judging->verdict.usual[height][measure] : 0;
    double limit = cb_limit_of(&judging->rules, measure, judging->matrix->rates[cell->rate]);
    double required =
        limit > judging->rules.threshold[measure] * peers ? limit : judging->rules.threshold[measure] * peers;
    return required > 0 ? cb_link_speed(cell, measure) / required : 1;
}

static void screen(const struct cb_judging *judging, struct slow_links slow[CB_MEASURES][CB_HEIGHTS])
{
    for (struct cb_walk walk = {0}; cb_matrix_next(judging->matrix, &walk);) {
        int height = cb_link_height(judging->switches, walk.pair);
        if (!cb_is_usable(judging, walk.pair.a, height) || !cb_is_usable(judging, walk.pair.b, height))
            continue;
        for (int measure = 0; measure < CB_MEASURES; measure++) {
            struct slow_links *links = &slow[measure][height];
            float shortfall = (float)shortfall_of(judging, walk.cell, height, measure);
            links->total += shortfall < 1;
            if (shortfall >= links->cutoff)
                continue;
            links->list = cb_room_for_one_more(links->list, links->count, sizeof *links->list);
            links->list[links->count++] = (struct slow_link){walk.pair, shortfall, 0};
            if (links->count == 2 * MAX_KEPT)
                keep_slowest(links);
        }
    }
}

/* Most slow links only shared an uplink or met some noise, so a test with few other pairs at work clears
 * them. This may take half of the rounds that are left. The lists take turns, so that a long one does not
 * keep the others waiting. */
static void test_again(struct cb_judging *judging, const struct cb_pool *pool, struct slow_links *lists,
                       int list_count)
{
    struct choice {
        const struct slow_links *links;
        struct slow_link *link;
    } *chosen = cb_alloc(judging->nodes / 2, sizeof *chosen);
    int longest = 0;
    for (int i = 0; i < list_count; i++)
        longest = (int)cb_max(longest, lists[i].count);
    bool ran = true;
    for (int rounds = (judging->rounds_left + 1) / 2; ran && rounds > 0; rounds--) {
        struct cb_round round = cb_round_new(judging, pool, CB_SCREEN_SPACING);
        for (int place = 0; place < longest; place++) {
            for (struct slow_links *links = lists; links < lists + list_count; links++) {
                struct slow_link *link = place < links->count ? &links->list[place] : NULL;
                bool wanted = link && link->shortfall < 1 && link->further_tests < FURTHER_TESTS;
                int index = wanted ? cb_round_add(&round, link->pair.a, link->pair.b, 1) : -1;
                if (index >= 0)
                    chosen[index] = (struct choice){links, link};
            }
        }
        ran = cb_round_run(&round);
        for (const struct choice *choice = chosen; ran && choice < chosen + round.count; choice++) {
            choice->link->further_tests++;
            choice->link->shortfall =
                (float)shortfall_of(judging, cb_cell_of(judging->matrix, choice->link->pair),
                                    choice->links->height, choice->links->measure);
        }
        cb_round_free(&round);
    }
    free(chosen);
}

static void judge(struct cb_judging *judging, const struct cb_pool *pool, enum cb_measure measure,
                  const struct slow_links slow[CB_HEIGHTS])
{
    struct cb_suspect *suspects = NULL;
    int count = 0;
    for (const struct slow_links *links = slow; links < slow + CB_HEIGHTS; links++) {
        int tested = 0, cleared = 0, taken = 0;
        for (int i = 0; i < links->count; i++) {
            tested += links->list[i].further_tests > 0;
            cleared += shortfall_of(judging, cb_cell_of(judging->matrix, links->list[i].pair), links->height,
                                    measure) >= 1;
        }
        /* If no round was left to test a link again, it is a suspect, unless most of the slower ones were
         * cleared. */
        bool only_crowded = 2 * cleared > tested;
        for (int i = 0; i < links->count && count < MAX_CONFIRMED; i++) {
            const struct cb_cell *cell = cb_cell_of(judging->matrix, links->list[i].pair);
            double shortfall = shortfall_of(judging, cell, links->height, measure);
            if (shortfall >= 1 || (only_crowded && links->list[i].further_tests == 0))
                continue;
            suspects = cb_room_for_one_more(suspects, count, sizeof *suspects);
            suspects[count++] = (struct cb_suspect){
                {.scope = CB_OF_LINK, .pair = links->list[i].pair, .measure = measure},
                .control_rail = -1,
                .limit = cb_limit_of(&judging->rules, measure, judging->matrix->rates[cell->rate]),
                .shortfall = shortfall};
            taken++;
        }
        *(only_crowded ? &judging->verdict.crowded : &judging->verdict.unsettled) +=
            links->total - cleared - taken;
    }
    cb_confirm(judging, pool, suspects, count, CB_ENOUGH_LINKS);
    cb_explain_suspect_links(judging, suspects, count);
    free(suspects);
}

void cb_judge_links(struct cb_judging *judging)
{
    struct slow_links lists[CB_MEASURES * CB_HEIGHTS], (*slow)[CB_HEIGHTS] = (void *)lists;
    for (int i = 0; i < CB_LENGTH(lists); i++)
        lists[i] = (struct slow_links){i / CB_HEIGHTS, i % CB_HEIGHTS, .cutoff = 1};
    screen(judging, slow);
    for (int i = 0; i < CB_LENGTH(lists); i++)
        keep_slowest(&lists[i]);
    struct cb_pool pool = cb_pool_new(judging, CB_NODES, NULL);
    test_again(judging, &pool, lists, CB_LENGTH(lists));
    for (int measure = 0; measure < CB_MEASURES; measure++)
        judge(judging, &pool, measure, slow[measure]);
    cb_pool_free(&pool);
    for (int i = 0; i < CB_LENGTH(lists); i++)
        free(lists[i].list);
}
