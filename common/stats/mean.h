/* The mean of a series of times, and its 95% confidence interval, by the method of batch means.
 *
 * The textbook confidence interval assumes that the values are independent. Successive iterations are not: a
 * warm cache or a busy neighbour affects hundreds in a row, so it would be far too narrow. The means of long
 * batches of iterations are nearly independent, so we compute the confidence interval from those.
 *
 * All structs start zeroed, and their size does not grow with the number of values. */
#ifndef CB_STATS_MEAN_H
#define CB_STATS_MEAN_H

#include <stdint.h>

/* With fewer than five batches, Student's t is so large that the confidence interval says nothing. When forty
 * batches are full, neighbours merge, which leaves twenty that are twice as long. */
enum { CB_MIN_BATCHES = 5, CB_MAX_BATCHES = 40 };

struct cb_batch {
    double sum;
    int64_t count;
};

struct cb_batches {
    struct cb_batch all;  /* every value so far */
    struct cb_batch open; /* the batch that is being filled */
    struct cb_batch closed[CB_MAX_BATCHES];
    int count;              /* of closed batches */
    int merges;             /* how often neighbours have merged; a batch is 2^merges cycles long */
    int64_t open_cycles;    /* how many cycles the open batch holds */
    int64_t count_at_close; /* all.count when the last cycle ended */
};

void cb_batches_add(struct cb_batches *batches, double value);

/* A batch may end only where the caller ends a cycle, so that every batch holds the same mix of roots. Does
 * nothing if no value was added since the last call. */
void cb_batches_end_cycle(struct cb_batches *batches);

/* NaN without values. */
double cb_batches_mean(const struct cb_batches *batches);

/* The half-width of the confidence interval, as a fraction of the mean. NaN with too few batches. */
double cb_batches_precision(const struct cb_batches *batches);

/* The 97.5% point of Student's t, by its series in 1 / freedom: within 0.2% from 4 degrees of freedom on. */
double cb_student_t(double freedom);

/* How the single values scatter. */
struct cb_spread {
    int64_t count;
    double mean;
    double squares; /* the sum of the squared deviations from the mean */
    double min, max;
};

void cb_spread_add(struct cb_spread *spread, double value);

/* The sample variance. NaN with fewer than two values. */
double cb_spread_variance(const struct cb_spread *spread);

#endif
