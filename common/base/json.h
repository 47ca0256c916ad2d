/* Writes JSON on one line. A key is NULL inside an array. */
#ifndef CB_BASE_JSON_H
#define CB_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct cb_json {
    FILE *out;
    bool needs_comma;
};

/* `bracket` is '{' or '[', and '}' or ']'. */
void cb_json_open(struct cb_json *json, const char *key, char bracket);
void cb_json_close(struct cb_json *json, char bracket);

/* Any bytes become a valid string: those that are not UTF-8 turn into U+FFFD. NULL is null. */
void cb_json_text(struct cb_json *json, const char *key, const char *text);

/* A negative count, and a number that is not finite, are null. */
void cb_json_count(struct cb_json *json, const char *key, int64_t count);
void cb_json_real(struct cb_json *json, const char *key, double value);
void cb_json_reals(struct cb_json *json, const char *key, const double *values, int count);
void cb_json_bool(struct cb_json *json, const char *key, bool value);

/* A number that is already formatted. */
void cb_json_raw(struct cb_json *json, const char *key, const char *value);

#endif
