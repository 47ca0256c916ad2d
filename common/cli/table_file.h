/* List files with several columns, as people save them from a spreadsheet or a script.
 *
 * Such a file may have a heading. Lines above the heading are a title, and are skipped. The heading may name
 * the columns in any order and add others, which are ignored. Without a heading, the columns are in the
 * format's own order. */
#ifndef CB_CLI_TABLE_FILE_H
#define CB_CLI_TABLE_FILE_H

#include "common/cli/list_file.h"

enum { CB_MAX_TABLE_COLUMNS = 3 };

/* All lists hold words in lower case, separated by spaces. */
struct cb_table_format {
    /* In the order that a file without a heading has them. */
    struct cb_table_column {
        const char *title; /* for error messages */
        const char *names; /* a cell of the heading names the column with one of these words */
        bool optional;
    } columns[CB_MAX_TABLE_COLUMNS];
    const char *qualifiers;  /* further words that such a cell may have, as in "Message size (bytes)" */
    const char *wrong_units; /* words that must not appear in a heading, since values would be misread */
    const char *advice;      /* says what the columns are, at the end of an error message */

    /* Whether a line that begins with these two cells is data. No line of data is ever skipped as a title. */
    bool (*is_data)(const char *first, const char *second, void *context);

    /* Gets each line of data with its cells in the format's order. */
    cb_item_reader *read;
};

/* See cb_list_file_read for encodings, comments and errors. */
bool cb_table_file_read(const char *path, const struct cb_table_format *format, void *context,
                        struct cb_error *error);

#endif
