/* Takes a launch's records to standard output and the result files. Used on rank 0 only. */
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
    struct cb_error samples_error;
    struct cb_sheet sheet;
    int printed_points;
    bool began;
    struct cb_row_warnings warnings;
};

/* Opens the files and writes the run record, so that an unusable path shows before anything is measured. */
bool cb_report_open(struct cb_report *report, const struct cb_launch *launch, struct cb_error *error);

/* Writes what has been printed to the files' `text`. */
bool cb_report_commit(struct cb_report *report, struct cb_error *error);

/* Stores records in the files only. */
bool cb_report_store(struct cb_report *report, const struct cb_row *rows, int count, struct cb_error *error);

/* `sheet` gives the table, the membership and the two counts. */
void cb_report_begin_table(struct cb_report *report, struct cb_sheet sheet);

/* Where the records of a point go. */
struct cb_row *cb_report_rows(struct cb_report *report, int point);

/* Stores the point's records in the files at once, and prints them as soon as all before them are printed. */
bool cb_report_point(struct cb_report *report, int point, struct cb_error *error);

/* Suits cb_row_request, with the report as context. A failure shows in the next cb_report_point. */
void cb_report_sample(void *context, const struct cb_sample *sample);

void cb_report_end_table(struct cb_report *report, const struct cb_error *error);

/* Writes the end record, with `error` as the outcome. Sets it if results could not be written. */
void cb_report_close(struct cb_report *report, struct cb_error *error);

/* Fails if anything printed to standard output was lost. */
bool cb_report_flush(struct cb_error *error);

#endif
