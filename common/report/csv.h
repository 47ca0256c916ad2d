/* The lines of a --csv and a --samples file. docs/output.md is their specification. */
#ifndef CB_REPORT_CSV_H
#define CB_REPORT_CSV_H

#include "common/record.h"
#include "common/report/launch.h"

#define CB_SAMPLES_HEADING                                                                                   \
    "run_id,benchmark,datatype,bytes,ranks,window,start,round,root,rank,host,entry_ns,exit_ns\n"

/* The first line of a --csv file. */
enum { CB_MAX_HEADING = 1024 };
void cb_csv_heading(char heading[CB_MAX_HEADING]);

/* A cell that stays text: quoted where needed, and never taken for a formula by a spreadsheet. */
void cb_csv_text(FILE *out, const char *text);

/* The cells that every line starts with: run_id, nodes, mpi and labels. */
void cb_csv_begin_line(FILE *out, const struct cb_launch *launch);

void cb_csv_row(FILE *out, const struct cb_launch *launch, const struct cb_row *row);
void cb_csv_sample(FILE *out, const struct cb_launch *launch, const struct cb_sample *sample);

#endif
