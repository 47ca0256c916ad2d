/* cb_guidelines' records in the result files. docs/guidelines.md is their specification. None is a "row", so
 * no emulation's time can be taken for the operation's. */
#ifndef CB_GUIDELINES_RECORDS_H
#define CB_GUIDELINES_RECORDS_H

#include "collective/guidelines/verdicts.h"
#include "common/report/report.h"

#define CB_GUIDELINES_CSV_HEADING                                                                            \
    "run_id,nodes,mpi,labels,type,ranks,operation,datatype,reduction,bytes,guideline,rival,rival_bytes,"     \
    "library_us,rival_us,gain,p,adjusted_p,violation,fastest,reason\n"

/* The times of a contest, and what was skipped: written as soon as it is over. */
bool cb_guidelines_store_contest(struct cb_report *report, const struct cb_contest *contest, int blocks,
                                 struct cb_error *error);

bool cb_guidelines_store_verdicts(struct cb_report *report, const struct cb_verdicts *verdicts,
                                  struct cb_error *error);

#endif
