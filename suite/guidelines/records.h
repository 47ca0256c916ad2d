/* cb_guidelines' records in the result files. docs/reference/cb_guidelines.md specifies them. None has the
 * type "row", so cb_report can never take an emulation's time for that of the library's call. */
#ifndef CB_GUIDELINES_RECORDS_H
#define CB_GUIDELINES_RECORDS_H

#include "common/report/report.h"
#include "suite/guidelines/verdicts.h"

#define CB_GUIDELINES_CSV_HEADING                                                                            \
    "run_id,nodes,mpi,labels,type,ranks,operation,datatype,reduction,bytes,guideline,rival,rival_bytes,"     \
    "library_us,rival_us,gain,p,adjusted_p,violation,fastest,reason"

/* Writes a set's observations and what was skipped. Called as soon as the set has been measured. */
bool cb_guidelines_store_variants(struct cb_report *report, const struct cb_variant_set *set, int blocks,
                                  struct cb_error *error);

bool cb_guidelines_store_verdicts(struct cb_report *report, const struct cb_verdicts *verdicts,
                                  struct cb_error *error);

#endif
