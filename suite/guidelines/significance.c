#include "suite/guidelines/significance.h"

#include "common/base/alloc.h"
#include "common/stats/mean.h"

#include <math.h>
#include <stdbool.h>

/* Two samples of 30 have about 1.2e17 orderings, which an int64_t can still count. */
enum { MAX_EXACT = 30 };

struct item {
    double value;
    int index; /* before sorting */
};

static int ascending(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

/* The values of a, then those of b if there is one, in ascending order. The caller frees them. */
static struct item *sorted(const double *a, const double *b, int n)
{
    int count = b ? 2 * n : n;
    struct item *items = cb_alloc(count, sizeof *items);
    for (int i = 0; i < count; i++)
        items[i] = (struct item){i < n ? a[i] : b[i - n], i};
    qsort(items, (size_t)count, sizeof *items, ascending);
    return items;
}

/* The exact chance that U >= u, where U is the number of pairs in which a's value is above b's. ways[k]
 * counts the orderings of the two samples that have U = k. These are the coefficients of a Gaussian binomial
 * coefficient: the product of (1 - q^(n+i)) / (1 - q^i) for i from 1 to n. */
static double exact_tail(int n, int u)
{
    int64_t ways[MAX_EXACT * MAX_EXACT + 1] = {1}, tail = 0, all = 0;
    for (int i = 1; i <= n; i++) {
        for (int k = n * n; k >= n + i; k--)
            ways[k] -= ways[k - n - i];
        for (int k = i; k <= n * n; k++)
            ways[k] += ways[k - i];
    }
    for (int k = 0; k <= n * n; k++) {
        all += ways[k];
        tail += k >= u ? ways[k] : 0;
    }
    return (double)tail / (double)all;
}

/* The same by the normal approximation. `ties` is the sum of t^3 - t over the groups of t equal values. */
static double normal_tail(double n, double u, double ties)
{
    double variance = n * n / 12 * (2 * n + 1 - ties / (2 * n * (2 * n - 1)));
    return variance > 0 ? erfc((u - n * n / 2 - 0.5) / sqrt(2 * variance)) / 2 : 1;
}

double cb_mann_whitney(const double *a, const double *b, int n)
{
    struct item *items = sorted(a, b, n);
    /* U is the sum of a's ranks, less its smallest possible value. Equal values share their mean rank. */
    double u = -n * (n + 1.0) / 2, ties = 0;
    for (int first = 0, end = 0; first < 2 * n; first = end) {
        int of_a = 0;
        for (; end < 2 * n && !(items[end].value > items[first].value); end++)
            of_a += items[end].index < n;
        double equal = end - first;
        u += of_a * (first + (equal + 1) / 2);
        ties += equal * equal * equal - equal;
    }
    free(items);
    return ties == 0 && n <= MAX_EXACT ? exact_tail(n, (int)u) : normal_tail(n, u, ties);
}

double cb_mann_whitney_min_p(int n)
{
    /* A single tie makes the test use the normal approximation, whose p-value is larger in the far tail. So
     * we take the larger of the two. */
    return fmax(n <= MAX_EXACT ? exact_tail(n, n * n) : 0, normal_tail(n, (double)n * n, 0));
}

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22). y is 1 - x. */
static double beta_fraction(double a, double b, double x, double y)
{
    /* The fraction is evaluated from this term backwards. Its depth need only grow with the square root of
     * the degrees of freedom, so this is ample for the maximum of 1,000 blocks. */
    enum { TERMS = 400 };
    double fraction = 1;
    for (int m = TERMS; m >= 0; m--) {
        fraction = 1 + (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)) / fraction;
        fraction = 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / fraction;
    }
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(y)) / a / fraction;
}

/* The chance that Student's t with these degrees of freedom exceeds `t`. */
static double student_tail(double t, double freedom)
{
    double a = freedom / 2, b = 0.5, x = freedom / (freedom + t * t), y = t * t / (freedom + t * t);
    bool converges = x < (a + 1) / (a + b + 2);
    double both_tails = converges ? beta_fraction(a, b, x, y) : 1 - beta_fraction(b, a, y, x);
    return t > 0 ? both_tails / 2 : 1 - both_tails / 2;
}

struct estimate {
    double mean;
    double variance; /* of the mean, not of the values */
};

static struct estimate estimate_mean(const double *values, int n)
{
    struct cb_spread spread = {0};
    for (int i = 0; i < n; i++)
        cb_spread_add(&spread, values[i]);
    return (struct estimate){spread.mean, cb_spread_variance(&spread) / n};
}

double cb_welch(const double *a, const double *b, int n)
{
    struct estimate of_a = estimate_mean(a, n), of_b = estimate_mean(b, n);
    double variance = of_a.variance + of_b.variance;
    if (variance == 0)
        return of_a.mean > of_b.mean ? 0 : 1;
    /* The Welch-Satterthwaite equation, for samples of equal size. */
    double freedom =
        (n - 1) * variance * variance / (of_a.variance * of_a.variance + of_b.variance * of_b.variance);
    return student_tail((of_a.mean - of_b.mean) / sqrt(variance), freedom);
}

void cb_holm(const double *p, double *adjusted, int count)
{
    struct item *items = sorted(p, NULL, count);
    double running_max = 0;
    for (int i = 0; i < count; i++) {
        running_max = fmax(running_max, fmin(items[i].value * (count - i), 1));
        adjusted[items[i].index] = running_max;
    }
    free(items);
}
