/* What cb_run can measure. */
#ifndef CB_RUN_CATALOGUE_H
#define CB_RUN_CATALOGUE_H

#include "common/benchmark.h"

/* The names that users write, ending with NULL. */
extern const char *const cb_catalogue_names[];

/* The benchmark of each name, in the same order. */
extern const struct cb_benchmark cb_catalogue[];

#endif
