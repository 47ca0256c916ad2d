/* The sizes and windows at which a table is measured, by OSU's or IMB's rules. Makes no MPI call. */
#ifndef CB_PLAN_POINTS_H
#define CB_PLAN_POINTS_H

#include "common/measure/table.h"

/* Fills in the points of a table, after cb_table_apply_settings(). Fails if the user's sizes make no point,
 * or if MPI cannot send one of them. */
bool cb_table_choose_points(struct cb_table *table, const struct cb_settings *settings,
                            struct cb_error *error);

/* Fails, naming the first size that the memory limit leaves out. */
bool cb_table_refuse_limit(const struct cb_table *table, struct cb_error *error);

#endif
