/* Decides from retests whether a suspect is slower than controls, which are sound parts like it that were
 * tested in between. */
#ifndef CB_CHECK_TRIAL_H
#define CB_CHECK_TRIAL_H

#include "suite/check/findings.h"

enum { CB_MOST_SAMPLES = 12 };

/* Starts zeroed. Beyond the most, the oldest give way. */
struct cb_samples {
    int count;
    float speeds[2][CB_MOST_SAMPLES]; /* sending and receiving */
    float lost_pct[CB_MOST_SAMPLES];
    int rounds[CB_MOST_SAMPLES];
    int busy_node, most_lost_pct;
};

/* A sample is the mean of some tests that ran at once. `senders` has each one's end that is the part's. */
void cb_samples_add(struct cb_samples *samples, enum cb_measure measure, const struct cb_pair *pairs,
                    const struct cb_outcome *outcomes, const int *senders, int count);

/* Whether other work on a core may be why the samples are slow. `controls` may be NULL. */
bool cb_samples_are_contested(const struct cb_samples *samples, const struct cb_samples *controls,
                              enum cb_measure measure);

enum cb_ruling {
    CB_CLEARED,
    CB_OPEN,
    CB_NEEDS_CONTROL, /* open: slow, but no control has been fast since */
    CB_CHARGED
};

static inline bool cb_ruling_is_open(enum cb_ruling ruling)
{
    return ruling == CB_OPEN || ruling == CB_NEEDS_CONTROL;
}

struct cb_standard {
    enum cb_measure measure;
    double keep;    /* the share of the controls' speed that clears */
    double ceiling; /* the controls count as no faster than this */
    double usual;   /* what such parts did before the trial */
};

/* With `last`, or the most samples, nothing stays open. A charge is in the finding, all but whom it concerns:
 * slow, a busy CPU, or too noisy to tell. */
enum cb_ruling cb_trial_rule(const struct cb_samples *suspect, const struct cb_samples *controls,
                             struct cb_standard standard, bool last, struct cb_finding *finding);

#endif
