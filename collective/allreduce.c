#include "collective/collective.h"

CB_DEFINE_FORMS(allreduce, Allreduce, call->send, call->recv, call->count, call->type, call->op, call->comm)

const struct cb_operation cb_allreduce = {CB_COLLECTIVE | CB_REDUCES | CB_IN_PLACE, CB_FORMS(allreduce),
                                          .shape = cb_same_size, .origin = cb_sum_of_all};

CB_PROGRAMS(allreduce, "Allreduce");
