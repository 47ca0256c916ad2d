/* A file that results are appended to, whole records at a time.
 *
 * Each commit is one write() in append mode: a killed job keeps its rows, and two jobs do not tear each
 * other's. */
#ifndef CB_REPORT_RESULT_FILE_H
#define CB_REPORT_RESULT_FILE_H

#include "common/base/error.h"
#include "common/settings.h"

#include <stdio.h>

/* Starts zeroed, which is closed. */
struct cb_result_file {
    FILE *text; /* print records here; NULL while closed */
    const char *option;
    char path[CB_MAX_PATH + 128];
    int fd;
    bool locks;
    char *pending;
    size_t pending_bytes;
    char later_columns[1024]; /* of a CSV file: the rest of its heading, such as ",date,hosts" */
};

/* Opens `path`, or the file `name` in it if it is a folder or ends with a slash. A file that is not empty
 * must begin with `beginning`: appending to anything else would spoil it. If `later_columns` is not NULL, the
 * two are a CSV heading, which an empty file is given; another file keeps the later columns that it has. */
bool cb_result_file_open(struct cb_result_file *file, const char *option, const char *path, const char *name,
                         const char *beginning, const char *later_columns, struct cb_error *error);

/* Writes what has been printed since the last commit. Both do nothing to a closed file. */
bool cb_result_file_commit(struct cb_result_file *file, struct cb_error *error);
bool cb_result_file_close(struct cb_result_file *file, struct cb_error *error);

/* Whether both are open on the same regular file. */
bool cb_result_files_clash(const struct cb_result_file *a, const struct cb_result_file *b);

#endif
