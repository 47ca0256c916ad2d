/* cb_guidelines' standard output. */
#ifndef CB_GUIDELINES_FINDINGS_H
#define CB_GUIDELINES_FINDINGS_H

#include "common/report/launch.h"
#include "suite/guidelines/verdicts.h"

/* Prints the header before anything is measured: the set-up, and what will be skipped. */
void cb_findings_begin(const struct cb_launch *launch, const struct cb_variant_set *sets, int set_count,
                       const struct cb_verdicts *verdicts);

/* Prints the violations and a summary. With `detail`, every comparison is printed first. */
void cb_findings_print(const struct cb_verdicts *verdicts, bool detail,
                       const struct cb_arrival_settings *arrival);

#endif
