/* Prints the tables of GPCNeT 1.3, which the parsers of SuperBench and Benchpark read. cb's own lines begin
 * with "# cb:", and both parsers skip them. */
#ifndef CB_CONGESTION_GPCNET_H
#define CB_CONGESTION_GPCNET_H

#include "suite/congestion/results.h"

#include <stdio.h>

void cb_gpcnet_print_title(FILE *out, const struct cb_congestion_results *results);

/* A value that was not measured, or is withheld, is "nan". */
void cb_gpcnet_print_tables(FILE *out, const struct cb_congestion_results *results);

/* SuperBench looks for this line. */
void cb_gpcnet_print_too_few_nodes(FILE *out, int minimum);

#endif
