/* Measures one point on several layers, in alternation.
 *
 * A machine's speed drifts by more than the difference between two layers, so one result of each would
 * compare two moments, and not two layers. So the layers take turns. A turn is an ordinary measurement of the
 * point, on the same buffers. Each layer has nine turns, and its result is that of its median turn.
 *
 * The ratio of two layers is taken between turns that follow each other. The median of the nine ratios is
 * reported. The second smallest and the second largest are its confidence interval, which holds the true
 * median in 96% of cases whatever their distribution is. */
#ifndef CB_MEASURE_TURNS_H
#define CB_MEASURE_TURNS_H

#include "common/measure/row.h"

enum { CB_TURNS = 9 };

/* As cb_row_measure(), with a record for each of the table's layers. If a layer delivers wrong data, the
 * other layers get no record. */
bool cb_turns_measure(const struct cb_row_request *request, struct cb_row *rows, struct cb_error *error);

#endif
