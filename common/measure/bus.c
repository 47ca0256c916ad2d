#include "common/measure/bus.h"

#include "common/base/text.h"

#include <math.h>

struct cb_bus_factors cb_bus_factors_of(const struct cb_benchmark *benchmark, int ranks)
{
    const char *name = benchmark->operation->collective ? benchmark->operation->collective : "none";
    double others = (ranks - 1.0) / ranks;
    if (cb_text_lists("bcast reduce", name))
        return (struct cb_bus_factors){1, 1};
    if (cb_text_lists("allreduce", name))
        return (struct cb_bus_factors){1, 2 * others};
    /* For these the size is that of the whole array. */
    if (cb_text_lists("reduce_scatter reduce_scatter_block", name) && !cb_sized_by_share(benchmark))
        return (struct cb_bus_factors){1, others};
    if (cb_text_begins_with_any(name, "reduce_scatter allgather alltoall gather scatter"))
        return (struct cb_bus_factors){ranks, ranks * others};
    return (struct cb_bus_factors){NAN, NAN};
}
