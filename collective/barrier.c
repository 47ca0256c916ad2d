#include "collective/collective.h"

static struct cb_shape no_data(const struct cb_call *call)
{
    (void)call;
    return (struct cb_shape){0};
}

/* With no count, a barrier has no large-count form. */
#undef CB_MPI
#define CB_MPI(call, Name, ...) MPI_##Name(__VA_ARGS__)
CB_DEFINE_FORMS(barrier, Barrier, call->comm)

const struct cb_operation cb_barrier = {CB_COLLECTIVE | CB_SIZELESS, CB_FORMS(barrier), .shape = no_data};

CB_PROGRAMS_TITLED(barrier, "Barrier", cb_osu_barrier, "Barrier", "Non-blocking Barrier");
