/* The tables on standard output. */
#ifndef CB_REPORT_VIEW_H
#define CB_REPORT_VIEW_H

#include "common/report/fields.h"

/* A table while it is being printed. */
struct cb_sheet {
    FILE *out;
    const struct cb_launch *launch;
    const struct cb_table *table; /* NULL, like the membership, if the rows come from several */
    const struct cb_membership *membership;
    struct cb_columns columns;
    struct cb_row *rows; /* rows_per_point for each point; `benchmark` is NULL until it is measured */
    int point_count, rows_per_point;
};

struct cb_view {
    void (*header)(FILE *out, const struct cb_launch *launch);
    void (*begin_table)(struct cb_sheet *sheet); /* chooses the columns too */
    void (*point)(const struct cb_sheet *sheet, int index);
    void (*end_table)(const struct cb_sheet *sheet);
    void (*footer)(FILE *out, const struct cb_launch *launch);
    void (*add_records)(FILE *json, const struct cb_launch *launch, const struct cb_row *row); /* optional */
};

extern const struct cb_view cb_osu_view, cb_imb_view, cb_stats_view;

/* The line that -v prints. */
void cb_osu_title(FILE *out, const struct cb_program *program, const struct cb_settings *settings);
void cb_imb_title(FILE *out, const struct cb_settings *settings);

/* All that IMB prints before its first table. */
void cb_imb_header(FILE *out, const struct cb_launch *launch);

void cb_sheet_add_column(struct cb_sheet *sheet, const char *heading, const char *field, int width,
                         int decimals);

/* Adds the columns that -c, -z and -D ask for, as OSU heads them. */
void cb_osu_extra_columns(struct cb_sheet *sheet);

/* Prints the rows of a point in the sheet's columns, each with its ranks' times if there are any. */
void cb_sheet_print_point(const struct cb_sheet *sheet, int index);

/* Draws the iterations of each row. */
void cb_sheet_draw(const struct cb_sheet *sheet);

#endif
