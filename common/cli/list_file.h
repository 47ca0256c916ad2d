/* Files that users type, with one item a line. */
#ifndef CB_CLI_LIST_FILE_H
#define CB_CLI_LIST_FILE_H

#include "common/base/error.h"

typedef bool cb_item_reader(const char *item, void *context, struct cb_error *error);

/* Hands each item to `read`, trimmed. UTF-16, a byte-order mark, any kind of line end, blank lines and #
 * comments make no difference. A file without items is an error. Errors name the line; the caller names the
 * file. */
bool cb_list_file_read(const char *path, cb_item_reader *read, void *context, struct cb_error *error);

/* The same, but every item is first shown to `preview`. The file is opened only once, so it may be a pipe. */
bool cb_list_file_read_twice(const char *path, cb_item_reader *preview, cb_item_reader *read, void *context,
                             struct cb_error *error);

#endif
