#include "suite/check/wording.h"

#include "common/base/text.h"
#include "suite/check/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

const char *cb_wording_port(const struct cb_check_results *results, int node, char text[CB_MAX_HOST])
{
    const char *ports = cb_nodes_text(&results->nodes, results->nodes.node[node].ports),
               *link = strstr(ports, " (");
    snprintf(text, CB_MAX_HOST, "%.*s", link ? (int)(link - ports) : 0, ports);
    return text;
}

const char *cb_wording_switch(const struct cb_check_results *results, int level, int index,
                              char text[CB_MAX_HOST])
{
    enum { MOST_BYTES = 120 };
    char *nodes = cb_results_switch_nodes(results, level, index);
    if (results->switches.inferred)
        snprintf(text, CB_MAX_HOST, "of %.*s%s", MOST_BYTES, nodes, strlen(nodes) > MOST_BYTES ? "..." : "");
    else
        snprintf(text, CB_MAX_HOST, "%s", results->switches.level[level].names.names[index]);
    free(nodes);
    return text;
}

const char *cb_wording_growths(const struct cb_growths *growths, char text[CB_MAX_HOST])
{
    text[0] = '\0';
    for (int i = 0; growths && i < growths->count; i++) {
        const struct cb_growth *growth = &growths->list[i];
        cb_text_append(text, CB_MAX_HOST, "%s%s %s +%" PRId64, i ? ", " : "", growth->port, growth->counter,
                       growth->amount);
    }
    cb_text_one_line(text);
    return text;
}

static void say_node(const struct cb_check_results *results, const struct cb_finding *finding, int node,
                     char *text)
{
    char port[CB_MAX_HOST];
    SAY("%s", cb_results_host(results, node));
    if (cb_results_gpu(results) >= 0 && !finding->under_load)
        SAY(" GPU %d", cb_results_gpu(results));
    else if (results->rail_count > 1 && !finding->under_load && *cb_wording_port(results, node, port))
        SAY(" %s", port);
}

static void say_subject(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    char name[CB_MAX_HOST];
    if (finding->scope == CB_OF_NODE || finding->scope == CB_OF_LINK) {
        SAY("%s ", cb_scope_names[finding->scope]);
        say_node(results, finding, finding->scope == CB_OF_NODE ? finding->node : finding->pair.a, text);
    } else if (finding->scope != CB_OF_FABRIC) {
        SAY("%sswitch %s", finding->scope == CB_OF_UPLINK ? "uplink of the " : "",
            cb_wording_switch(results, finding->level, finding->index, name));
    } else if (finding->fault == CB_UNKNOWN_RATE) {
        SAY("%" PRId64 " nodes", finding->links);
    } else if (finding->fault == CB_COUNTS_ERRORS) {
        SAY("%" PRId64 " link%s", finding->links, cb_plural(finding->links));
    } else if (finding->baseline > 0) {
        SAY("the whole fabric");
    } else {
        SAY("all %" PRId64 " links", finding->links);
    }
    if (finding->scope == CB_OF_LINK) {
        SAY(" - ");
        say_node(results, finding, finding->pair.b, text);
    } else if (finding->scope != CB_OF_NODE && cb_results_gpu(results) >= 0) {
        SAY(" on GPU %d", cb_results_gpu(results));
    } else if (finding->scope != CB_OF_NODE && results->rail_count > 1) {
        SAY(" on rail %d", results->rail + 1);
    }
    SAY(": ");
}

static void say_standard(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    const struct cb_check_settings *own = cb_check_own(results->launch->settings);
    if (finding->limit > 0 && finding->measure == CB_BY_LATENCY)
        SAY(", above --max-latency=%.10g", own->max_latency_us);
    else if (finding->limit > 0 && own->min_pct > 0)
        SAY(", %.0f%% of the rate, below --min-bw=%g%%", own->min_pct * finding->figure / finding->limit,
            own->min_pct);
    else if (finding->limit > 0)
        SAY(", below --min-bw=%.10g", own->min_mb_per_s);
    if (finding->peers > 0)
        SAY("; its peers have %.*f", CB_FIGURE(finding->peers));
    if (finding->baseline > 0)
        SAY("; the baseline has %.*f", CB_FIGURE(finding->baseline));
}

static void say_speed(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    bool bandwidth = finding->measure == CB_BY_BANDWIDTH, sending = finding->way == CB_SENDING;
    SAY("%s %.*f %s", cb_fault_names[cb_fault_of(finding->measure)], CB_FIGURE(finding->figure),
        bandwidth ? "MB/s" : "us");
    if (finding->under_load)
        SAY(" under load");
    else if (bandwidth && finding->way == CB_BOTH_WAYS)
        SAY(" both ways");
    else if (bandwidth && finding->scope != CB_OF_LINK && finding->scope != CB_OF_FABRIC)
        SAY(" %s", cb_way_names[finding->way]);
    else if (bandwidth)
        SAY(" from %s", cb_results_host(results, sending ? finding->pair.a : finding->pair.b));
    if (finding->scope == CB_OF_UPLINK)
        SAY(" for each of %" PRId64 " pair%s at once", finding->links, cb_plural(finding->links));
    else if (finding->scope == CB_OF_SWITCH)
        SAY(" on its first node, and all its nodes are slow");
    else if (finding->scope != CB_OF_LINK && !finding->under_load)
        SAY(" at best");
    say_standard(results, finding, text);
    if (!finding->under_load)
        SAY(" (retested %d times)", finding->retests);
}

static void say_path(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    /* The accused node's own account has the remedy, unless only its partner saw anything amiss. */
    int first = finding->scope == CB_OF_NODE ? finding->node : finding->pair.a;
    const struct cb_node *own = &results->nodes.node[first];
    const struct cb_node *other = &results->nodes.node[finding->pair.a + finding->pair.b - first];
    const struct cb_node *node = other->severity > own->severity ? other : own;
    SAY("%s%s",
        node->why_is_expected ? cb_results_gpu(results) >= 0 ? "other pairs are direct, but here "
                                                             : "other pairs use RDMA, but here "
                              : "",
        node->why);
}

static void say_counts(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    const struct cb_matrix *matrix = &results->matrix;
    bool corrupts = finding->fault == CB_CORRUPTS;
    int64_t counts[2] = {0, 0};
    int tests = 0;
    for (int i = 0; i < matrix->incident_count; i++) {
        const int64_t *found = corrupts ? matrix->incidents[i].wrong_bytes : matrix->incidents[i].errors;
        if (!cb_same_pair(matrix->incidents[i].pair, finding->pair) || (found[0] <= 0 && found[1] <= 0))
            continue;
        tests++;
        for (int end = 0; end < 2; end++)
            counts[end] += cb_max(found[end], 0);
    }
    int end = counts[1] > counts[0], node = end ? finding->pair.b : finding->pair.a;
    SAY("%s", corrupts ? "corrupt data" : "error counters grow");
    if (finding->scope == CB_OF_NODE || (corrupts && finding->scope == CB_OF_FABRIC))
        SAY(" on %" PRId64 " links", finding->links);
    if (tests > 0)
        SAY(": %s counted %" PRId64 " %s%s with %s, in %d of %d tests", cb_results_host(results, node),
            counts[end], corrupts ? "wrong byte" : "error", cb_plural(counts[end]),
            cb_results_host(results, finding->pair.a + finding->pair.b - node), tests, finding->retests + 1);
    char names[CB_MAX_HOST];
    if (!corrupts && *cb_wording_growths(results->nodes.node[node].growths, names))
        SAY(" (in all its tests: %s)", names);
    if (!corrupts && finding->scope == CB_OF_FABRIC)
        SAY(". No link is free of them to compare with");
}

static void say_fault(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    const char *measure = cb_fault_names[cb_fault_of(finding->measure)];
    switch (finding->fault) {
    case CB_WRONG_PATH:
    case CB_UNCONFIRMED_PATH:
        say_path(results, finding, text);
        break;
    case CB_CORRUPTS:
    case CB_COUNTS_ERRORS:
        if (finding->under_load)
            SAY("corrupt data under load: it received %" PRId64 " wrong byte%s", finding->links,
                cb_plural(finding->links));
        else
            say_counts(results, finding, text);
        break;
    case CB_SAGS:
        SAY("sags under load in %" PRId64 " of %d pairings, down to %.*f MB/s from its usual %.*f",
            finding->links, finding->retests, CB_FIGURE(finding->figure), CB_FIGURE(finding->peers));
        break;
    case CB_BUSY_CPU:
        SAY("its CPU is contested: other work took %d%% of a rank's time, so a poor %s says nothing of the "
            "fabric. "
            "Give each rank a core of its own",
            finding->lost_pct, measure);
        break;
    case CB_UNKNOWN_RATE:
        SAY("the link's rate is unknown, so no share of it can be confirmed. Give --min-bw in MB/s");
        break;
    case CB_TOO_NOISY:
        SAY("%s", finding->retests ? "too noisy to tell: "
                                   : "slow in the sweep, and no round was left to retest it");
        if (finding->retests)
            say_speed(results, finding, text);
        break;
    default:
        say_speed(results, finding, text);
    }
}

void cb_wording_finding(const struct cb_check_results *results, const struct cb_finding *finding,
                        char text[CB_MAX_SENTENCE])
{
    text[0] = '\0';
    say_subject(results, finding, text);
    say_fault(results, finding, text);
    if (cb_results_gpu(results) >= 0 && finding->scope == CB_OF_NODE && !finding->under_load &&
        cb_finding_status(finding) == CB_UNEXPECTED)
        SAY(". Its traffic from host memory is fine");
    cb_text_one_line(text);
}

void cb_wording_node_wide(const struct cb_check_results *results, const struct cb_finding *finding,
                          const struct cb_expectation *expectation, char text[CB_MAX_SENTENCE])
{
    const struct cb_node *node = &results->nodes.node[finding->node];
    char word[CB_MAX_EXPECTATION];
    cb_expectation_word(expectation, word);
    text[0] = '\0';
    SAY("%s %s: ", finding->scope == CB_OF_NODE ? "node" : "all nodes, such as",
        cb_results_host(results, finding->node));
    SAY(finding->fault == CB_WRONG_PATH ? "expected %s, but" : "cannot confirm %s:", word);
    SAY(" its ranks together use %d of %d active ports; %s", __builtin_popcountll(node->rails),
        node->active_ports, node->why);
    cb_text_one_line(text);
}
