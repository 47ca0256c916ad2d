/* The counts, displacements and types of the collectives whose blocks may differ in size. */
#include "collective/collective.h"

#include "common/base/alloc.h"

void cb_blocks_set_count(const struct cb_call *call, int block, int64_t count)
{
    if (call->large)
        ((MPI_Count *)cb_blocks(call)->counts)[block] = count;
    else
        ((int *)cb_blocks(call)->counts)[block] = (int)count;
}

static void set_displacement(void *array, bool wide, int block, int64_t displacement)
{
    if (wide)
        ((MPI_Aint *)array)[block] = displacement;
    else
        ((int *)array)[block] = (int)displacement;
}

void cb_blocks_make(struct cb_call *call, int count)
{
    struct cb_blocks *blocks = cb_alloc(1, sizeof *blocks);
    *blocks = (struct cb_blocks){.counts = cb_alloc(count, sizeof(MPI_Count)),
                                 .displacements = cb_alloc(count, sizeof(MPI_Aint)),
                                 .byte_displacements = cb_alloc(count, sizeof(MPI_Aint)),
                                 .types = cb_alloc(count, sizeof(MPI_Datatype))};
    call->state = blocks;
    for (int i = 0; i < count; i++) {
        cb_blocks_set_count(call, i, call->count);
        set_displacement(blocks->displacements, call->large, i, i * call->count);
        /* MPI_Neighbor_alltoallw takes MPI_Aint displacements even without large counts. */
        set_displacement(blocks->byte_displacements, call->large || call->neighbours, i,
                         i * call->count * call->element_bytes);
        blocks->types[i] = call->type;
    }
}

void cb_blocks_attach(struct cb_call *call)
{
    cb_blocks_make(call, call->ranks);
}

void cb_blocks_detach(struct cb_call *call)
{
    struct cb_blocks *blocks = call->state;
    free(blocks->counts);
    free(blocks->displacements);
    free(blocks->byte_displacements);
    free(blocks->types);
    free(blocks);
}
