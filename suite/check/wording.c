#include "suite/check/wording.h"

#include "common/base/text.h"

#include <inttypes.h>
#include <math.h>

/* Headers and encoding take the rest of a link's rate. */
#define FULL_SHARE 0.8

const char *cb_wording_ladder(const struct cb_ladder *ladder)
{
    const double *rungs = ladder->mb_per_s;
    double best = fmax(rungs[CB_ONE_MESSAGE], fmax(rungs[CB_ONE_WINDOW], rungs[CB_EVERY_RANK]));
    bool climbs = rungs[CB_ONE_MESSAGE] < FULL_SHARE * best;
    if (isnan(ladder->link_mb_per_s))
        return climbs
                   ? "One message in flight does not fill this link, so a low PingPong figure is no fault. "
                     "The link's rate is unknown: hold the highest rung against its specification."
                   : "More in flight gains little. The link's rate is unknown: hold the highest rung against "
                     "its specification.";
    if (best >= FULL_SHARE * ladder->link_mb_per_s)
        return climbs
                   ? "The link delivers its rate. One message in flight does not fill it, so a low PingPong "
                     "figure is no fault."
                   : "The link delivers its rate, even with one message in flight.";
    if (ladder->ranks == 1)
        return "One rank does not reach the link's rate, which need not be a fault. Run several ranks on "
               "each node to tell.";
    return "Not even all ranks together reach the link's rate. Try more ranks; then look at the path, the "
           "adapter's PCIe width, the binding and any rate limit.";
}

#define SAY(...) cb_text_append(text, CB_MAX_SENTENCE, __VA_ARGS__)

static void say_speed(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    bool bandwidth = finding->fault == CB_LOW_BANDWIDTH, sending = finding->way == CB_SENDING;
    SAY("%s %.*f %s", cb_fault_names[finding->fault], CB_FIGURE(finding->figure), bandwidth ? "MB/s" : "us");
    if (bandwidth && finding->way == CB_BOTH_WAYS)
        SAY(" both ways");
    else if (bandwidth && finding->scope == CB_OF_NODE)
        SAY(" %s", cb_way_names[finding->way]);
    else if (bandwidth)
        SAY(" from %s", cb_results_host(results, sending ? finding->pair.a : finding->pair.b));
    if (finding->scope != CB_OF_LINK)
        SAY(" at best");
    if (finding->limit > 0)
        SAY(", %s=%.10g", bandwidth ? "below --min-bw" : "above --max-latency", finding->limit);
    if (finding->peers > 0)
        SAY("; its peers have %.*f", CB_FIGURE(finding->peers));
}

static void say_path(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    /* The accused node's own account has the remedy, unless only its partner saw anything amiss. */
    int first = finding->scope == CB_OF_NODE ? finding->node : finding->pair.a;
    const struct cb_end *own = &results->worst_ends[first];
    const struct cb_end *other = &results->worst_ends[finding->pair.a + finding->pair.b - first];
    const struct cb_end *end = cb_end_is_worse(other, own) ? other : own;
    SAY("%s%s", end->expectation == CB_OK ? "other pairs use RDMA, but here " : "", end->why);
}

static void say_counts(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    const struct cb_cell *cell = cb_cell_of(&results->matrix, finding->pair.a, finding->pair.b);
    bool corrupts = finding->fault == CB_CORRUPTS;
    const int64_t *counts = corrupts ? cell->best.wrong_bytes : cell->best.errors;
    int end = counts[1] > counts[0];
    SAY("%s", corrupts ? "corrupt data" : "error counters grow");
    if (finding->scope != CB_OF_LINK)
        SAY(" on %d links", finding->links);
    SAY(": %s counted %" PRId64 " %s%s with %s, in %d of %d tests",
        cb_results_host(results, end ? finding->pair.b : finding->pair.a), counts[end],
        corrupts ? "wrong byte" : "error", cb_plural(counts[end]),
        cb_results_host(results, end ? finding->pair.a : finding->pair.b),
        corrupts ? cell->corrupt_tests : cell->erring_tests, cell->tests);
}

void cb_wording_finding(const struct cb_check_results *results, const struct cb_finding *finding,
                        char text[CB_MAX_SENTENCE])
{
    text[0] = '\0';
    if (finding->scope == CB_OF_NODE)
        SAY("node %s: ", cb_results_host(results, finding->node));
    else if (finding->scope == CB_OF_LINK)
        SAY("link %s - %s: ", cb_results_host(results, finding->pair.a),
            cb_results_host(results, finding->pair.b));
    else
        SAY("all %d links: ", finding->links);

    if (finding->fault == CB_WRONG_PATH || finding->fault == CB_UNCONFIRMED_PATH) {
        say_path(results, finding, text);
    } else if (finding->fault == CB_CORRUPTS || finding->fault == CB_COUNTS_ERRORS) {
        say_counts(results, finding, text);
    } else {
        say_speed(results, finding, text);
        SAY(" (retested alone %d times)", finding->retests);
    }
    cb_text_one_line(text);
}
