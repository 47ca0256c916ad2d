/* What cb_guidelines measures.
 *
 * A variant is one implementation of a collective at one size, such as "scatter+allgather" at 64 bytes. A set
 * holds all variants of one operation and datatype. */
#ifndef CB_GUIDELINES_VARIANTS_H
#define CB_GUIDELINES_VARIANTS_H

#include "common/measure/team.h"
#include "suite/guidelines/emulations/emulation.h"

enum cb_role {
    CB_LIBRARY,   /* the library's own call */
    CB_EMULATION, /* the same result from other collectives */
    CB_PIECES,    /* the library's call, on one piece of the data after another */
    CB_CONTROL,   /* for --against-itself: the library's call again, so any violation is a false alarm */
};

struct cb_variant {
    enum cb_role role;
    struct cb_emulation implementation;
    int point;           /* its size, as an index into the table's points */
    const char *skipped; /* why it is not measured, or NULL */
    int64_t iterations;  /* timed iterations in each turn */

    /* The results, on rank 0 */
    double *block_us;  /* the observations: the median time of its turn in each block */
    double median_us;  /* of the observations */
    double *delays_us; /* with an arrival pattern and --json: each rank's mean delay over the blocks */
};

struct cb_variant_set {
    const struct cb_table *table;
    struct cb_variant *variants; /* ordered by size. At each size the library's call comes first */
    int variant_count;
    const char *limit_reason; /* why sizes from the table's skipped_bytes on are left out */
    enum cb_start_kind start; /* how the iterations were started; known once they are measured */
};

/* Called by all ranks, which get the same list. A variant that does not suit the ranks' placement, or does
 * not fit in memory, is marked as skipped. The table's `state` must be the cb_workspace. */
void cb_variants_list(struct cb_variant_set *set, const struct cb_table *table,
                      const struct cb_emulated *emulated, const struct cb_team *team);
void cb_variants_free(struct cb_variant_set *set);

static inline int64_t cb_variant_bytes(const struct cb_variant_set *set, const struct cb_variant *variant)
{
    return set->table->points[variant->point].bytes;
}

/* The scratch memory that the variant needs on this rank. */
int64_t cb_variant_scratch_bytes(const struct cb_variant_set *set, const struct cb_variant *variant,
                                 const struct cb_team *team, int root);

#endif
