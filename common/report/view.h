/* The tables on standard output.
 *
 * A view is a layout: OSU's, IMB's, that of --stats, or a tool's own. report.c calls its functions in this
 * order: header; then for each table begin_table, point for each point, and end_table; and last footer. A
 * point is usually a message size, and gives one line. */
#ifndef CB_REPORT_VIEW_H
#define CB_REPORT_VIEW_H

#include "common/report/fields.h"
#include "common/report/launch.h"

struct cb_column {
    char heading[32];
    struct cb_field field;
    int width; /* a negative width aligns to the left */
    int decimals;
};

/* A sheet is a table as it is printed, with its columns and results. A cb_table, in contrast, says what to
 * measure. Usually there is one sheet for each cb_table, but cb_run prints rows of many in one sheet. */
struct cb_sheet {
    FILE *out;
    const struct cb_launch *launch;
    const struct cb_table *table;           /* NULL if the rows come from several */
    const struct cb_membership *membership; /* the ranks that measure `table`, or NULL */
    int column_count;
    struct cb_column columns[32];
    int point_count;
    int rows_per_point;  /* one, or with -multi 1 one for each group of ranks */
    struct cb_row *rows; /* point by point. A row's `benchmark` is NULL until it has been measured */
};

struct cb_view {
    void (*header)(FILE *out, const struct cb_launch *launch);
    void (*begin_table)(struct cb_sheet *sheet); /* also chooses the columns */
    void (*point)(const struct cb_sheet *sheet, int index);
    void (*end_table)(const struct cb_sheet *sheet);
    void (*footer)(FILE *out, const struct cb_launch *launch); /* optional */

    /* Optional. Writes further records to the --json file, after the row's own. */
    void (*add_records)(FILE *json, const struct cb_launch *launch, const struct cb_row *row);
};

extern const struct cb_view cb_osu_view, cb_imb_view, cb_stats_view;

/* The title line of a header, which is also what -v prints. */
void cb_osu_title(FILE *out, const struct cb_program *program, const struct cb_settings *settings);
void cb_imb_title(FILE *out, const struct cb_settings *settings);

/* All that IMB prints before its first table. */
void cb_imb_header(FILE *out, const struct cb_launch *launch);

/* IMB's horizontal line. */
void cb_imb_rule(FILE *out, int dashes);

/* Both add a column: one for a field given by its name in result files, and one for any field. */
void cb_sheet_add_column(struct cb_sheet *sheet, const char *heading, const char *field, int width,
                         int decimals);
void cb_sheet_add_field(struct cb_sheet *sheet, const char *heading, struct cb_field field, int width,
                        int decimals);

/* Adds the columns that -c, -z and -D ask for, with OSU's headings. */
void cb_osu_extra_columns(struct cb_sheet *sheet);

void cb_sheet_print_headings(const struct cb_sheet *sheet);

/* Prints the rows of a point. With --per-rank, each rank's time follows its row. */
void cb_sheet_print_point(const struct cb_sheet *sheet, int index);

/* For -G tty: draws the iterations of each row. */
void cb_sheet_draw(const struct cb_sheet *sheet);

#endif
