/* An uplink that has lost cables still carries one pair at full speed. So two switches meet with all their
 * nodes at once, and a switch is suspect if even its best meeting is slow beside the others'. */
#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "suite/check/judges.h"
#include "suite/check/quantiles.h"
#include "suite/check/trial.h"

#include <math.h>
#include <string.h>

enum { SCREENING_ROUNDS = 3 };

struct uplink {
    int index, size, *nodes; /* those that are not blamed */
    struct cb_samples samples[CB_MEASURES];
    struct cb_pair example;
    bool suspect[CB_MEASURES], unfit, taken;
};

struct search {
    struct cb_inquiry *inquiry;
    int level, count, flows; /* flows: the pairs of a meeting, unless a switch has fewer nodes */
    struct uplink *uplinks;
    struct cb_samples controls[CB_MEASURES];
    float usual[CB_MEASURES];
    int turn;

    struct meeting {
        struct uplink *one, *other;
        bool is_control;
    } * meetings;
    int meeting_count;
};

static void plan_meeting(struct search *search, struct uplink *one, struct uplink *other, bool is_control)
{
    one->taken = other->taken = true;
    search->meetings[search->meeting_count++] = (struct meeting){one, other, is_control};
}

static int flows_of(const struct search *search, const struct meeting *meeting)
{
    return (int)cb_min(search->flows, cb_min(meeting->one->size, meeting->other->size));
}

/* Fewer flows than a switch could take would flatter it. */
static void note_meeting(struct search *search, const struct meeting *meeting, const struct cb_pair *pairs,
                         const struct cb_outcome *outcomes, int *const senders[2])
{
    int flows = flows_of(search, meeting);
    for (int side = 0; side < 2; side++) {
        struct uplink *uplink = side ? meeting->other : meeting->one;
        if (flows < cb_min(search->flows, uplink->size) || (meeting->is_control && side))
            continue;
        uplink->example = pairs[0];
        for (int measure = 0; measure < CB_MEASURES; measure++)
            cb_samples_add(meeting->is_control ? &search->controls[measure] : &uplink->samples[measure],
                           measure, pairs, outcomes, senders[side], flows);
    }
}

static bool hold_meetings(struct search *search)
{
    int most = search->inquiry->matrix->nodes / 2, count = 0;
    struct cb_pair *pairs = cb_alloc(most, sizeof *pairs);
    struct cb_outcome *outcomes = cb_alloc(most, sizeof *outcomes);
    int *ones = cb_alloc(most, sizeof *ones), *others = cb_alloc(most, sizeof *others);
    const struct meeting *meeting, *end = search->meetings + search->meeting_count;
    /* Other partners each time, since routes are often fixed by address. */
    for (meeting = search->meetings; meeting < end; meeting++) {
        for (int i = 0; i < flows_of(search, meeting); i++, count++) {
            ones[count] = meeting->one->nodes[i];
            others[count] = meeting->other->nodes[(i + search->turn) % meeting->other->size];
            pairs[count] = cb_pair_of(ones[count], others[count]);
        }
    }
    bool held = count > 0 && cb_inquiry_test(search->inquiry, pairs, count, most, outcomes);
    count = 0;
    for (meeting = search->meetings; meeting < end; count += flows_of(search, meeting++)) {
        if (held)
            note_meeting(search, meeting, pairs + count, outcomes + count,
                         (int *[]){ones + count, others + count});
        meeting->one->taken = meeting->other->taken = false;
    }
    search->meeting_count = 0;
    search->turn++;
    free(pairs);
    free(outcomes);
    free(ones);
    free(others);
    return held;
}

/* Each meets its two neighbours in a ring. */
static bool screen(struct search *search)
{
    int count = search->count;
    for (int round = 0; round < SCREENING_ROUNDS; round++) {
        for (int i = 0; i < count; i++)
            if (round == (count % 2 && i == count - 1 ? 2 : i % 2))
                plan_meeting(search, &search->uplinks[i], &search->uplinks[(i + 1) % count], false);
        if (search->meeting_count > 0 && !hold_meetings(search))
            return false;
    }
    return true;
}

static float best_speed(const struct cb_samples *samples)
{
    float best[2] = {0, 0};
    for (int i = 0; i < samples->count; i++)
        for (int way = 0; way < 2; way++)
            best[way] = fmaxf(best[way], samples->speeds[way][i]);
    return cb_slower(best[0], best[1]);
}

static void find_suspects(struct search *search)
{
    float *speeds = cb_alloc(search->count, sizeof *speeds);
    for (int measure = 0; measure < CB_MEASURES; measure++) {
        int count = 0;
        for (int i = 0; i < search->count; i++)
            if (search->uplinks[i].size >= search->flows && search->uplinks[i].samples[measure].count)
                speeds[count++] = best_speed(&search->uplinks[i].samples[measure]);
        cb_median_of(speeds, count);
        search->usual[measure] = speeds[count / 2];
        double bar = search->usual[measure] * pow(search->inquiry->rules->keep[measure], 0.6);
        for (struct uplink *uplink = search->uplinks; uplink < search->uplinks + search->count; uplink++) {
            uplink->suspect[measure] = best_speed(&uplink->samples[measure]) < bar;
            uplink->unfit |= uplink->suspect[measure];
            uplink->samples[measure] = (struct cb_samples){0};
        }
    }
    free(speeds);
}

/* The nearest in the list that is sound and free, and has the nodes. */
static struct uplink *partner_for(const struct search *search, int place, int size)
{
    for (int i = 0; i < 2 * search->count; i++) {
        int step = (i + search->turn % 2) % 2 ? i / 2 : -(i / 2);
        struct uplink *other = &search->uplinks[(place + step + search->count) % search->count];
        if (!other->unfit && !other->taken && other->size >= cb_min(size, search->flows))
            return other;
    }
    return NULL;
}

static bool is_suspect(const struct uplink *uplink)
{
    return uplink->suspect[CB_BY_BANDWIDTH] || uplink->suspect[CB_BY_LATENCY];
}

static void plan_trials(struct search *search)
{
    int most_samples = 0;
    for (int i = 0; i < search->count; i++)
        if (is_suspect(&search->uplinks[i]))
            most_samples = (int)cb_max(most_samples, cb_max(search->uplinks[i].samples[0].count, 1));
    struct uplink *one = search->controls[0].count <= most_samples && most_samples > 0
                             ? partner_for(search, search->turn % search->count, search->flows)
                             : NULL;
    if (one) {
        one->taken = true;
        struct uplink *other = partner_for(search, (int)(one - search->uplinks), search->flows);
        one->taken = false;
        if (other)
            plan_meeting(search, one, other, true);
    }
    for (int i = 0; i < search->count; i++) {
        struct uplink *other =
            is_suspect(&search->uplinks[i]) ? partner_for(search, i, search->uplinks[i].size) : NULL;
        if (other)
            plan_meeting(search, &search->uplinks[i], other, false);
    }
}

static void rule(struct search *search, struct uplink *uplink, enum cb_measure measure, bool last)
{
    struct cb_inquiry *inquiry = search->inquiry;
    struct cb_finding finding;
    struct cb_standard standard = {measure, inquiry->rules->keep[measure], INFINITY, search->usual[measure]};
    enum cb_ruling ruling =
        cb_trial_rule(&uplink->samples[measure], &search->controls[measure], standard, last, &finding);
    uplink->suspect[measure] = cb_ruling_is_open(ruling);
    if (ruling != CB_CHARGED)
        return;
    finding.scope = CB_OF_UPLINK;
    finding.level = search->level;
    finding.index = uplink->index;
    finding.pair = uplink->example;
    finding.links = cb_min(uplink->size, search->flows);
    cb_verdict_find(inquiry->verdict, finding);
    uplink->suspect[CB_BY_LATENCY] = false;
    for (int i = 0; i < uplink->size; i++)
        inquiry->blamed[uplink->nodes[i]].uplinks |= 1 << search->level;
}

/* Leaves out nodes that are slow already, and nodes that only measurements set apart. */
static void list_uplinks(struct search *search, int *nodes)
{
    const struct cb_switches *switches = search->inquiry->switches;
    const struct cb_level *level = &switches->level[search->level];
    float *sizes = cb_alloc(level->count, sizeof *sizes);
    for (int index = 0; index < level->count; index++) {
        struct uplink uplink = {index, .nodes = nodes + level->first[index]};
        for (int i = level->first[index]; i < level->first[index + 1]; i++)
            if (!search->inquiry->blamed[level->nodes[i]].node &&
                !search->inquiry->blamed[level->nodes[i]].uplinks)
                uplink.nodes[uplink.size++] = level->nodes[i];
        if (uplink.size <= switches->inferred)
            continue;
        uplink.example = cb_pair_of(uplink.nodes[0], (uplink.nodes[0] + 1) % search->inquiry->matrix->nodes);
        sizes[search->count] = (float)uplink.size;
        search->uplinks[search->count++] = uplink;
    }
    cb_median_of(sizes, search->count);
    search->flows = (int)sizes[search->count ? (search->count - 1) / 2 : 0];
    free(sizes);
}

void cb_judge_uplinks(struct cb_inquiry *inquiry, int level)
{
    int count = inquiry->switches->level[level].count,
        *nodes = cb_alloc(inquiry->matrix->nodes, sizeof *nodes);
    struct search search = {inquiry, level, .uplinks = cb_alloc(count, sizeof(struct uplink)),
                            .meetings = cb_alloc(count, sizeof(struct meeting))};
    list_uplinks(&search, nodes);
    /* Between two switches, neither can be told from the other. */
    if (search.count > 2 && screen(&search)) {
        find_suspects(&search);
        for (bool last = false; !last;) {
            plan_trials(&search);
            last = !hold_meetings(&search);
            for (struct uplink *uplink = search.uplinks; uplink < search.uplinks + search.count; uplink++)
                for (int measure = 0; measure < CB_MEASURES; measure++)
                    if (uplink->suspect[measure])
                        rule(&search, uplink, measure, last);
        }
    }
    free(search.uplinks);
    free(search.meetings);
    free(nodes);
}
