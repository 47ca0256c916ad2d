/* What the judges of a verdict share: the evidence, who is to blame so far, and the means to retest. */
#ifndef CB_CHECK_INQUIRY_H
#define CB_CHECK_INQUIRY_H

#include "suite/check/findings.h"
#include "suite/check/rules.h"
#include "suite/check/switches.h"

/* Nothing is called slow on fewer retests. */
enum { CB_PROOFS = 3 };

struct cb_inquiry {
    struct cb_verdict *verdict;
    struct cb_matrix *matrix;
    const struct cb_switches *switches;
    const struct cb_rules *rules;
    cb_retester *retest;
    void *context;
    int round, rounds_left;
    int few_pairs; /* so few at a time leave each other alone, even in a tapered tree */
    struct cb_blame {
        bool node;
        int uplinks; /* a bit for each level at which its switch's is slow */
    } * blamed;
};

/* Tests pairs in their order, in rounds of at most `most` disjoint ones, while rounds are left. The outcome
 * of a pair that was left out has no bandwidth. False if there is one. */
bool cb_inquiry_test(struct cb_inquiry *inquiry, const struct cb_pair *pairs, int count, int most,
                     struct cb_outcome *outcomes);

/* Whether nothing found so far explains the link's speed. */
static inline bool cb_link_is_blameless(const struct cb_inquiry *inquiry, struct cb_pair pair, int height)
{
    const struct cb_blame *a = &inquiry->blamed[pair.a], *b = &inquiry->blamed[pair.b];
    return !a->node && !b->node && !((a->uplinks | b->uplinks) & ((1 << height) - 1));
}

/* A node that is likely to be near another: one of its leaf, or else its best partners and then its
 * neighbours in the host list. Each `turn` begins at another. -1 if all are `barred`, which is by node. */
int cb_near_node(const struct cb_inquiry *inquiry, int node, enum cb_measure measure, int turn,
                 const bool *barred);

/* Whether a part has failed for its speed. */
bool cb_inquiry_has_failure(const struct cb_inquiry *inquiry);

#endif
