/* The sentences that the summary, the records and the exit message share. */
#ifndef CB_CHECK_WORDING_H
#define CB_CHECK_WORDING_H

#include "suite/check/results.h"

enum { CB_MAX_SENTENCE = 1300, CB_FINDINGS_SHOWN = 16 };

static inline const char *cb_wording_status(const struct cb_finding *finding)
{
    return cb_finding_status(finding) == CB_UNCONFIRMED ? "UNCONFIRMED" : "FAIL";
}

/* Such as "node n3: bandwidth 11.9 MB/s both ways; its peers have 23.8 (...)". */
void cb_wording_finding(const struct cb_check_results *results, const struct cb_finding *finding,
                        char text[CB_MAX_SENTENCE]);

/* Of a finding about an expectation that a node's ranks meet together. */
void cb_wording_node_wide(const struct cb_check_results *results, const struct cb_finding *finding,
                          const struct cb_expectation *expectation, char text[CB_MAX_SENTENCE]);

/* These fill the text and return it: the node's ports on the current rail, or nothing; a switch's name, or
 * the nodes of an inferred one; and the counters that have grown, such as "mlx5_0:1 symbol_error +12". */
const char *cb_wording_port(const struct cb_check_results *results, int node, char text[CB_MAX_HOST]);
const char *cb_wording_switch(const struct cb_check_results *results, int level, int index,
                              char text[CB_MAX_HOST]);
const char *cb_wording_growths(const struct cb_growths *growths, char text[CB_MAX_HOST]);

/* Of a node that the roll call found unreachable. With a NULL host, that is rank 0's own node. */
void cb_wording_absent(const struct cb_check_results *results, const struct cb_finding *finding,
                       const char *host, char text[CB_MAX_SENTENCE]);

/* The first few names, each after a space. Returns the text. */
const char *cb_wording_hosts(const struct cb_check_results *results, const int *nodes, int count,
                             char text[CB_MAX_SENTENCE]);

/* What the ladder means. */
const char *cb_wording_ladder(const struct cb_ladder *ladder);

static inline int cb_decimals(double value)
{
    return value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3;
}

/* The arguments of "%.*f", for three digits at least and no exponent. */
#define CB_DIGITS(value) cb_decimals(value), (value)

static inline const char *cb_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
