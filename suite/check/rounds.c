#include "suite/check/rounds.h"

#include "common/base/alloc.h"
#include "suite/check/statements.h"

static int node_of(const struct cb_check *check, int rank)
{
    return check->job->placement.node_of[rank];
}

bool cb_can_test(const struct cb_check *check, struct cb_pair pair)
{
    for (int i = 0; i < check->hung_count; i++)
        if (cb_same_pair(check->hung[i], pair))
            return false;
    return !check->results.lost[pair.a] && !check->results.lost[pair.b];
}

static int assign_pair(const struct cb_check *check, const struct cb_pair_round *round, struct cb_pair pair,
                       struct cb_assignment *assignments, int count)
{
    for (int end = 0; end < 2; end++) {
        int node = end ? pair.b : pair.a, partner = end ? pair.a : pair.b;
        struct cb_check_order *order = cb_workers_new_order(
            &check->workers, round->without_mpi ? CB_TEST_PAIR_WITHOUT_MPI : CB_TEST_PAIR, 0);
        order->peer = round->ranks[partner];
        order->leads = end == 0;
        order->probes = round->probes;
        order->measures = round->measures;
        order->on_gpu = round->on_gpu;
        assignments[count++] = (struct cb_assignment){round->ranks[node], order, .partner_node = partner};
    }
    return count;
}

int cb_assign_group(const struct cb_check *check, const struct cb_check_order *order,
                    struct cb_assignment *assignments, int count)
{
    for (int i = 0; i < order->member_count; i++) {
        int partner = order->members[(i + order->member_count / 2) % order->member_count];
        assignments[count++] =
            (struct cb_assignment){order->members[i], order, .partner_node = node_of(check, partner)};
    }
    return count;
}

/* With only two nodes left, a silence cannot be attributed to either. */
static struct cb_finding finding_on(const struct cb_check *check, enum cb_fault fault, int node, int partner,
                                    double value)
{
    int others = 0;
    for (int other = 0; other < check->results.nodes.count; other++)
        others += other != node && !check->results.lost[other];
    return (struct cb_finding){fault,      others > 1 ? CB_OF_NODE : CB_OF_LINK,
                               node,       .pair = cb_pair_of(node, partner),
                               .links = 1, .value = value};
}

static void report_silences(struct cb_check *check, const struct cb_assignment *assignments, int count)
{
    struct cb_check_results *results = &check->results;
    for (int node = 0; node < results->nodes.count; node++) {
        const struct cb_contact *contact = &check->workers.contacts[node];
        struct cb_node *known = &results->nodes.node[node];
        bool is_new = contact->lost ? !results->lost[node] : contact->outages > 0 && !known->had_outage;
        struct cb_finding finding = is_new ? finding_on(check, contact->lost ? CB_UNREACHABLE : CB_OUTAGE,
                                                        node, node == 0, contact->longest_s)
                                           : (struct cb_finding){0};
        /* Behind a large message of rank 0's own that hangs, the node's replies are stuck too. */
        for (int i = 0; is_new && contact->lost && i < count; i++)
            if (assignments[i].rank == 0 && assignments[i].reply.kind == CB_GAVE_UP &&
                assignments[i].partner_node == node)
                finding.hung_bytes = assignments[i].reply.hung_bytes;
        known->had_outage = contact->outages > 0;
        known->is_silent = false;
        results->lost[node] |= contact->lost;
        if (is_new)
            cb_state_finding(check, &finding);
    }
    if (results->any_silent)
        cb_update_bad_nodes(check);
    results->any_silent = false;
}

/* Tests a rank with the same-placed rank of a node that has given no trouble. Returns the size at which it
 * hangs with that one too, or 0. Node 0 comes last, since a message that hangs also blocks the orders behind
 * it. */
static int64_t hangs_with_control(struct cb_check *check, const struct cb_assignment *suspect,
                                  const bool *gave_up, bool on_gpu)
{
    int nodes = check->results.nodes.count, node = node_of(check, suspect->rank), control = nodes - 1;
    while (control >= 0 && (gave_up[control] || !cb_can_test(check, cb_pair_of(node, control))))
        control--;
    if (control < 0 || cb_check_must_end(check))
        return 0;
    int *ranks = cb_alloc(nodes, sizeof *ranks);
    ranks[node] = suspect->rank;
    ranks[control] = cb_node_rank(&check->workers.own.by_node, control, 0);
    struct cb_assignment assignments[2];
    assign_pair(check, &(struct cb_pair_round){ranks, .measures = true, .on_gpu = on_gpu},
                cb_pair_of(node, control), assignments, 0);
    free(ranks);
    cb_workers_run(&check->workers, assignments, 2, "after a hang");
    report_silences(check, assignments, 2);
    int64_t bytes = 0;
    for (int end = 0; end < 2 && !check->results.lost[control]; end++)
        if (assignments[end].reply.kind == CB_GAVE_UP)
            bytes = cb_max(bytes, cb_max(assignments[end].reply.hung_bytes, 1));
    return bytes;
}

/* Both nodes of a pair gave up, and both answer rank 0. Each is tested with a third, and if neither hangs
 * with that, the link between them is at fault. */
static void diagnose_hang(struct cb_check *check, const struct cb_assignment *ends[2], const bool *gave_up,
                          bool on_gpu)
{
    struct cb_pair pair = cb_pair_of(node_of(check, ends[0]->rank), node_of(check, ends[1]->rank));
    for (int end = 0; end < 2 && cb_can_test(check, pair); end++) {
        int node = node_of(check, ends[end]->rank);
        int64_t bytes = hangs_with_control(check, ends[end], gave_up, on_gpu);
        if (bytes > 0 && !check->results.lost[node]) {
            check->results.lost[node] = true;
            cb_state_finding(check, &(struct cb_finding){CB_HANGS, CB_OF_NODE, node, .pair = pair, .links = 2,
                                                         .hung_bytes = bytes});
        }
    }
    if (!cb_can_test(check, pair))
        return;
    check->hung = cb_room_for_one_more(check->hung, check->hung_count, sizeof pair);
    check->hung[check->hung_count++] = pair;
    cb_state_finding(check, &(struct cb_finding){
                                CB_HANGS, CB_OF_LINK, .pair = pair, .links = 1,
                                .hung_bytes = cb_max(ends[0]->reply.hung_bytes, ends[1]->reply.hung_bytes)});
}

void cb_run_round(struct cb_check *check, struct cb_assignment *assignments, int count, const char *stage)
{
    int epoch = check->workers.epoch, nodes = check->results.nodes.count;
    if (count == 0)
        return;
    /* In a group, one stuck pair holds up all others, so the ranks that give up say nothing of where it is.
     */
    bool of_pairs = assignments[0].order->task != CB_TEST_GROUP, on_gpu = assignments[0].order->on_gpu;
    cb_workers_run(&check->workers, assignments, count, stage);
    report_silences(check, assignments, count);
    if (check->workers.epoch == epoch || !of_pairs)
        return;
    bool *gave_up = cb_alloc(nodes, sizeof *gave_up);
    for (int i = 0; i < count; i++)
        gave_up[node_of(check, assignments[i].rank)] = assignments[i].reply.kind != CB_DONE;
    for (int i = 0; i + 1 < count && !cb_check_must_end(check); i += 2) {
        int a = node_of(check, assignments[i].rank), b = node_of(check, assignments[i + 1].rank);
        const struct cb_node *known = check->results.nodes.node;
        bool explained = !cb_can_test(check, cb_pair_of(a, b)) || known[a].had_outage || known[b].had_outage;
        if ((gave_up[a] || gave_up[b]) && !explained)
            diagnose_hang(check, (const struct cb_assignment *[]){&assignments[i], &assignments[i + 1]},
                          gave_up, on_gpu);
    }
    free(gave_up);
}

void cb_run_pairs(struct cb_check *check, const struct cb_pair_round *round, const struct cb_pair *pairs,
                  int count)
{
    struct cb_assignment *assignments = cb_alloc(2 * (int64_t)count, sizeof *assignments);
    int *index_of = cb_alloc(count, sizeof *index_of), assigned = 0;
    for (int i = 0; i < count && !cb_check_must_end(check); i++) {
        if (cb_can_test(check, pairs[i])) {
            index_of[assigned / 2] = i;
            assigned = assign_pair(check, round, pairs[i], assignments, assigned);
        }
    }
    cb_run_round(check, assignments, assigned, round->stage);
    for (int i = 0; i < assigned && round->visit; i += 2) {
        const struct cb_reply *a = &assignments[i].reply, *b = &assignments[i + 1].reply;
        if (a->kind == CB_DONE && b->kind == CB_DONE)
            round->visit(round->context, pairs[index_of[i / 2]], index_of[i / 2],
                         (struct cb_end[]){a->end, b->end});
    }
    free(index_of);
    free(assignments);
}
