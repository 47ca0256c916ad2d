/* Decides which parts of a fabric are at fault. It makes no MPI call, so tests can run it on made-up fabrics.
 *
 * The sweep has tested every pair of nodes once, or with --quick a few pairs of each node. The simple verdict
 * would fail every pair that was slow. But one test can be slow because of noise, a busy CPU, or other pairs
 * on the same uplink. And one bad node makes all its pairs slow, which would put its healthy partners under
 * suspicion too.
 *
 * So every part goes through one procedure, whether it is a node or its port, an uplink, a link, a rail or
 * the fabric as a whole, and whether its bandwidth, its latency or its errors per byte are in question:
 *
 * 1. Screen. A part whose best result so far falls short of its peers' becomes a suspect. The other parts
 *    have shown that they can do it, and pass. The screen can be generous, because it fails nothing. Where
 *    many parts fall short, they first get another test with few other pairs at work.
 * 2. Confirm. Retest the suspect in alternation with a control, which is a healthy part of the same kind.
 *    Each retest gives a margin: the suspect's result over what is required of it. What is required is the
 *    control's result less the tolerance, or a limit or baseline if that is stricter.
 * 3. Decide. Take the confidence interval of the median margin. If all of it is below 1, the part fails; if
 *    all of it is above 1, the part passes. Either way, more than three quarters of the retests must agree.
 *    Otherwise retest again, up to 24 times, after which the part is unconfirmed. For example, with a
 *    tolerance of 10%, a node at 100 MB/s beside controls at 200 has a margin of 100 / 180, and fails after
 *    the minimum of four retests. A part that would fail is only unconfirmed if the CPU time that its ranks
 *    lost to other processes can explain the result.
 * 4. Explain. Blame the smallest set of parts that accounts for the failures. Parts are judged in the order
 *    fabric, nodes, uplinks, links, rails, and a part that has failed is left out of all that follows. So a
 *    slow node explains its links, and a slow uplink the links that cross it. In turn, a leaf switch explains
 *    its nodes if all of them fail. A node that passed with its best link is still blamed if three of its
 *    links fail, or all: two bad links may share a node by chance, but three hardly do.
 *
 * The kinds of part differ only in how they are tested and in what their control is:
 *
 *   part     test                                              control
 *   node     with a near healthy node, another one each time   two healthy nodes, as many switches apart
 *   uplink   all its nodes with a healthy switch's, at once    two healthy switches, with as many pairs
 *   link     its two nodes                                     two healthy nodes, as many switches apart
 *   rail     two healthy nodes                                 the same two, on the fastest rail of that rate
 *   fabric   two healthy nodes                                 none: only a limit or baseline can fail it
 *
 * A reference is a node that is known to be healthy. It is never a suspect, and always serves as a partner
 * and in controls. If there are references, only their links can fail the fabric.
 *
 * Corrupt data and a wrong path need no confirming, since noise cannot cause them. They go to step 4 at once.
 *
 * A pass must be earned. A calibration first tests a dozen links among the nodes that pass the screen, to
 * learn their usual speed and how much tests vary. If they vary so much that a part at half speed could slip
 * through the screen, that is a finding too. The check fails if any part fails, and is otherwise unconfirmed
 * if any part is. A part without a control, such as an uplink where there are only two switches, is not
 * judged. That does not change the status, but the output lists it.
 *
 * The files: verdict.c calibrates and takes the parts in order; units.c screens nodes and uplinks, and
 * links.c screens links; confirm.c is steps 2 and 3; explain.c is step 4 for links; retests.c chooses
 * partners and packs tests into rounds. */
#ifndef CB_CHECK_VERDICT_VERDICT_H
#define CB_CHECK_VERDICT_VERDICT_H

#include "suite/check/verdict/types.h"

/* Judges one rail. Adds the retests to the matrix, and infers the switches if none are known. With a sparse
 * matrix, sweep and retests together take at most 8 log2(N) rounds, or 48 if that is more. */
struct cb_verdict cb_verdict_reach(struct cb_matrix *matrix, struct cb_switches *switches, int rail,
                                   const struct cb_rules *rules, const struct cb_tester *tester);

/* Compares one rail with the fastest that has the same rate, given the verdict on each. */
void cb_verdict_compare_rail(const struct cb_verdict *rails, int count, int rail, int nodes,
                             const struct cb_rules *rules, const struct cb_tester *tester);

#endif
