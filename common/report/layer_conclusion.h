/* Says in words whether MPI or the fabric sets the speed.
 *
 * MPI is the cause at a size if the whole confidence interval has it take over 25% longer than the raw layer,
 * and is not if the whole confidence interval is below that. The smallest size decides for a latency, and the
 * largest for a bandwidth. All this holds only if both took the same path: MPI over shared memory says
 * nothing about libfabric over TCP. */
#ifndef CB_REPORT_LAYER_CONCLUSION_H
#define CB_REPORT_LAYER_CONCLUSION_H

#include "common/report/view.h"

/* Prints the conclusion of a finished table, and adds it to the --json file unless that is NULL. */
void cb_layers_conclude(const struct cb_sheet *sheet, FILE *json);

/* Whether a list of devices has this one. Each library spells a device its own way, as in "mlx5_0:1",
 * "mlx5_0" and "efa_0-rdm". */
bool cb_lists_device(const char *list, const char *device);

#endif
