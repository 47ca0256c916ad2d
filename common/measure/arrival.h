/* Arrival patterns. In an application, ranks reach a collective at different times, and the best algorithm
 * depends on which are late. A pattern gives each rank a delay after the synchronised start. Makes no MPI
 * call. */
#ifndef CB_MEASURE_ARRIVAL_H
#define CB_MEASURE_ARRIVAL_H

#include "common/measure/table.h"

/* Fails, with the reason, if the table cannot be measured with its pattern. */
bool cb_arrival_suits(const struct cb_table *table, struct cb_error *error);

/* The planned delay of a rank among `ranks`; 0 without a pattern. */
int64_t cb_arrival_delay_ns(const struct cb_arrival_settings *arrival, int rank, int ranks, int root);

#endif
