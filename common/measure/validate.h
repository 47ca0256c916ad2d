/* -c: every byte received, on every rank, outside timing. */
#ifndef CB_MEASURE_VALIDATE_H
#define CB_MEASURE_VALIDATE_H

#include "common/measure/buffers.h"

/* Fills the inputs with this iteration's data, and the receive buffers with the opposite of what should
 * arrive.
 */
void cb_validate_prepare(struct cb_buffers *buffers, const struct cb_call *call);

/* Returns the number of wrong bytes. The first time there are any, the error names rank and offset, and they
 * are listed in the log folder if there is one. */
int64_t cb_validate_check(const struct cb_buffers *buffers, const struct cb_call *call, int rank,
                          struct cb_error *error);

#endif
