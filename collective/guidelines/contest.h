/* A contest: one operation on one datatype, by the library and by its rivals, at several sizes. */
#ifndef CB_GUIDELINES_CONTEST_H
#define CB_GUIDELINES_CONTEST_H

#include "collective/emulations/emulation.h"
#include "common/measure/team.h"

/* What an entrant is to the library's call. */
enum cb_role { CB_LIBRARY, CB_EMULATION, CB_PIECES, CB_TWIN };

/* One way to get the result, at one size. */
struct cb_entrant {
    enum cb_role role;
    struct cb_emulation way;
    int point;           /* of the table */
    const char *skipped; /* why it is not measured, or NULL */
    int64_t rounds;      /* timed, in each block */
    double *block_us;    /* on rank 0: each block's median completion time */
    double median_us;    /* of those */
};

struct cb_contest {
    const struct cb_table *table;
    struct cb_entrant *entrants; /* size by size, the library first */
    int entrant_count;
    const char *limit_reason; /* why sizes from the table's skipped_bytes on are left out */
    enum cb_start_kind start; /* of its rounds, once they are measured */
};

/* Called by all ranks, which come to the same entrants. What does not suit the placement or does not fit into
 * memory is marked as skipped. The table's state is the kit. */
void cb_contest_enter(struct cb_contest *contest, const struct cb_table *table,
                      const struct cb_emulated *emulated, const struct cb_team *team);
void cb_contest_free(struct cb_contest *contest);

static inline int64_t cb_entrant_bytes(const struct cb_contest *contest, const struct cb_entrant *entrant)
{
    return contest->table->points[entrant->point].bytes;
}

/* The scratch memory that the entrant needs on this rank. */
int64_t cb_entrant_scratch_bytes(const struct cb_contest *contest, const struct cb_entrant *entrant,
                                 const struct cb_team *team, int root);

#endif
