/* The two halves of a verdict. Each adds findings of one fault, or asks for retests. */
#ifndef CB_CHECK_JUDGES_H
#define CB_CHECK_JUDGES_H

#include "suite/check/findings.h"

/* After this many links have been proven bad, retesting more would only delay the verdict. */
enum { CB_ENOUGH_LINKS = 16 };

/* A link that others are judged by is tested alone this often, so that one disturbed test decides nothing. */
enum { CB_REFERENCE_TESTS = 2 };

/* The link with the median node's best bandwidth. Tested alone, it shows what the fabric does when idle. */
struct cb_pair cb_verdict_control(const struct cb_matrix *matrix);

/* Faults of degree: CB_LOW_BANDWIDTH and CB_HIGH_LATENCY. */
void cb_judge_speed(struct cb_verdict *verdict, const struct cb_matrix *matrix, enum cb_fault fault,
                    struct cb_pair control, double limit);

/* The others, which a link either has or has not. */
void cb_judge_marks(struct cb_verdict *verdict, const struct cb_matrix *matrix, enum cb_fault fault);

#endif
