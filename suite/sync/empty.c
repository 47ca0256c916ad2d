#include "suite/sync/empty.h"

static void nothing(const struct cb_call *call)
{
    (void)call;
}

const struct cb_operation cb_empty = {.traits = CB_COLLECTIVE, .shape = cb_no_data, .call = nothing};
