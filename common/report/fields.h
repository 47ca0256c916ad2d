/* The fields of a row (struct cb_row), by name. JSON records, CSV lines and the columns of tables are all
 * printed through this one list, so they cannot disagree. */
#ifndef CB_REPORT_FIELDS_H
#define CB_REPORT_FIELDS_H

#include "common/record.h"

#include <stddef.h>

/* The field's type is const char *, int64_t or double. */
enum cb_field_kind { CB_TEXT, CB_INTEGER, CB_REAL, CB_RATIO /* a double that is 0 if it does not apply */ };

struct cb_field {
    const char *name; /* in result files */
    enum cb_field_kind kind;
    size_t offset; /* in struct cb_row */
};

extern const struct cb_field cb_row_fields[];
extern const int cb_field_count;

/* The first release had this many fields, which are a fixed part of the CSV heading; see csv.h. */
enum { CB_FIRST_RELEASE_FIELDS = 53 };

/* The field must exist. */
struct cb_field cb_field_named(const char *name);

/* The field for percentile number `index` of -z. */
struct cb_field cb_field_of_percentile(int index);

enum { CB_MAX_CELL = 300 };

/* Writes the field's value into `cell`. A real number gets `decimals` decimals, or nine significant digits if
 * that is negative. If the value was not measured, the cell is empty and the result is false. */
bool cb_field_format(struct cb_field field, const struct cb_row *row, int decimals, char cell[CB_MAX_CELL]);

#endif
