/* What cb_congestion prints. */
#ifndef CB_CONGESTION_SUMMARY_H
#define CB_CONGESTION_SUMMARY_H

#include "suite/congestion/results.h"

#include <stdio.h>

/* Before the measurement: how the nodes are divided. Each line of these two begins with `prefix`. */
void cb_congestion_print_roles(FILE *out, const char *prefix, const struct cb_congestion_results *results);

/* The load that the congestors achieved. */
void cb_congestion_print_load(FILE *out, const char *prefix, const struct cb_congestion_results *results);

/* The tests' results and factors, the worst victims, and the verdict if there is a limit. */
void cb_congestion_print_impact(FILE *out, const struct cb_congestion_results *results);

#endif
