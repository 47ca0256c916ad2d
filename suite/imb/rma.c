/* cb_imb_rma: the benchmarks of IMB-RMA, in the order in which IMB runs them. They use passive-target
 * synchronisation, in which the target of an access makes no MPI call for it. */
#include "common/base/numbers.h"
#include "pt2pt/pt2pt.h"
#include "suite/imb/modes.h"

/* clang-format off */
#define PAIR(name, title, ...) CB_TWO_MODES(CB_NON_AGGREGATE_MODE, CB_AGGREGATE_MODE, "rma_" name, title, rma_pair, __VA_ARGS__)
#define GROUP(name, title, ...) CB_ONE_MODE("rma_" name, title, rma_group, __VA_ARGS__)
#define ONE_ORIGIN .one_origin = true
#define ALL_ORIGINS .one_origin = false
#define LOCAL .epoch = CB_FLUSH_LOCAL
#define AGGREGATE .mode = CB_AGGREGATE

static const struct cb_benchmark benchmarks[] = {
    PAIR("unidir_put", "Unidir_put", put, ONE_ORIGIN),
    PAIR("bidir_put", "Bidir_put", put_both_ways, ALL_ORIGINS),
    PAIR("unidir_get", "Unidir_get", get, ONE_ORIGIN),
    PAIR("bidir_get", "Bidir_get", get_both_ways, ALL_ORIGINS),
    PAIR("put_local", "Put_local", put, ONE_ORIGIN, LOCAL),
    GROUP("put_all_local", "Put_all_local", one_put_all, ONE_ORIGIN, AGGREGATE, LOCAL),
    GROUP("one_put_all", "One_put_all", one_put_all, ONE_ORIGIN, AGGREGATE),
    GROUP("all_put_all", "All_put_all", all_put_all, AGGREGATE),
    GROUP("one_get_all", "One_get_all", one_get_all, ONE_ORIGIN, AGGREGATE),
    GROUP("all_get_all", "All_get_all", all_get_all, AGGREGATE),
    GROUP("exchange_put", "Exchange_put", exchange_put, ALL_ORIGINS),
    GROUP("exchange_get", "Exchange_get", exchange_get, ALL_ORIGINS),
    PAIR("accumulate", "Accumulate", accumulate, ONE_ORIGIN),
    PAIR("get_accumulate", "Get_accumulate", get_accumulate, ONE_ORIGIN),
    PAIR("fetch_and_op", "Fetch_and_op", fetch_and_op, ONE_ORIGIN),
    PAIR("compare_and_swap", "Compare_and_swap", compare_and_swap, ONE_ORIGIN, .remarks = "#     Uses MPI_INT data type\n"),
    CB_ONE_MODE("rma_truly_passive_put", "Truly_passive_put", rma_overlap, put_and_meet, .overlap = CB_COMPUTE_IN_CALL,
                .remarks = "#     A put, its flush and a barrier are timed twice.\n"
                           "#     t_pure: the target goes straight to the barrier.\n"
                           "#     t_ovrl: it first computes for that long, with no MPI call.\n"),
    PAIR("get_local", "Get_local", get, ONE_ORIGIN, .on_request = true, LOCAL),
    GROUP("get_all_local", "Get_all_local", one_get_all, ONE_ORIGIN, .on_request = true, AGGREGATE, LOCAL),
};
/* clang-format on */

const struct cb_program cb_program_imb_rma = {
    "cb_imb_rma", "The one-sided benchmarks named, or else IMB-RMA's default set. -list lists them.",
    benchmarks, CB_LENGTH(benchmarks), .part = CB_IMB_RMA};
