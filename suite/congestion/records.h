/* Writes the results to the --json and --csv files. docs/reference/cb_congestion.md specifies the records. */
#ifndef CB_CONGESTION_RECORDS_H
#define CB_CONGESTION_RECORDS_H

#include "common/report/report.h"
#include "suite/congestion/results.h"

#define CB_CONGESTION_CSV_HEADING                                                                            \
    "run_id,nodes,mpi,labels,type,name,bytes,statistic,quiet_us,loaded_us,quiet_mb_per_s,loaded_mb_per_s,"   \
    "factor,factor_low,factor_high,withheld,total_mb_per_s,link_mb_per_s,share_pct,weak,ranks,seed"

bool cb_congestion_store(struct cb_report *report, const struct cb_congestion_results *results,
                         struct cb_error *error);

#endif
