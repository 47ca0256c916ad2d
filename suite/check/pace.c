#include "suite/check/pace.h"

#include "common/base/numbers.h"

#include <math.h>

enum { MAX_MESSAGES = 4096 };

struct cb_pace cb_pace_begin(int64_t trial_ns)
{
    return (struct cb_pace){.messages = 1, .trials_left = 3, .trial_ns = trial_ns};
}

void cb_pace_note(struct cb_pace *pace, int64_t ns)
{
    pace->messages_per_ns = fmax(pace->messages_per_ns, (double)pace->messages / (double)cb_max(ns, 1));
    /* By the best rate, so that a stall does not shorten the trials after it. */
    int64_t fitting = (int64_t)fmin(pace->messages_per_ns * (double)pace->trial_ns, MAX_MESSAGES);
    if (2 * pace->messages >= fitting)
        pace->trials_left--;
    pace->messages = pace->trials_left > 0 ? cb_max(fitting, pace->messages) : 0;
}
