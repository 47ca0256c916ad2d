/* Writes JSON on one line. Each function writes one member of an object, or with a NULL key one element of an
 * array. */
#ifndef CB_BASE_JSON_H
#define CB_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct cb_json {
    FILE *out;
    bool needs_comma;
};

/* `bracket` is '{' or '[' to open, and '}' or ']' to close. */
void cb_json_open(struct cb_json *json, const char *key, char bracket);
void cb_json_close(struct cb_json *json, char bracket);

/* Writes a valid string from any bytes: those that are not UTF-8 become U+FFFD. NULL is written as null. */
void cb_json_text(struct cb_json *json, const char *key, const char *text);

/* The same, but an empty text is written as null too. */
void cb_json_text_or_null(struct cb_json *json, const char *key, const char *text);

/* A negative count, or a real that is not finite, is written as null. */
void cb_json_count(struct cb_json *json, const char *key, int64_t count);
void cb_json_real(struct cb_json *json, const char *key, double value);
void cb_json_reals(struct cb_json *json, const char *key, const double *values, int count);
void cb_json_bool(struct cb_json *json, const char *key, bool value);

/* Writes a value that is already formatted as JSON. */
void cb_json_raw(struct cb_json *json, const char *key, const char *value);

#endif
