#include "suite/sync/empty.h"

static void nothing(const struct cb_call *call)
{
    (void)call;
}

const struct cb_operation cb_empty = {.ranks.grouping = CB_COLLECTIVE, .shape = cb_no_data, .call = nothing};
const struct cb_operation cb_sizeless_empty = {
    .ranks.grouping = CB_COLLECTIVE, .data.sizes = CB_SIZELESS, .shape = cb_no_data, .call = nothing};
