/* A check's results, for --json and --csv. docs/reference/cb_check.md is their specification. */
#ifndef CB_CHECK_RECORDS_H
#define CB_CHECK_RECORDS_H

#include "common/report/report.h"
#include "suite/check/inventory.h"
#include "suite/check/results.h"

#define CB_CHECK_CSV_HEADING                                                                                 \
    "run_id,nodes,mpi,labels,type,round,alone,host_a,host_b,path,path_known,latency_us,a_to_b_mb_per_s,"     \
    "b_to_a_mb_per_s,a_wrong_bytes,b_wrong_bytes,a_errors,b_errors,link_gbit_per_s"

/* Each prints to the files that are open; the caller commits. */
void cb_records_node(struct cb_report *report, const struct cb_inventory *inventory);

struct cb_occasion {
    int rail, round;
    bool retest, alone;
};
void cb_records_test(struct cb_report *report, struct cb_pair pair, struct cb_occasion occasion,
                     const struct cb_outcome *outcome);

void cb_records_uplink_test(struct cb_report *report, const struct cb_check_results *results, int round,
                            const struct cb_group_test *test, const struct cb_outcome *outcome);

void cb_records_finding(struct cb_report *report, const struct cb_check_results *results,
                        const struct cb_statement *statement);

/* The current rail's switches, and each node's best speeds on it. */
void cb_records_rail(struct cb_report *report, const struct cb_check_results *results);
void cb_records_conclusion(struct cb_report *report, const struct cb_check_results *results);

#endif
