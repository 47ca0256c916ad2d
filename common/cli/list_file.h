/* Reads the files that options name, such as the sizes of -msglen. They have one item on each line. */
#ifndef CB_CLI_LIST_FILE_H
#define CB_CLI_LIST_FILE_H

#include "common/base/error.h"

typedef bool cb_item_reader(const char *item, void *context, struct cb_error *error);

/* Passes each item to `read`, trimmed. The file may be UTF-8 or UTF-16, with any kind of line end. Blank
 * lines and # comments are skipped. A file without items is an error. Errors name the line, and the caller
 * adds the name of the file. */
bool cb_list_file_read(const char *path, cb_item_reader *read, void *context, struct cb_error *error);

/* The same, but every item is first shown to `preview`. The file is opened only once, so it may be a pipe. */
bool cb_list_file_read_twice(const char *path, cb_item_reader *preview, cb_item_reader *read, void *context,
                             struct cb_error *error);

/* For files with a syntax of their own: returns the whole text as UTF-8, without a byte-order mark, or NULL.
 * The caller frees it. */
char *cb_list_file_text(const char *path, struct cb_error *error);

#endif
