/* Computes p-values for tests/python/test_guidelines.py to compare with SciPy's. Each line of input has n and
 * two samples of n values. Each line of output has the p-value of the Mann-Whitney test, that of Welch's
 * test, and the Mann-Whitney p-value after Holm's correction. */
#include "suite/guidelines/significance.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_LINES = 4096, MAX_VALUES = 1000 };

int main(void)
{
    static double mann_whitney[MAX_LINES], welch[MAX_LINES], adjusted[MAX_LINES], values[2 * MAX_VALUES];
    char *line = NULL;
    size_t capacity = 0;
    int count = 0;
    for (; count < MAX_LINES && getline(&line, &capacity, stdin) > 0; count++) {
        char *rest;
        long n = strtol(line, &rest, 10);
        if (n < 2 || n > MAX_VALUES)
            break;
        for (long i = 0; i < 2 * n; i++)
            values[i] = strtod(rest, &rest);
        mann_whitney[count] = cb_mann_whitney(values, values + n, (int)n);
        welch[count] = cb_welch(values, values + n, (int)n);
    }
    free(line);
    cb_holm(mann_whitney, adjusted, count);
    for (int i = 0; i < count; i++)
        printf("%.17g %.17g %.17g\n", mann_whitney[i], welch[i], adjusted[i]);
    return 0;
}
