/* Statistical tests of whether the values of one sample are larger than those of another. Makes no MPI call.
 *
 * Both tests take two samples of n >= 2 values each, and return the one-sided p-value for "a is larger than
 * b". tests/python/test_guidelines.py compares them with SciPy's. */
#ifndef CB_GUIDELINES_SIGNIFICANCE_H
#define CB_GUIDELINES_SIGNIFICANCE_H

/* The Mann-Whitney U test. It uses only the order of the values, so one outlier has little effect. The
 * p-value is exact for up to 30 values without ties. Otherwise it comes from the normal approximation,
 * corrected for ties and continuity. */
double cb_mann_whitney(const double *a, const double *b, int n);

/* The p-value that the Mann-Whitney test is sure to reach if every value of a is above every value of b. */
double cb_mann_whitney_min_p(int n);

/* Welch's t-test, which compares the means. Two constant samples give 0 if a is larger, and otherwise 1. */
double cb_welch(const double *a, const double *b, int n);

/* Holm's correction for multiple tests. The chance that any true null hypothesis gets adjusted[i] <= alpha is
 * at most alpha. For example, the p-values 0.01, 0.02 and 0.04 become 0.03, 0.04 and 0.04. */
void cb_holm(const double *p, double *adjusted, int count);

#endif
