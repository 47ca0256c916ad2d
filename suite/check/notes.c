#include "suite/check/notes.h"

#include "common/base/alloc.h"
#include "suite/check/options.h"
#include "suite/check/wording.h"

#include <inttypes.h>
#include <stdarg.h>

enum { MAX_COUNTER_NOTES = 8 };

const char *const cb_note_kind_names[] = {"judged", "not_judged", "note"};

void cb_notes_add(struct cb_check_results *results, enum cb_note_kind kind, const char *format, ...)
{
    char text[CB_MAX_SENTENCE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    results->notes = cb_room_for_one_more(results->notes, results->note_count, sizeof *results->notes);
    results->notes[results->note_count++] = (struct cb_check_note){kind, cb_copy_of_text(text)};
}

static void cover_references(struct cb_check_results *results)
{
    const struct cb_references *references = &results->references;
    int others = results->nodes.count - references->count;
    const char *first = cb_results_host(results, references->first);
    if (references->count > 1)
        cb_notes_add(results, CB_JUDGED, "%d node%s against %d references, by bandwidth, latency and errors",
                     others, cb_plural(others), references->count);
    else if (cb_baseline_node(&results->baseline, results->launch->placement, references->first))
        cb_notes_add(results, CB_JUDGED, "%d node%s against the stored speeds of the reference %s", others,
                     cb_plural(others), first);
    else
        cb_notes_add(results, CB_NOT_JUDGED, "the speed against the reference %s, which has no stored speeds",
                     first);
}

static void cover_nodes_and_links(struct cb_check_results *results)
{
    const struct cb_check_settings *own = cb_check_own(results->launch->settings);
    int64_t nodes = results->nodes.count, rails = results->rail_count + results->gpu_count, lost = 0;
    for (int node = 0; node < nodes; node++)
        lost += results->lost[node];
    int64_t links = rails * nodes * (nodes - 1) / 2, untested = links - results->pairs;
    if (results->judged_rails < rails) {
        cb_notes_add(
            results, CB_NOT_JUDGED,
            "the other nodes and links, because the check could not go on. Run it again without the nodes "
            "that are named");
        return;
    }
    if (results->references.count > 0)
        cover_references(results);
    else if (results->verdicts[0].compared)
        cb_notes_add(results, CB_JUDGED,
                     "%" PRId64 " nodes and %" PRId64
                     " links against their peers, by bandwidth, latency and errors",
                     nodes - lost, results->pairs - results->crowded);
    else
        cb_notes_add(
            results, CB_NOT_JUDGED,
            "the speed against peers, since two nodes have none. Only limits, a baseline and the link's rate "
            "apply, and a bad node cannot be told from a bad link");
    cb_notes_add(results, CB_JUDGED, "the data and the path of %" PRId64 " link%s", results->pairs,
                 cb_plural(results->pairs));
    if (results->rail_count > 1)
        cb_notes_add(results, CB_JUDGED, "%d rails, each against those with the same rate",
                     results->rail_count);
    if (untested > 0)
        cb_notes_add(results, CB_NOT_JUDGED, "%" PRId64 " link%s, which %s", untested, cb_plural(untested),
                     own->quick ? "--quick leaves out" : "could not be tested");
    if (results->crowded)
        cb_notes_add(
            results, CB_NOT_JUDGED,
            "the speed of %" PRId64
            " links that were slow in their first test, where pairs share uplinks. The slowest of them "
            "passed a retest, and no rounds were left for the rest",
            results->crowded);
    if (results->unsettled)
        cb_notes_add(results, CB_NOT_JUDGED,
                     "%" PRId64 " more suspect links. Repair what is named, and check again",
                     results->unsettled);
}

static void cover_uplinks(struct cb_check_results *results)
{
    int uplinks = 0, judged = 0;
    for (int rail = 0; rail < results->judged_rails; rail++) {
        uplinks += results->verdicts[rail].uplinks;
        judged += results->verdicts[rail].uplinks_judged;
    }
    if (judged > 0)
        cb_notes_add(results, CB_JUDGED,
                     "the uplinks of %d switches against each other, with all their nodes at work", judged);
    if (uplinks == 0)
        cb_notes_add(results, CB_NOT_JUDGED,
                     "uplinks, since no switches are known. Give them with --topology");
    else if (judged < uplinks)
        cb_notes_add(
            results, CB_NOT_JUDGED,
            "the uplinks of %d switch%s. It takes three switches of a level, each with two healthy nodes, to "
            "compare uplinks",
            uplinks - judged, uplinks - judged == 1 ? "" : "es");
}

static void cover_rate_and_load(struct cb_check_results *results)
{
    const struct cb_check_settings *own = cb_check_own(results->launch->settings);
    if (own->min_mb_per_s > 0 || own->min_pct > 0)
        cb_notes_add(results, CB_JUDGED, "the bandwidth against --min-bw");
    else if (results->ladder.measured && !isnan(results->ladder.link_mb_per_s))
        cb_notes_add(results, CB_JUDGED, "the bandwidth against half of the links' rate");
    else
        cb_notes_add(
            results, CB_NOT_JUDGED,
            "the bandwidth against the links' rate, which is unknown. Nodes that are all equally slow pass "
            "unless --min-bw or --baseline is given");
    if (results->load.latencies.total > 0)
        cb_notes_add(results, CB_JUDGED,
                     "%.3g s with all ranks at work, for links that are slow or down only now and then",
                     results->load.ran_s);
    else
        cb_notes_add(results, CB_NOT_JUDGED,
                     "links that are slow only now and then, since there was no load. Add --load=SECS");
}

static void cover_baseline(struct cb_check_results *results)
{
    int *nodes = cb_alloc(results->nodes.count, sizeof *nodes), count = 0;
    for (int node = 0; node < results->nodes.count; node++)
        if (!cb_baseline_node(&results->baseline, results->launch->placement, node))
            nodes[count++] = node;
    char hosts[CB_MAX_SENTENCE];
    if (count > 0)
        cb_notes_add(results, CB_NOT_JUDGED,
                     "changes since an earlier check on%s, which passed none in --baseline",
                     cb_wording_hosts(results, nodes, count, hosts));
    free(nodes);
}

static bool has_untested_ports(const struct cb_node *node)
{
    return cb_node_untested_ports(node) > 0;
}

static void note_nodes(struct cb_check_results *results, enum cb_note_kind kind,
                       bool (*applies)(const struct cb_node *), const char *text)
{
    int *nodes = cb_alloc(results->nodes.count, sizeof *nodes), count = 0;
    for (int node = 0; node < results->nodes.count; node++)
        if (applies(&results->nodes.node[node]))
            nodes[count++] = node;
    char hosts[CB_MAX_SENTENCE];
    if (count > 0)
        cb_notes_add(results, kind, "on%s, %s", cb_wording_hosts(results, nodes, count, hosts), text);
    free(nodes);
}

static void note_counters(struct cb_check_results *results)
{
    if (results->erring_links)
        cb_notes_add(results, CB_NOTE, "error counters grew on %" PRId64 " of %" PRId64 " links",
                     results->erring_links, results->pairs);
    int lines = 0;
    char text[CB_MAX_HOST];
    for (int node = 0; node < results->nodes.count; node++)
        if (results->nodes.node[node].growths && ++lines <= MAX_COUNTER_NOTES)
            cb_notes_add(results, CB_NOTE, "counters on %s: %s", cb_results_host(results, node),
                         cb_wording_growths(results->nodes.node[node].growths, text));
    if (lines > MAX_COUNTER_NOTES)
        cb_notes_add(results, CB_NOTE, "counters grew on %d more nodes; --json names them",
                     lines - MAX_COUNTER_NOTES);
}

static void note_switch_levels(struct cb_check_results *results)
{
    double threshold = 1 - cb_check_own(results->launch->settings)->tolerance_pct / 100;
    for (int height = 1; height <= CB_MAX_LEVELS && results->judged_rails > 0; height++) {
        double near = results->verdicts[0].usual[height - 1][CB_BY_BANDWIDTH],
               far = results->verdicts[0].usual[height][CB_BY_BANDWIDTH];
        if (far > 0 && far < threshold * near)
            cb_notes_add(
                results, CB_NOTE,
                "pairs on different switches%s get %.*f MB/s, and pairs on one switch %.*f MB/s. That is "
                "normal if the uplinks are slower than the nodes' links. If they should not be, check them",
                height > 1 ? " of a higher level" : "", CB_DIGITS(far), CB_DIGITS(near));
    }
}

void cb_notes_of_check(struct cb_check_results *results)
{
    cover_nodes_and_links(results);
    if (results->judged_rails == results->rail_count + results->gpu_count) {
        cover_uplinks(results);
        cover_rate_and_load(results);
    }
    if (cb_check_own(results->launch->settings)->baseline[0])
        cover_baseline(results);
    note_nodes(results, CB_NOT_JUDGED, has_untested_ports,
               "an active port carried no rank's data, and is untested. Run at least one rank for each rail");
    if (results->launch->settings->expect.count == 0 && (results->by_tcp || results->unknown_path))
        cb_notes_add(results, CB_NOTE, "%s. To require a path, add --expect, as in --expect=rdma",
                     results->by_tcp ? "TCP carried data between nodes" : "the path is unknown");
    if (results->why_no_raw_test[0])
        cb_notes_add(results, CB_NOT_JUDGED,
                     "whether a slow part is just as slow without MPI, since that test failed: %s",
                     results->why_no_raw_test);
    note_nodes(results, CB_NOTE, cb_node_is_contended,
               "other processes took CPU time in most tests, which can lower the speeds. Use idle nodes");
    note_counters(results);
    note_switch_levels(results);
}
