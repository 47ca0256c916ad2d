/* Fills in the record of a row, a struct cb_row, and collects the ranks' parts of it on rank 0. */
#ifndef CB_MEASURE_RECORDS_H
#define CB_MEASURE_RECORDS_H

#include "common/measure/pass.h"

/* The fields that are known before measuring: what is measured, and how. */
struct cb_row cb_records_describe(const struct cb_loop *loop, struct cb_point point);

/* Called by all members of the team, with a row that has its description and its results. Adds how the pass
 * went, and gives rank 0 the finished records in rows[]: one, or one for each group. */
void cb_records_complete(const struct cb_pass *pass, struct cb_row row, struct cb_row *rows);

#endif
