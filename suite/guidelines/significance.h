/* Tests of whether one sample's values are larger than another's. Makes no MPI call. */
#ifndef CB_GUIDELINES_SIGNIFICANCE_H
#define CB_GUIDELINES_SIGNIFICANCE_H

enum { CB_MAX_EXACT = 30 };

/* One-sided p-values for "a is larger than b", for two samples of n >= 2 values each. */

/* Exact for up to CB_MOST_EXACT values without ties. Otherwise by the normal distribution, corrected for ties
 * and continuity. */
double cb_mann_whitney(const double *a, const double *b, int n);

/* Two constant samples give 0 if a is larger, and otherwise 1. */
double cb_welch(const double *a, const double *b, int n);

/* The p-value that two samples are sure to reach in the Mann-Whitney test if they do not overlap. */
double cb_mann_whitney_reach(int n);

/* Holm's correction: the chance that any true null hypothesis gets adjusted[i] <= alpha is at most alpha. */
void cb_holm(const double *p, double *adjusted, int count);

#endif
