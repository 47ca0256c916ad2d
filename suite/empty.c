#include "suite/empty.h"

static struct cb_shape no_data(const struct cb_call *call)
{
    (void)call;
    return (struct cb_shape){0};
}

static void nothing(const struct cb_call *call)
{
    (void)call;
}

const struct cb_operation cb_empty = {.traits = CB_COLLECTIVE, .shape = no_data, .call = nothing};
