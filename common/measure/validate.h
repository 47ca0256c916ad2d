/* Validation (-c): every rank compares every byte that it received with what pattern.h says it should be. */
#ifndef CB_MEASURE_VALIDATE_H
#define CB_MEASURE_VALIDATE_H

#include "common/measure/buffers.h"

/* Fills the inputs with this iteration's data. Fills the receive buffers with the complement of what should
 * arrive, so that any byte that does not arrive is wrong. */
void cb_validate_prepare(struct cb_buffers *buffers, const struct cb_call *call);

/* Returns the number of wrong bytes. If there are any, and `error` is still clear, it is set to name the rank
 * and the first offset, and the bytes are listed in the log folder if there is one. */
int64_t cb_validate_check(const struct cb_buffers *buffers, const struct cb_call *call, int rank,
                          struct cb_error *error);

#endif
