#include "suite/check/wording.h"

#include "common/base/text.h"
#include "common/base/watchdog.h"
#include "common/fabric/interfaces.h"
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
    double best = cb_ladder_best(ladder);
    bool climbs = rungs[CB_ONE_MESSAGE] < FULL_SHARE * best;
    if (isnan(ladder->link_mb_per_s))
        return climbs
                   ? "One message in flight does not fill this link, so a low PingPong result is no fault. "
                     "The link's rate is unknown: compare the highest bandwidth with its specification."
                   : "More messages in flight gain little. The link's rate is unknown: compare the highest "
                     "bandwidth with its specification.";
    if (best >= FULL_SHARE * ladder->link_mb_per_s)
        return climbs
                   ? "The link delivers its rate. One message in flight does not fill it, so a low PingPong "
                     "result is no fault."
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
    enum { MAX_BYTES = 120 };
    char *nodes = cb_results_switch_nodes(results, level, index);
    if (results->switches.inferred)
        snprintf(text, CB_MAX_HOST, "of %.*s%s", MAX_BYTES, nodes, strlen(nodes) > MAX_BYTES ? "..." : "");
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

const char *cb_wording_hosts(const struct cb_check_results *results, const int *nodes, int count,
                             char text[CB_MAX_SENTENCE])
{
    enum { HOSTS_SHOWN = 8 };
    text[0] = '\0';
    for (int i = 0; i < count && i < HOSTS_SHOWN; i++)
        SAY(" %s", cb_results_host(results, nodes[i]));
    if (count > HOSTS_SHOWN)
        SAY(" and %d more", count - HOSTS_SHOWN);
    return text;
}

static void say_node(const struct cb_check_results *results, const struct cb_finding *finding, int node,
                     char *text)
{
    char port[CB_MAX_HOST];
    SAY("%s", cb_results_host(results, node));
    if (cb_results_gpu(results) >= 0 && cb_is_of_rail(finding))
        SAY(" GPU %d", cb_results_gpu(results));
    else if (results->rail_count > 1 && cb_is_of_rail(finding) && *cb_wording_port(results, node, port))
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
    } else if (finding->level > 0) {
        SAY("the links between switches");
    } else if (finding->fault > CB_WRONG_PATH && finding->fault != CB_UNCONFIRMED_PATH) {
        SAY("the whole fabric");
    } else {
        SAY("all %" PRId64 " links", finding->links);
    }
    if (finding->alone_on_switch && finding->fault != CB_BUSY_CPU)
        SAY(", or the uplink of its switch, which has no other node");
    if (finding->scope == CB_OF_LINK) {
        SAY(" - ");
        say_node(results, finding, finding->pair.b, text);
    } else if (finding->scope != CB_OF_NODE && cb_is_of_rail(finding) && cb_results_gpu(results) >= 0) {
        SAY(" on GPU %d", cb_results_gpu(results));
    } else if (finding->scope != CB_OF_NODE && cb_is_of_rail(finding) && results->rail_count > 1) {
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
        SAY(", %.0f%% of the rate, below --min-bw=%g%%", own->min_pct * finding->value / finding->limit,
            own->min_pct);
    else if (finding->limit > 0)
        SAY(", below --min-bw=%.10g", own->min_mb_per_s);
    if (finding->peers > 0)
        SAY("; %s %.*f", finding->scope == CB_OF_FABRIC ? "the fastest rail has" : "its peers have",
            CB_DIGITS(finding->peers));
    if (finding->baseline > 0 && results->references.are_baseline)
        SAY("; the reference %s had %.*f", cb_results_host(results, results->references.first),
            CB_DIGITS(finding->baseline));
    else if (finding->baseline > 0)
        SAY("; the baseline has %.*f", CB_DIGITS(finding->baseline));
}

static void say_speed(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    bool bandwidth = finding->measure == CB_BY_BANDWIDTH, sending = finding->way == CB_SENDING;
    SAY("%s %.*f %s", cb_fault_names[cb_fault_of(finding->measure)], CB_DIGITS(finding->value),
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
    say_standard(results, finding, text);
    if (!finding->under_load)
        SAY(" (the median of %d retests)%s", finding->retests,
            finding->raw.cause == CB_CAUSE_MPI ? ""
            : finding->fault == CB_TOO_NOISY   ? ". Check again when the fabric and the CPUs are idle"
            : finding->scope == CB_OF_NODE     ? ". Check its cable, switch port and PCIe link"
            : finding->scope == CB_OF_FABRIC   ? ". Check the path, the links' rate and the MPI settings"
                                               : ". Check the cables and switch ports on the route");
}

static void say_path(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    /* The blamed node's own account has the remedy, unless only its partner saw anything amiss. */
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

static void say_corruption(const struct cb_check_results *results, const struct cb_finding *finding,
                           char *text)
{
    const struct cb_matrix *matrix = &results->matrix;
    if (finding->under_load) {
        SAY("corrupt data under load, in %" PRId64
            " pairing%s. Check the adapters, cables and memory before any job uses them",
            finding->links, cb_plural(finding->links));
        return;
    }
    int64_t counts[2] = {0, 0};
    int tests = 0;
    for (const struct cb_incident *each = matrix->incidents;
         each < matrix->incidents + matrix->incident_count; each++) {
        bool of_link = cb_same_pair(each->pair, finding->pair);
        tests += of_link;
        for (int end = 0; of_link && end < 2; end++)
            counts[end] += each->wrong_bytes[end];
    }
    int end = counts[1] > counts[0], node = end ? finding->pair.b : finding->pair.a;
    SAY("corrupt data");
    if (finding->scope != CB_OF_LINK)
        SAY(" on %" PRId64 " links", finding->links);
    if (tests > 0)
        SAY(": %s counted %" PRId64 " wrong byte%s with %s, in %d test%s. Check the adapters, cables and "
            "memory before any job uses them",
            cb_results_host(results, node), counts[end], cb_plural(counts[end]),
            cb_results_host(results, finding->pair.a + finding->pair.b - node), tests, cb_plural(tests));
}

static void say_errors(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    if (finding->scope == CB_OF_FABRIC)
        SAY("error counters grow in every test, and no link is free of them to compare with. Check flow "
            "control and congestion settings");
    else
        SAY("error counters grow by %.*f for each 100 GB; its peers' by %.*f (the median of %d retests). "
            "Check the cable and the switch port",
            CB_DIGITS(finding->value), CB_DIGITS(finding->peers), finding->retests);
    /* Either end of a link may be the one that counts its errors. */
    int node = finding->scope == CB_OF_NODE ? finding->node : finding->pair.a;
    if (!results->nodes.node[node].growths)
        node = finding->pair.a + finding->pair.b - node;
    char names[CB_MAX_HOST];
    if (*cb_wording_growths(results->nodes.node[node].growths, names))
        SAY(". In all tests of %s: %s", cb_results_host(results, node), names);
}

static void say_hang(const struct cb_finding *finding, char *text)
{
    SAY("small messages pass, but one of %" PRId64
        " bytes never arrives. Check the MTU of the switch ports on its way",
        finding->hung_bytes);
}

static void say_share_of_rate(const struct cb_check_results *results, const struct cb_finding *finding,
                              char *text)
{
    const struct cb_ladder *ladder = &results->ladder;
    SAY("bandwidth %.*f MB/s with %d rank%s on each node, which is %.0f%% of the links' rate. ",
        CB_DIGITS(finding->value), ladder->ranks, cb_plural(ladder->ranks),
        100 * finding->value / ladder->link_mb_per_s);
    if (finding->fault == CB_UNFILLED)
        SAY("More ranks on a node may be needed to fill the link, each with a core of its own: try "
            "--ntasks-per-node=%d",
            4 * ladder->ranks);
    else
        SAY("More ranks would not help, since they gain little over one. Check the path, the PCIe link, the "
            "binding and any rate limit");
    SAY(". If this is as it should be, set --min-bw");
}

static void say_noise(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    if (finding->under_load) {
        SAY("its throughput dropped in %" PRId64
            " of %d pairings under load, which may be chance. Check with a longer --load",
            finding->links, finding->retests);
    } else if (finding->retests == 0 && finding->value > 0) {
        SAY("too noisy to tell: the bandwidth of healthy links varies by %.0f%% from test to test, so a node "
            "or link at half speed could go unseen. Check when the fabric and the CPUs are idle",
            finding->value);
    } else if (finding->retests == 0) {
        SAY("suspect by its %s, and no round was left to retest it. Check again, and do not use --quick",
            cb_fault_names[cb_fault_of(finding->measure)]);
    } else {
        SAY("too noisy to tell: ");
        (finding->measure == CB_BY_ERRORS ? say_errors : say_speed)(results, finding, text);
    }
}

static void say_fault(const struct cb_check_results *results, const struct cb_finding *finding, char *text)
{
    switch (finding->fault) {
    case CB_UNREACHABLE:
        SAY("no answer for %.0f s, so its link is down or it hangs. Check the node, its cable and its switch "
            "port",
            finding->value);
        if (finding->hung_bytes > 0)
            SAY(". A message of %" PRId64 " bytes was under way", finding->hung_bytes);
        break;
    case CB_HANGS:
        say_hang(finding, text);
        break;
    case CB_OUTAGE:
        SAY("its link carried nothing for %.1f s, and then came back. Check the cable and the switch port",
            finding->value);
        break;
    case CB_WRONG_PATH:
    case CB_UNCONFIRMED_PATH:
        say_path(results, finding, text);
        break;
    case CB_CORRUPTS:
        say_corruption(results, finding, text);
        break;
    case CB_COUNTS_ERRORS:
        say_errors(results, finding, text);
        break;
    case CB_THROUGHPUT_DROPS:
        SAY("its throughput dropped under load in %" PRId64
            " of %d pairings, down to %.*f MB/s; its peers have %.*f. Check for a loose cable or an "
            "overheating adapter",
            finding->links, finding->retests, CB_DIGITS(finding->value), CB_DIGITS(finding->peers));
        break;
    case CB_BUSY_CPU:
        SAY("its CPU is busy: other processes took %d%% of a rank's time, so a poor %s says nothing about "
            "the fabric. Give each rank a core of its own",
            finding->lost_pct, cb_fault_names[cb_fault_of(finding->measure)]);
        break;
    case CB_UNKNOWN_RATE:
        SAY("the link's rate is unknown, so no share of it can be confirmed. Give --min-bw in MB/s");
        break;
    case CB_SATURATED_COUNTER:
        SAY("%s", cb_nodes_text(&results->nodes, results->nodes.node[finding->node].concerns[CB_SATURATED]));
        break;
    case CB_TOO_NOISY:
        say_noise(results, finding, text);
        break;
    default:
        (finding->of_ladder ? say_share_of_rate : say_speed)(results, finding, text);
    }
}

static void say_raw_test(const struct cb_finding *finding, char *text)
{
    static const char *const verdicts[][2] = {
        [CB_CAUSE_FABRIC] = {"it is just as slow", "so the cause is the fabric or its driver"},
        [CB_CAUSE_MPI] = {"it is faster", "so look at the MPI library and its settings"},
        [CB_CAUSE_BOTH] = {"it is faster but still slow", "so look at both the fabric and MPI's settings"}};
    const char *unit = finding->measure == CB_BY_LATENCY ? "us" : "MB/s";
    if (finding->raw.cause == CB_CAUSE_OTHER_PATH)
        SAY(". Without MPI, %s gets %.*f %s, but its path (%s) is not known to be MPI's", finding->raw.layer,
            CB_DIGITS(finding->raw.value), unit, cb_path_kind_name(finding->raw.path));
    else if (finding->raw.cause)
        SAY(". Without MPI %s (%.*f %s through %s), %s", verdicts[finding->raw.cause][0],
            CB_DIGITS(finding->raw.value), unit, finding->raw.layer, verdicts[finding->raw.cause][1]);
}

void cb_wording_absent(const struct cb_check_results *results, const struct cb_finding *finding,
                       const char *host, char text[CB_MAX_SENTENCE])
{
    const char *own = cb_results_host(results, 0);
    text[0] = '\0';
    if (host && results->nodes.count == 1)
        SAY("link %s - %s: ", own, host);
    else
        SAY("node %s%s: ", host && strchr(host, ' ') ? "of " : "", host ? host : own);
    if (finding->fault == CB_HANGS)
        say_hang(finding, text);
    else if (host)
        SAY("no message gets through from %s, although the launcher started its ranks. Check its link", own);
    else
        SAY("no message gets through to any other node. Check its link");
    char advice[CB_MAX_TIME_OUT_ADVICE];
    cb_interfaces_advice(advice, sizeof advice);
    if (advice[0])
        SAY(". %s", advice);
    cb_text_one_line(text);
}

void cb_wording_finding(const struct cb_check_results *results, const struct cb_finding *finding,
                        char text[CB_MAX_SENTENCE])
{
    text[0] = '\0';
    say_subject(results, finding, text);
    say_fault(results, finding, text);
    say_raw_test(finding, text);
    if (cb_results_gpu(results) >= 0 && finding->scope == CB_OF_NODE && cb_is_of_rail(finding) &&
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
