/* Turns the user's settings into decisions, by filling in the defaults of the benchmark and of the method. */
#ifndef CB_PLAN_CHOOSE_H
#define CB_PLAN_CHOOSE_H

#include "common/measure/table.h"

/* Completes a table that has its benchmark and membership. The measuring loop then needs no settings. */
void cb_table_apply_settings(struct cb_table *table, const struct cb_settings *settings, int ranks_per_node);

/* The timer that the user chose, or the default. */
enum cb_timer_kind cb_method_timer(const struct cb_method_settings *method);

#endif
