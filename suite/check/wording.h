/* The sentences that the summary, the records and the exit message share. */
#ifndef CB_CHECK_WORDING_H
#define CB_CHECK_WORDING_H

#include "suite/check/results.h"

enum { CB_MAX_SENTENCE = 1000 };

/* Such as "node n3: bandwidth 11.9 MB/s both ways at best; its peers have 23.8 (...)". */
void cb_wording_finding(const struct cb_check_results *results, const struct cb_finding *finding,
                        char text[CB_MAX_SENTENCE]);

/* What the ladder means. */
const char *cb_wording_ladder(const struct cb_ladder *ladder);

static inline int cb_decimals(double value)
{
    return value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3;
}

/* The arguments of "%.*f", for three digits at least and no exponent. */
#define CB_FIGURE(value) cb_decimals(value), (value)

static inline const char *cb_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
