/* A file that results are appended to, whole records at a time.
 *
 * Records are printed into a buffer in memory. A commit writes the buffer with one write() in append mode. So
 * a job that is killed keeps the rows that it has committed, and two jobs that share a file never mix their
 * lines. */
#ifndef CB_REPORT_RESULT_FILE_H
#define CB_REPORT_RESULT_FILE_H

#include "common/base/error.h"
#include "common/settings.h"

#include <stdio.h>

/* Starts zeroed, which is closed. */
struct cb_result_file {
    FILE *text;                   /* print records here; NULL while closed */
    const char *option;           /* such as "--json", for messages */
    char path[CB_MAX_PATH + 128]; /* with room for a file's name after a folder */
    int fd;
    bool use_lock; /* false if this is no regular file, or once locking has failed */
    char *pending; /* the buffer behind `text` */
    size_t pending_bytes;
    char later_columns[1024]; /* of a CSV file: the rest of its heading, such as ",date,hosts" */
};

/* Opens `path` for appending. If that is a folder or ends with a slash, it opens the file `name` in it. A
 * file that is not empty must begin with `prefix`, since appending to any other file would spoil it.
 *
 * For a CSV file, `prefix` and `later_columns` are the two parts of the heading; see csv.h. An empty file is
 * given that heading, and an existing file keeps its own later columns. For other files `later_columns` is
 * NULL. */
bool cb_result_file_open(struct cb_result_file *file, const char *option, const char *path, const char *name,
                         const char *prefix, const char *later_columns, struct cb_error *error);

/* A commit writes what has been printed since the last one. Both functions do nothing to a closed file. */
bool cb_result_file_commit(struct cb_result_file *file, struct cb_error *error);
bool cb_result_file_close(struct cb_result_file *file, struct cb_error *error);

/* Whether both are open on the same regular file. */
bool cb_result_files_are_same(const struct cb_result_file *a, const struct cb_result_file *b);

#endif
