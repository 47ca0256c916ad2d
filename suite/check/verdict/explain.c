#include "suite/check/verdict/explain.h"

#include "common/base/alloc.h"

/* Two faulty links may share a node by chance. Three hardly do. */
enum { LINKS_TO_BLAME_A_NODE = 3 };

/* Enough to find every faulty node of the largest check, unless a large part of the fabric is faulty. */
enum { MAX_FAULTY_LINKS = 1 << 20 };

static void report(const struct cb_judging *judging, struct cb_finding finding)
{
    judging->tester->found(judging->tester->context, &finding);
}

/* The greedy solution of the vertex cover: blames the node with the most faulty links, and repeats without
 * those links. Sets blamed[i] to the node that explains link i, or -1. */
static void blame_nodes(const struct cb_judging *judging, const struct cb_pair *links, int count, int *blamed)
{
    int *faulty = cb_alloc(judging->nodes, sizeof *faulty);
    for (int i = 0; i < count; i++) {
        faulty[links[i].a]++;
        faulty[links[i].b]++;
        blamed[i] = -1;
    }
    while (count > 0) {
        int worst = 0;
        for (int node = 1; node < judging->nodes; node++)
            worst = faulty[node] > faulty[worst] ? node : worst;
        bool all_its_links = faulty[worst] > 1 && faulty[worst] == judging->matrix->best[worst].links;
        if (faulty[worst] < LINKS_TO_BLAME_A_NODE && !all_its_links)
            break;
        for (int i = 0; i < count; i++) {
            if (blamed[i] < 0 && (links[i].a == worst || links[i].b == worst)) {
                blamed[i] = worst;
                faulty[links[i].a]--;
                faulty[links[i].b]--;
            }
        }
    }
    free(faulty);
}

/* Link i has the finding of details[i], or else just the fault. */
static void explain(struct cb_judging *judging, enum cb_fault fault, const struct cb_pair *links,
                    const struct cb_finding *details, int count)
{
    int *blamed = cb_alloc(count, sizeof *blamed), *explains = cb_alloc(judging->nodes, sizeof *explains);
    blame_nodes(judging, links, count, blamed);
    for (int i = 0; i < count; i++)
        if (blamed[i] >= 0)
            explains[blamed[i]]++;
    int lone_links = 0;
    for (int i = 0; i < count; i++) {
        struct cb_finding finding =
            details ? details[i] : (struct cb_finding){fault, CB_OF_LINK, .pair = links[i], .links = 1};
        if (blamed[i] >= 0 && explains[blamed[i]] > 0) {
            finding.scope = CB_OF_NODE;
            finding.node = blamed[i];
            finding.links = explains[blamed[i]];
            if (finding.node == links[i].b && finding.way != CB_BOTH_WAYS)
                finding.way = finding.way == CB_SENDING ? CB_RECEIVING : CB_SENDING;
            explains[blamed[i]] = 0;
            report(judging, finding);
        } else if (blamed[i] < 0 && ++lone_links <= CB_ENOUGH_LINKS) {
            report(judging, finding);
        } else {
            judging->verdict.unsettled += blamed[i] < 0;
        }
    }
    free(explains);
    free(blamed);
}

void cb_explain_suspect_links(struct cb_judging *judging, const struct cb_suspect *suspects, int count)
{
    struct cb_pair *links = cb_alloc(count, sizeof *links);
    struct cb_finding *details = cb_alloc(count, sizeof *details);
    int failed = 0, undecided = 0;
    for (int i = 0; i < count; i++) {
        if (suspects[i].decision == CB_PART_FAILED) {
            links[failed] = suspects[i].finding.pair;
            details[failed++] = suspects[i].finding;
        }
    }
    explain(judging, CB_LOW_BANDWIDTH, links, details, failed);
    for (int i = 0; i < count; i++) {
        if (suspects[i].decision == CB_UNDECIDED && failed + ++undecided <= CB_ENOUGH_LINKS)
            cb_report_suspect(judging, &suspects[i]);
        else
            judging->verdict.unsettled += suspects[i].decision == CB_UNDECIDED;
    }
    free(details);
    free(links);
}

static bool has_fault(const struct cb_matrix *matrix, const struct cb_cell *cell, enum cb_fault fault)
{
    if (fault == CB_CORRUPTS)
        return cell->corrupt;
    if (fault == CB_UNCONFIRMED_PATH)
        return cell->expectation == CB_UNCONFIRMED;
    /* Even without --expect, a path is wrong if it is the slow kind while other pairs have the fast kind. */
    return cell->expectation == CB_UNEXPECTED || (matrix->any_direct && cell->staged) ||
           (matrix->any_rdma && cb_path_crosses_kernel(cell->kind));
}

void cb_explain_recorded_fault(struct cb_judging *judging, enum cb_fault fault)
{
    struct cb_pair *links = NULL;
    int64_t faulty = 0, probed = 0;
    int count = 0;
    for (struct cb_walk walk = {0}; cb_matrix_next(judging->matrix, &walk); probed += walk.cell->probed) {
        if (has_fault(judging->matrix, walk.cell, fault) && faulty++ < MAX_FAULTY_LINKS) {
            links = cb_room_for_one_more(links, count, sizeof *links);
            links[count++] = walk.pair;
        }
    }
    if (count > 1 && faulty >= probed)
        report(judging, (struct cb_finding){fault, CB_OF_FABRIC, .pair = links[0], .links = faulty});
    else if (count > 0)
        explain(judging, fault, links, NULL, count);
    free(links);
}
