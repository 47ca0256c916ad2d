/* The lines under the verdict: what was judged, what was not, and what else the reader should know. */
#ifndef CB_CHECK_NOTES_H
#define CB_CHECK_NOTES_H

#include "suite/check/results.h"

/* Their names in result files. */
extern const char *const cb_note_kind_names[];

/* Adds the notes to the results, at the end of a check. */
void cb_notes_of_check(struct cb_check_results *results);

void cb_notes_add(struct cb_check_results *results, enum cb_note_kind kind, const char *format, ...)
    CB_PRINTF(3, 4);

#endif
