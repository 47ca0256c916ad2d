/* A check's results, for people. */
#ifndef CB_CHECK_SUMMARY_H
#define CB_CHECK_SUMMARY_H

#include "suite/check/results.h"

void cb_summary_nodes(FILE *out, const struct cb_check_results *results);

/* Of the current rail. */
void cb_summary_pairs(FILE *out, const struct cb_check_results *results);

void cb_summary_load(FILE *out, const struct cb_check_results *results);
void cb_summary_ladder(FILE *out, const struct cb_check_results *results);
void cb_summary_verdict(FILE *out, const struct cb_check_results *results);

#endif
