/* The lines of a --csv and a --samples file. docs/reference/output.md is their specification. */
#ifndef CB_REPORT_CSV_H
#define CB_REPORT_CSV_H

#include "common/record.h"
#include "common/report/launch.h"
#include "common/report/result_file.h"

#define CB_SAMPLES_HEADING                                                                                   \
    "run_id,benchmark,datatype,bytes,ranks,window,start,round,root,rank,host,entry_ns,exit_ns"
#define CB_SAMPLES_LATER_COLUMNS ",interrupted,arrival,layer"

enum { CB_MAX_HEADING = 1024 };

/* A --csv file's heading has two parts. The first is what the first release wrote, and never changes. The
 * later columns are filled by name, as the file's own heading has them. So any release can append to a file
 * from any other, and the file stays one table. */
struct cb_csv_heading {
    char first[CB_MAX_HEADING];
    char later[CB_MAX_HEADING]; /* with a comma before each name, as in ",date,hosts" */
};
struct cb_csv_heading cb_csv_heading(const struct cb_program *program);

/* Fails if the launch has an arrival pattern or a raw layer, and the file has no column for it. The new lines
 * could then not be told from ordinary ones. */
bool cb_csv_has_needed_columns(const struct cb_result_file *file, const struct cb_launch *launch,
                               struct cb_error *error);

/* Prints a cell of text. It is quoted where necessary, and gets a leading apostrophe if a spreadsheet would
 * take it for a formula. */
void cb_csv_text(FILE *out, const char *text);

/* Prints the cells that every line starts with: run_id, nodes, mpi and labels. */
void cb_csv_begin_line(FILE *out, const struct cb_launch *launch);

/* Ends a line with those of the later columns that the file has. `row` may be NULL. */
void cb_csv_end_line(struct cb_result_file *file, const struct cb_launch *launch, const struct cb_row *row);

void cb_csv_row(struct cb_result_file *file, const struct cb_launch *launch, const struct cb_row *row);
void cb_csv_sample(struct cb_result_file *file, const struct cb_launch *launch,
                   const struct cb_sample *sample);

#endif
