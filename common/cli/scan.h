/* Strict readers of single values. Each consumes the whole text or returns false. */
#ifndef CB_CLI_SCAN_H
#define CB_CLI_SCAN_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal digits, from least to most. */
bool cb_scan_count(const char *text, int64_t minimum, int64_t maximum, int64_t *value);

/* A count with an optional K, M or G (powers of 1024; any case; KB and KiB too), or a power such as 2^20. */
bool cb_scan_bytes(const char *text, int64_t *value);

/* Whether a list seems to hold a number with commas between its thousands: a group such as 024, or groups
 * that are no powers of two but make one, as in 65,536. */
bool cb_scan_looks_grouped(const char *list);

/* A decimal number, with or without fraction and exponent, from least to most. */
bool cb_scan_real(const char *text, double minimum, double maximum, double *value);

/* on, yes, 1, enable, true and their opposites. */
bool cb_scan_switch(const char *text, bool *value);

/* The index of text, in any case, in a list that ends with NULL. Empty names never match. */
bool cb_scan_choice(const char *text, const char *const *names, int *index);

/* The same, with or without MPI_ before it. A name that has the prefix itself comes first. */
bool cb_scan_mpi_name(const char *text, const char *const *names, int *index);

/* Walks through the fields of a list: for (f = cb_fields(text, ','); cb_fields_next(&f);) use(f.field).
 * Fields are trimmed. One too long to be a valid value comes out empty, which no reader accepts. */
struct cb_fields {
    const char *rest;
    char separator;
    char field[128];
};
struct cb_fields cb_fields(const char *text, char separator);
bool cb_fields_next(struct cb_fields *fields);

#endif
