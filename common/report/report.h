/* The report takes a launch's results to standard output and to the result files. Only rank 0 has one.
 *
 * Each result is computed once, as a row (common/record.h). The report then shows it in up to three ways:
 *
 *   view.h           a table on standard output
 *   json_records.h   a record in the --json file
 *   csv.h            a line in the --csv file
 *
 * A row goes to the files as soon as it is measured, so that a job that is killed keeps its results. Tables
 * are printed in the order of their sizes, so under --shuffle a row waits until all rows before it are known.
 *
 * The driver calls cb_report_open(). For each table it calls cb_report_begin_table(), cb_report_point() for
 * each point, and cb_report_end_table(). It ends with cb_report_close(). A tool that has records of its own
 * prints them to a file's `text` instead, and calls cb_report_commit(). */
#ifndef CB_REPORT_REPORT_H
#define CB_REPORT_REPORT_H

#include "common/report/result_file.h"
#include "common/report/view.h"
#include "common/report/warnings.h"

/* Starts zeroed. */
struct cb_report {
    const struct cb_launch *launch;
    const struct cb_view *view;
    struct cb_result_file json, csv, samples;
    struct cb_error samples_error; /* kept until the next commit, since cb_report_sample() cannot fail */
    struct cb_sheet sheet;         /* the table that is being printed */
    int printed_points;            /* of that table */
    bool header_printed;
    struct cb_warning_summary warnings;
};

/* Opens the files and writes the run record, so that an unusable path shows before anything is measured. */
bool cb_report_open(struct cb_report *report, const struct cb_launch *launch, struct cb_error *error);

/* Writes what has been printed to the files' `text`. */
bool cb_report_commit(struct cb_report *report, struct cb_error *error);

/* Writes rows to the result files, without printing them. */
bool cb_report_store(struct cb_report *report, const struct cb_row *rows, int count, struct cb_error *error);

/* The caller sets the sheet's `table`, `membership`, `point_count` and `rows_per_point`. */
void cb_report_begin_table(struct cb_report *report, struct cb_sheet sheet);

/* Where the caller puts the rows of a point, before it calls cb_report_point(). */
struct cb_row *cb_report_rows(struct cb_report *report, int point);

/* Writes the point's rows to the result files, and prints every point that is now next in order. */
bool cb_report_point(struct cb_report *report, int point, struct cb_error *error);

/* The `take_sample` of a cb_row_request, with the report as its context. If the file cannot be written, the
 * next cb_report_point() fails. */
void cb_report_sample(void *context, const struct cb_sample *sample);

void cb_report_end_table(struct cb_report *report, const struct cb_error *error);

/* Writes the end record, with `error` as the launch's outcome. Sets `error` if results could not be written,
 * or if a row missed --max-uncertainty. */
void cb_report_close(struct cb_report *report, struct cb_error *error);

/* Fails if anything printed to standard output was lost. */
bool cb_report_flush(struct cb_error *error);

#endif
