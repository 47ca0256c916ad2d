/* The fields of a row record: the one list behind JSON, CSV and the columns of every table. */
#ifndef CB_REPORT_FIELDS_H
#define CB_REPORT_FIELDS_H

#include "common/record.h"
#include "common/report/launch.h"

#include <stddef.h>

enum cb_field_kind { CB_TEXT, CB_WHOLE, CB_REAL };

struct cb_field {
    const char *name;
    enum cb_field_kind kind;
    size_t offset;
};

extern const struct cb_field cb_fields_of_row[];
extern const int cb_field_count;
enum { CB_FIRST_FIELDS = 53 }; /* those of the first release; see csv.h */

/* The field must exist. */
struct cb_field cb_field_named(const char *name);

/* The field for percentile number `index` of -z. */
struct cb_field cb_field_of_tail(int index);

enum { CB_MAX_CELL = 64 };

/* Writes the value, a real number with that many decimals or, if negative, with all that matter.
 * False, and empty, if it was not measured. */
bool cb_field_format(struct cb_field field, const struct cb_row *row, int decimals, char cell[CB_MAX_CELL]);

/* The warnings that arose while the row was measured. */
void cb_row_notes(const struct cb_row *row, struct cb_notes *notes);

/* A line of a text table. A negative width aligns to the left. */
struct cb_columns {
    int count;
    struct cb_column {
        char heading[32];
        struct cb_field field;
        int width, decimals;
    } column[32];
};

void cb_columns_add(struct cb_columns *columns, const char *heading, struct cb_field field, int width,
                    int decimals);
void cb_columns_print_headings(FILE *out, const struct cb_columns *columns);
void cb_columns_print_row(FILE *out, const struct cb_columns *columns, const struct cb_row *row);

/* Whether so many iterations were excluded or corrected that the user should be told. */
bool cb_row_excludes_many(const struct cb_row *row);

#endif
