/* Finds fields of a JSON object that is on one line. Fields of nested objects are not searched. */
#ifndef CB_BASE_JSON_SCAN_H
#define CB_BASE_JSON_SCAN_H

#include <stdbool.h>
#include <stddef.h>

/* Copies a string field. Returns false if the field is absent, is not a string or does not fit. An escaped
 * character beyond ASCII becomes '?'. */
bool cb_json_find_text(const char *line, const char *key, char *text, size_t capacity);

/* Visits the strings of a field that is an array, except those of CB_MAX_JSON_ITEM bytes or more. Returns
 * false if the field is absent or is not an array. */
enum { CB_MAX_JSON_ITEM = 256 };
bool cb_json_each_text(const char *line, const char *key, void (*visit)(const char *text, void *context),
                       void *context);

/* Returns NAN if the field is absent or is not a number. */
double cb_json_find_number(const char *line, const char *key);

#endif
