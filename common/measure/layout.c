#include "common/measure/layout.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

struct cb_layout cb_layout_of(const struct cb_layout_settings *settings, enum cb_layout_kind kind,
                              int64_t count, int base_bytes)
{
    int64_t extent = count, carried = count;
    if (kind == CB_LAYOUT_PLAIN || kind == CB_LAYOUT_SPREAD)
        return (struct cb_layout){count, kind == CB_LAYOUT_SPREAD ? 2 * base_bytes : base_bytes,
                                  count * base_bytes};
    if (kind == CB_LAYOUT_SPREAD_VECTOR)
        extent = 2 * count;
    if (kind == CB_LAYOUT_STRIDED)
        carried = count / settings->stride * settings->block_length;
    if (kind == CB_LAYOUT_INDEXED) {
        carried = 0;
        for (int i = 0; i < settings->blocks.count; i++) {
            extent = cb_max(extent, (int64_t)settings->blocks.pairs[i][0] + settings->blocks.pairs[i][1]);
            carried += settings->blocks.pairs[i][1];
        }
    }
    return (struct cb_layout){1, extent * base_bytes, carried * base_bytes};
}

static MPI_Datatype indexed_type(const struct cb_layout_settings *settings, MPI_Datatype base)
{
    int count = settings->blocks.count;
    int *displacements = cb_alloc(count, sizeof(int)), *lengths = cb_alloc(count, sizeof(int));
    for (int i = 0; i < count; i++) {
        displacements[i] = settings->blocks.pairs[i][0];
        lengths[i] = settings->blocks.pairs[i][1];
    }
    MPI_Datatype type;
    MPI_Type_indexed(count, lengths, displacements, base, &type);
    free(displacements);
    free(lengths);
    return type;
}

MPI_Datatype cb_layout_type(const struct cb_layout_settings *settings, enum cb_layout_kind kind,
                            int64_t count, MPI_Datatype base)
{
    if (kind == CB_LAYOUT_PLAIN)
        return base;
    MPI_Datatype inner = base, type;
    if (kind == CB_LAYOUT_CONTIGUOUS)
        MPI_Type_contiguous((int)count, base, &inner);
    else if (kind == CB_LAYOUT_STRIDED)
        MPI_Type_vector((int)(count / settings->stride), (int)settings->block_length, (int)settings->stride,
                        base, &inner);
    else if (kind == CB_LAYOUT_INDEXED)
        inner = indexed_type(settings, base);
    else if (kind != CB_LAYOUT_SPREAD)
        MPI_Type_vector((int)count, 1, kind == CB_LAYOUT_SPREAD_VECTOR ? 2 : 1, base, &inner);

    /* MPI places the blocks of a collective by the extent, so that must be what the buffers were sized
     * for. */
    int base_bytes;
    MPI_Type_size(base, &base_bytes);
    MPI_Type_create_resized(inner, 0, cb_layout_of(settings, kind, count, base_bytes).element_bytes, &type);
    MPI_Type_commit(&type);
    if (inner != base)
        MPI_Type_free(&inner);
    return type;
}
