/* A check's results, for people. */
#ifndef CB_CHECK_SUMMARY_H
#define CB_CHECK_SUMMARY_H

#include "pt2pt/check/dossier.h"

enum { CB_MAX_SENTENCE = 1000 };

void cb_summary_pairs(FILE *out, const struct cb_dossier *dossier);
void cb_summary_ladder(FILE *out, const struct cb_dossier *dossier);
void cb_summary_verdict(FILE *out, const struct cb_dossier *dossier);

/* Such as "node n3: bandwidth 11.9 MB/s both ways, where its peers have 23.8 (...)". */
void cb_summary_finding(const struct cb_dossier *dossier, const struct cb_finding *finding,
                        char text[CB_MAX_SENTENCE]);

/* What the ladder means. */
const char *cb_summary_reading(const struct cb_ladder *ladder);

#endif
