#include "common/transport/expect.h"

bool cb_expect_placement(unsigned expect, const struct cb_reach *reach, bool paired,
                         const struct cb_placement *placement, struct cb_error *error)
{
    if ((expect & CB_EXPECT_INTER_NODE) && reach->within > 0) {
        const int *ranks = reach->within_example;
        const char *remedy = placement->nodes == 1 ? "The job has one node: ask for more, as with srun -N2"
                             : paired              ? "Add --pairs=inter-node, or run one task per node"
                                                   : "Place the first ranks on different nodes";
        return cb_fail_as(error, CB_UNEXPECTED, "expected inter-node, but ranks %d and %d are both on %s. %s",
                          ranks[0], ranks[1], cb_host_of(placement, ranks[0]), remedy);
    }
    if ((expect & CB_EXPECT_INTRA_NODE) && reach->across > 0) {
        const int *ranks = reach->across_example;
        return cb_fail_as(error, CB_UNEXPECTED,
                          "expected intra-node, but rank %d is on %s and rank %d on %s. Run on one node%s",
                          ranks[0], cb_host_of(placement, ranks[0]), ranks[1],
                          cb_host_of(placement, ranks[1]), paired ? ", or add --pairs=intra-node" : "");
    }
    return true;
}
