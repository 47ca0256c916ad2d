/* Gives tests/python/test_guidelines.py the p-values to compare with SciPy's. Each line of input is n and two
 * samples of n values; each line of output is the p of Mann-Whitney, of Welch, and the first after Holm. */
#include "suite/guidelines/significance.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_LINES = 4096, MOST_VALUES = 1000 };

int main(void)
{
    static double ranked[MOST_LINES], welch[MOST_LINES], adjusted[MOST_LINES], values[2 * MOST_VALUES];
    char *line = NULL;
    size_t capacity = 0;
    int count = 0;
    for (; count < MOST_LINES && getline(&line, &capacity, stdin) > 0; count++) {
        char *rest;
        long n = strtol(line, &rest, 10);
        if (n < 2 || n > MOST_VALUES)
            break;
        for (long i = 0; i < 2 * n; i++)
            values[i] = strtod(rest, &rest);
        ranked[count] = cb_mann_whitney(values, values + n, (int)n);
        welch[count] = cb_welch(values, values + n, (int)n);
    }
    free(line);
    cb_holm(ranked, adjusted, count);
    for (int i = 0; i < count; i++)
        printf("%.17g %.17g %.17g\n", ranked[i], welch[i], adjusted[i]);
    return 0;
}
