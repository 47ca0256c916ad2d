/* Picks fields out of a JSON object on one line. Those of objects within it are not seen. */
#ifndef CB_BASE_JSON_SCAN_H
#define CB_BASE_JSON_SCAN_H

#include <stdbool.h>
#include <stddef.h>

/* False if it is absent or no string, or does not fit. Of escapes beyond ASCII a '?' is left. */
bool cb_json_find_text(const char *line, const char *key, char *text, size_t capacity);

/* NAN if it is absent or no number. */
double cb_json_find_number(const char *line, const char *key);

#endif
