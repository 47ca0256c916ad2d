#include "suite/check/switches.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/watchdog.h"
#include "common/stats/median.h"
#include "suite/check/groups.h"

#include <math.h>

/* A link is near at step k if it has at least the usual node's best speed over STEP to the power of k + 1. */
#define STEP 1.04F
enum { STEPS = 64, STEPS_A_GAP = 2, MANY_NODES = 1000 };

void cb_switches_add_level(struct cb_switches *switches, int *of, int nodes, struct cb_hosts names)
{
    struct cb_level *level = &switches->level[switches->levels++];
    *level = (struct cb_level){.of = of, .names = names};
    for (int node = 0; node < nodes; node++)
        level->count = (int)cb_max(level->count, of[node] + 1);
    cb_group(of, nodes, level->count, &level->first, &level->nodes);
}

void cb_switches_free(struct cb_switches *switches)
{
    for (struct cb_level *level = switches->level; level < switches->level + switches->levels; level++) {
        free(level->of);
        free(level->first);
        free(level->nodes);
        cb_hosts_free(&level->names);
    }
    *switches = (struct cb_switches){0};
}

/* The groups that near links join, at every step: a union-find forest for each. */
struct forests {
    int nodes;
    int *parents; /* [step][node] */
    int groups[STEPS];
    float min_speed[STEPS];
};

static int root_of(int *parents, int node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

/* Among a million links, noise makes one look near now and then. So there a link counts as no faster than the
 * one beside it, from the best partner of its first node. In a small fabric that would split leaves. */
static float borne_out(const struct cb_matrix *matrix, const struct cb_walk *walk, enum cb_measure measure)
{
    float speed = cb_link_speed(walk->cell, measure);
    int partner = matrix->best[walk->pair.a].partners[measure][0].node;
    if (matrix->sparse || matrix->nodes < MANY_NODES || partner < 0 || partner == walk->pair.b)
        return speed;
    const struct cb_cell *beside = cb_cell_of(matrix, cb_pair_of(partner, walk->pair.b));
    return beside ? fminf(speed, cb_link_speed(beside, measure)) : speed;
}

static void join_near_nodes(struct forests *forests, const struct cb_matrix *matrix, enum cb_measure measure)
{
    int nodes = matrix->nodes;
    double *bests = cb_alloc(nodes, sizeof *bests);
    for (int node = 0; node < nodes; node++)
        bests[node] = matrix->best[node].partners[measure][0].speed;
    float usual = (float)cb_median(bests, nodes);
    free(bests);
    for (int step = 0; step < STEPS; step++) {
        forests->min_speed[step] = usual / powf(STEP, (float)step + 1);
        forests->groups[step] = nodes;
        for (int node = 0; node < nodes; node++)
            forests->parents[step * nodes + node] = node;
    }
    for (struct cb_walk walk = {0}; cb_matrix_next(matrix, &walk);) {
        int step = 0;
        for (float speed = borne_out(matrix, &walk, measure);
             step < STEPS && speed < forests->min_speed[step];)
            step++;
        /* What is joined at one step is joined at all later ones. */
        for (; step < STEPS; step++) {
            int *parents = forests->parents + (ptrdiff_t)step * nodes;
            int a = root_of(parents, walk.pair.a), b = root_of(parents, walk.pair.b);
            if (a == b)
                break;
            parents[cb_max(a, b)] = (int)cb_min(a, b);
            forests->groups[step]--;
        }
    }
}

/* NULL unless the groups look like switches: several with more than one node, which hold most nodes. */
static int *number_groups(const struct forests *forests, int step)
{
    int nodes = forests->nodes, *parents = forests->parents + (ptrdiff_t)step * nodes;
    int *of = cb_alloc(nodes, sizeof *of), *sizes = cb_alloc(nodes, sizeof *sizes), count = 0, lonely = 0;
    for (int node = 0; node < nodes; node++) {
        int root = root_of(parents, node);
        of[node] = root == node ? count++ : of[root];
        sizes[of[node]]++;
    }
    for (int group = 0; group < count; group++)
        lonely += sizes[group] == 1;
    free(sizes);
    if (count - lonely >= 2 && 4 * lonely <= nodes)
        return of;
    free(of);
    return NULL;
}

static int shared_groups(const int *of, int nodes)
{
    int *sizes = cb_alloc(nodes, sizeof *sizes), shared = 0;
    for (int node = 0; node < nodes; node++)
        shared += ++sizes[of[node]] == 2;
    free(sizes);
    return shared;
}

/* A level is where the groups stay the same over a gap in speeds. A slow node or uplink makes gaps too, so
 * the next level must have at most half as many groups. */
static void find_levels(struct cb_switches *switches, const struct forests *forests)
{
    int below = 2 * forests->nodes;
    for (int step = 0; step + STEPS_A_GAP < STEPS && switches->levels < CB_MAX_LEVELS; step++) {
        /* Among many switches, noise changes a group or two even within a gap. */
        int merged = forests->groups[step] - forests->groups[step + STEPS_A_GAP];
        int *of = merged <= forests->groups[step] / 32 ? number_groups(forests, step) : NULL;
        if (of && 2 * shared_groups(of, forests->nodes) <= below) {
            below = shared_groups(of, forests->nodes);
            if (switches->levels == 0)
                switches->near_speed = forests->min_speed[step + STEPS_A_GAP];
            cb_switches_add_level(switches, of, forests->nodes, (struct cb_hosts){0});
        } else {
            free(of);
        }
    }
}

void cb_switches_infer(struct cb_switches *switches, const struct cb_matrix *matrix)
{
    struct forests forests = {matrix->nodes,
                              .parents = cb_alloc(STEPS * (int64_t)matrix->nodes, sizeof(int))};
    for (int measure = CB_BY_LATENCY; measure >= CB_BY_BANDWIDTH && switches->levels == 0; measure--) {
        join_near_nodes(&forests, matrix, measure);
        find_levels(switches, &forests);
        switches->inferred_by = measure;
        cb_watchdog_feed();
    }
    switches->inferred = true;
    free(forests.parents);
}
