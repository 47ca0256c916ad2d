/* cb_guidelines' standard output. */
#ifndef CB_GUIDELINES_FINDINGS_H
#define CB_GUIDELINES_FINDINGS_H

#include "common/report/launch.h"
#include "suite/guidelines/verdicts.h"

/* Before measuring: the set-up, and what will be skipped. */
void cb_findings_begin(const struct cb_launch *launch, const struct cb_variant_set *sets, int set_count,
                       const struct cb_verdicts *verdicts);

void cb_findings_print(const struct cb_settings *settings, const struct cb_verdicts *verdicts);

#endif
