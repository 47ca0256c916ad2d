/* Measures one row. That is usually one pass (pass.h), but three things add passes:
 *
 *   -c           a pass that only validates comes first
 *   overlap      a pass without computation comes before the pass with it
 *   a fall-back  if the synchronised start fails, the timed passes begin again with a barrier */
#ifndef CB_MEASURE_ROW_H
#define CB_MEASURE_ROW_H

#include "common/measure/pass.h"

struct cb_row_request {
    const struct cb_table *table;
    struct cb_team *team;
    struct cb_buffers *buffers;
    struct cb_point point;
    struct cb_run_length timed_run, validation_run;
    struct cb_sample_sink samples; /* without its row */
};

/* Called by all members of the team. Rank 0 gets the records in rows[], which needs room for cb_row_count().
 * Returns whether there are records: wrong data gives records and an error, and other failures only an error.
 * All members get the same error. */
bool cb_row_measure(const struct cb_row_request *request, struct cb_row *rows, struct cb_error *error);

#endif
