/* Measures one row: bursts of iterations until the policy says stop, and then the record. */
#ifndef CB_MEASURE_ROW_H
#define CB_MEASURE_ROW_H

#include "common/measure/loop.h"
#include "common/record.h"

struct cb_row_request {
    const struct cb_table *table;
    struct cb_team *team;
    struct cb_buffers *buffers;
    struct cb_point point;
    struct cb_run_length length, validation_length;

    /* With --samples, called on rank 0 for each rank's part in each timed iteration. */
    void (*take_sample)(void *context, const struct cb_sample *sample);
    void *context;
};

/* The number of records that a point yields: one, or one for each group. */
int cb_row_count(const struct cb_table *table, const struct cb_settings *settings);

/* Called by all members of the team. Rank 0 gets the records in rows[]. Returns whether there are any: wrong
 * data gives records and an error, other failures only an error. All members have the same error. */
bool cb_row_measure(const struct cb_row_request *request, struct cb_row *rows, struct cb_error *error);

#endif
