/* Which nodes are under which switch. Makes no MPI call. */
#ifndef CB_CHECK_SWITCHES_H
#define CB_CHECK_SWITCHES_H

#include "common/ranks/hosts.h"
#include "suite/check/matrix.h"

enum { CB_MAX_LEVELS = 4 };

/* From the leaves up, without the level that holds all nodes. Starts zeroed. */
struct cb_switches {
    int levels;
    bool inferred;
    enum cb_measure inferred_by;
    float near_speed; /* by that measure: a link that was this fast counted as within a leaf */
    struct cb_level {
        int count;
        int *of;               /* by node */
        int *first, *nodes;    /* switch s has nodes[first[s]] up to nodes[first[s + 1]] */
        struct cb_hosts names; /* none if inferred */
    } level[CB_MAX_LEVELS];
};

/* Takes over of[], in which the switches are numbered from 0, and the names. */
void cb_switches_add_level(struct cb_switches *switches, int *of, int nodes, struct cb_hosts names);

/* Finds groups of nodes that are clearly nearer to each other than to the rest: by latency, or else by
 * bandwidth. */
void cb_switches_infer(struct cb_switches *switches, const struct cb_matrix *matrix);

void cb_switches_free(struct cb_switches *switches);

static inline int cb_switch_size(const struct cb_level *level, int index)
{
    return level->first[index + 1] - level->first[index];
}

/* The number of levels that the link leaves: 0 within a leaf. */
static inline int cb_link_height(const struct cb_switches *switches, struct cb_pair pair)
{
    int height = 0;
    while (height < switches->levels &&
           switches->level[height].of[pair.a] != switches->level[height].of[pair.b])
        height++;
    return height;
}

#endif
