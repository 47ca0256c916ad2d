/* A set: one operation on one datatype, by the library and by its rivals, at several sizes. */
#ifndef CB_GUIDELINES_VARIANTS_H
#define CB_GUIDELINES_VARIANTS_H

#include "common/measure/team.h"
#include "suite/guidelines/emulations/emulation.h"

/* What a variant is to the library's call. */
enum cb_role { CB_LIBRARY, CB_EMULATION, CB_PIECES, CB_TWIN };

/* One way to get the result, at one size. */
struct cb_variant {
    enum cb_role role;
    struct cb_emulation way;
    int point;           /* of the table */
    const char *skipped; /* why it is not measured, or NULL */
    int64_t iterations;  /* timed, in each block */
    double *block_us;    /* on rank 0: each block's median time */
    double median_us;    /* of those */
    double *
        delays_us; /* on rank 0, with an arrival pattern and --json: each rank's mean delay over the blocks */
};

struct cb_variant_set {
    const struct cb_table *table;
    struct cb_variant *variants; /* size by size, the library first */
    int variant_count;
    const char *limit_reason; /* why sizes from the table's skipped_bytes on are left out */
    enum cb_start_kind start; /* of its iterations, once they are measured */
};

/* Called by all ranks, which come to the same variants. What does not suit the placement or does not fit into
 * memory is marked as skipped. The table's state is the workspace. */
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
