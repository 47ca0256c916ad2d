#include "suite/check/ladder.h"

#include "common/base/alloc.h"
#include "suite/check/rounds.h"
#include "suite/check/summary.h"
#include "suite/check/without_mpi.h"

/* Protocols cost a link up to a fifth of its rate. No healthy fabric delivers less than half. */
#define MIN_SHARE 0.5

/* If all ranks together get this many times what one does, the ranks may be the limit, and not the link. */
#define STILL_CLIMBING 1.5

static double measure_rung(struct cb_check *check, enum cb_group_traffic traffic, int ranks)
{
    struct cb_pair pair = check->results.ladder.pair;
    if (cb_check_must_end(check) || !cb_can_test(check, pair))
        return NAN;
    struct cb_check_order *order = cb_workers_new_order(&check->workers, CB_TEST_GROUP, 2 * ranks);
    order->traffic = traffic;
    /* Together the ranks keep the link full, and a whole window each would take gigabytes. */
    order->window = (int)cb_max(2, CB_CHECK_WINDOW / ranks);
    for (int i = 0; i < 2 * ranks; i++)
        order->members[i] = cb_node_rank(&check->workers.own.by_node, i < ranks ? pair.a : pair.b, i % ranks);
    struct cb_assignment *assignments = cb_alloc(2 * (int64_t)ranks, sizeof *assignments);
    cb_run_round(check, assignments, cb_assign_group(check, order, assignments, 0), "ladder");
    double mb_per_s = assignments[0].reply.kind == CB_DONE ? assignments[0].reply.end.mb_per_s : NAN;
    free(assignments);
    return mb_per_s;
}

/* Parts that are all equally slow pass the comparison with each other, so this is what catches a slow fabric.
 */
static void hold_to_rate(struct cb_check *check)
{
    struct cb_check_results *results = &check->results;
    const struct cb_ladder *ladder = &results->ladder;
    double share = results->share = fmax(results->share, cb_ladder_best(ladder) / ladder->link_mb_per_s);
    if (isnan(ladder->link_mb_per_s) || share >= MIN_SHARE || check->own->min_mb_per_s > 0 ||
        check->own->min_pct > 0)
        return;
    /* Beside a single reference, the pair may include the node that has failed. That says nothing of the
     * fabric. */
    if (results->references.count > 0 && (results->bad[ladder->pair.a] || results->bad[ladder->pair.b]))
        return;
    bool enough_ranks = ladder->mb_per_s[CB_EVERY_RANK] < STILL_CLIMBING * ladder->mb_per_s[CB_ONE_WINDOW];
    const struct cb_node *nodes = results->nodes.node;
    bool contended =
        cb_node_is_contended(&nodes[ladder->pair.a]) || cb_node_is_contended(&nodes[ladder->pair.b]);
    cb_state_after_raw_test(
        check, &(struct cb_finding){enough_ranks && !contended ? CB_LOW_BANDWIDTH : CB_UNFILLED, CB_OF_FABRIC,
                                    .pair = ladder->pair, .links = 1, .value = share * ladder->link_mb_per_s,
                                    .limit = MIN_SHARE * ladder->link_mb_per_s, .of_ladder = true});
}

void cb_check_ladder(struct cb_check *check)
{
    struct cb_check_results *results = &check->results;
    struct cb_ladder *ladder = &results->ladder;
    const struct cb_by_node *by_node = &check->workers.own.by_node;
    if (results->judged_rails == 0)
        return;
    struct cb_pair pair = ladder->pair = results->verdicts[0].ordinary;
    /* With all ranks at work, all rails are. */
    double gbit_per_s = results->rail_count > 1 ? fmin(cb_node_usable_rate(&results->nodes.node[pair.a]),
                                                       cb_node_usable_rate(&results->nodes.node[pair.b]))
                                                : results->verdicts[0].gbit_per_s;
    ladder->link_mb_per_s = gbit_per_s > 0 ? cb_mb_per_s_of(gbit_per_s) : NAN;
    ladder->ranks = (int)cb_min(cb_node_size(by_node, pair.a), cb_node_size(by_node, pair.b));
    ladder->mb_per_s[CB_ONE_MESSAGE] = measure_rung(check, CB_ONE_MESSAGE_IN_FLIGHT, 1);
    ladder->mb_per_s[CB_ONE_WINDOW] = measure_rung(check, CB_STREAM_ONE_WAY, 1);
    ladder->mb_per_s[CB_EVERY_RANK] =
        ladder->ranks > 1 ? measure_rung(check, CB_STREAM_ONE_WAY, ladder->ranks) : NAN;
    ladder->measured = !isnan(ladder->mb_per_s[CB_ONE_WINDOW]);
    if (ladder->measured) {
        cb_summary_ladder(stdout, results);
        fflush(stdout);
        hold_to_rate(check);
    }
}
