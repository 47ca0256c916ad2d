#include "suite/check/trial.h"

#include "common/base/numbers.h"
#include "suite/check/inquiry.h"
#include "suite/check/quantiles.h"

#include <math.h>

/* In natural logarithms of speeds. A few samples can agree by luck, so their scatter counts as no less. */
#define LEAST_SCATTER 0.025
#define NARROWEST_WINDOW 0.15
#define WIDEST_WINDOW 0.4
enum { CONTESTED_PCT = 10 };

static int held(const struct cb_samples *samples)
{
    return (int)cb_min(samples->count, CB_MOST_SAMPLES);
}

void cb_samples_add(struct cb_samples *samples, enum cb_measure measure, const struct cb_pair *pairs,
                    const struct cb_outcome *outcomes, const int *senders, int count)
{
    double sums[2] = {0, 0}, lost_pct = 0;
    for (int i = 0; i < count; i++) {
        const struct cb_outcome *outcome = &outcomes[i];
        if (outcome->mb_per_s[0] == 0)
            return;
        for (int way = 0; way < 2; way++)
            sums[way] += measure == CB_BY_BANDWIDTH ? outcome->mb_per_s[way ^ (senders[i] == pairs[i].b)]
                                                    : 1 / outcome->latency_us;
        int busier = outcome->lost_pct[1] > outcome->lost_pct[0];
        lost_pct += outcome->lost_pct[busier];
        if (outcome->lost_pct[busier] > samples->most_lost_pct) {
            samples->most_lost_pct = outcome->lost_pct[busier];
            samples->busy_node = busier ? pairs[i].b : pairs[i].a;
        }
    }
    int place = samples->count++ % CB_MOST_SAMPLES;
    for (int way = 0; way < 2; way++)
        samples->speeds[way][place] = (float)(sums[way] / count);
    samples->lost_pct[place] = (float)(lost_pct / count);
    samples->rounds[place] = outcomes[0].round;
}

static float usual_loss(const struct cb_samples *samples)
{
    struct cb_samples copy = *samples;
    return cb_median_of(copy.lost_pct, held(samples));
}

/* A loss that the controls share is in their bandwidth too. One wait for a time slice can be any latency. */
bool cb_samples_are_contested(const struct cb_samples *samples, const struct cb_samples *controls,
                              enum cb_measure measure)
{
    return usual_loss(samples) >=
           CONTESTED_PCT + (controls && measure == CB_BY_BANDWIDTH ? usual_loss(controls) : 0);
}

/* Of the samples within a window of the best. The others were disturbed. */
struct level {
    int count;
    double mean, squares;
    double best, median; /* of all */
    bool steady;
};

static struct level level_of(const struct cb_samples *samples, int way, double window)
{
    struct level level = {0};
    float best = 0;
    for (int i = 0; i < held(samples); i++)
        best = fmaxf(best, samples->speeds[way][i]);
    for (int i = 0; i < held(samples); i++) {
        double value = logf(samples->speeds[way][i]), change = value - level.mean;
        if (value < logf(best) - window)
            continue;
        level.mean += change / ++level.count;
        level.squares += change * (value - level.mean);
    }
    /* Where some were disturbed, the others may agree by luck. */
    level.steady = level.count == held(samples) ? level.count > CB_PROOFS : level.count >= 2 * CB_PROOFS;
    level.best = logf(best);
    struct cb_samples sorted = *samples;
    level.median = logf(cb_median_of(sorted.speeds[way], held(samples)));
    return level;
}

struct comparison {
    enum { SOUND, UNCLEAR, SLOW } result;
    double speed, peers;
};

static struct comparison compare(const struct cb_samples *suspect, const struct cb_samples *controls, int way,
                                 struct cb_standard standard, bool last)
{
    double margin = -log(standard.keep), window = fmin(fmax(1.5 * margin, NARROWEST_WINDOW), WIDEST_WINDOW);
    struct level own = level_of(suspect, way, window), peers = level_of(controls, way, window);
    peers.mean = fmin(peers.mean, log(standard.ceiling));
    struct comparison found = {UNCLEAR, exp(own.mean), exp(peers.mean)};
    if (own.count == 0 || peers.count == 0)
        return found;

    double scatter = sqrt((own.squares + peers.squares) / (double)cb_max(own.count + peers.count - 2, 1));
    double spread = sqrt(1.0 / own.count + 1.0 / peers.count), lead = own.mean - (peers.mean - margin);
    double error = spread * fmax(scatter, fmin(LEAST_SCATTER, margin / 4));
    bool steady = own.steady && peers.steady;
    bool never_near = last && suspect->count >= CB_PROOFS && controls->count >= CB_PROOFS &&
                      own.best < fmin(peers.median, peers.mean) - margin - NARROWEST_WINDOW;
    /* Two controls that are slower than before may both have been disturbed. */
    int enough = peers.mean < log(standard.usual) - margin ? CB_PROOFS + 1 : 2;
    if (last ? lead > 0 : lead > 1.5 * error && peers.count >= enough)
        found.result = SOUND;
    else if (never_near || (steady && lead < -(last ? scatter * spread : 2 * error)))
        found.result = SLOW;
    return found;
}

/* The whole fabric may have slowed down since the controls ran. So one must still be fast once the suspect
 * has been slow twice: once could be a disturbance. */
static bool has_later_control(const struct cb_samples *suspect, const struct cb_samples *controls,
                              struct comparison found)
{
    for (int i = 0; i < held(controls); i++)
        if (controls->rounds[i] >= suspect->rounds[1] &&
            fmaxf(controls->speeds[0][i], controls->speeds[1][i]) > sqrt(found.speed * found.peers))
            return true;
    return false;
}

enum cb_ruling cb_trial_rule(const struct cb_samples *suspect, const struct cb_samples *controls,
                             struct cb_standard standard, bool last, struct cb_finding *finding)
{
    last |= suspect->count >= CB_MOST_SAMPLES;
    struct comparison ways[2] = {compare(suspect, controls, 0, standard, last),
                                 compare(suspect, controls, 1, standard, last)};
    int worse = ways[1].result != ways[0].result
                    ? ways[1].result > ways[0].result
                    : ways[1].speed / ways[1].peers < ways[0].speed / ways[0].peers;
    if (ways[worse].result == SOUND)
        return CB_CLEARED;
    bool proven = ways[worse].result == SLOW && has_later_control(suspect, controls, ways[worse]);
    if (!proven && !last)
        return ways[worse].result == SLOW ? CB_NEEDS_CONTROL : CB_OPEN;
    bool both = ways[!worse].speed < standard.keep * ways[!worse].peers;
    *finding = (struct cb_finding){
        .fault = cb_samples_are_contested(suspect, controls, standard.measure) ? CB_BUSY_CPU
                 : proven                                                      ? cb_fault_of(standard.measure)
                                                                               : CB_TOO_NOISY,
        .links = 1,
        .retests = suspect->count,
        .busy_node = suspect->busy_node,
        .lost_pct = suspect->most_lost_pct,
        .measure = standard.measure,
        .way = both    ? CB_BOTH_WAYS
               : worse ? CB_RECEIVING
                       : CB_SENDING,
        .figure = suspect->count ? cb_speed_figure(standard.measure, ways[worse].speed) : 0,
        .peers = controls->count ? cb_speed_figure(standard.measure, ways[worse].peers) : 0,
    };
    return CB_CHARGED;
}
