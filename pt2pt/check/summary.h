/* A check's results, for people. */
#ifndef CB_CHECK_SUMMARY_H
#define CB_CHECK_SUMMARY_H

#include "pt2pt/check/dossier.h"

void cb_summary_pairs(FILE *out, const struct cb_dossier *dossier);
void cb_summary_ladder(FILE *out, const struct cb_dossier *dossier);
void cb_summary_verdict(FILE *out, const struct cb_dossier *dossier);

#endif
