#include "collective/collective.h"

/* With no count, a barrier has no large-count form. */
#undef CB_MPI
#define CB_MPI(call, Name, ...) MPI_##Name(__VA_ARGS__)
CB_DEFINE_FORMS(barrier, Barrier, call->comm)

const struct cb_operation cb_barrier = {
    .ranks.grouping = CB_COLLECTIVE, .data.sizes = CB_SIZELESS, CB_FORMS(barrier), .shape = cb_no_data};

CB_PROGRAMS_TITLED(barrier, "Barrier", cb_osu_barrier, "Barrier", "Non-blocking Barrier");
