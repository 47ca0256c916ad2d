/* Strict parsers of single values. Each consumes the whole text or returns false, so "4M" is never read as
 * 4. */
#ifndef CB_CLI_SCAN_H
#define CB_CLI_SCAN_H

#include <stdbool.h>
#include <stdint.h>

/* A whole number from `minimum` to `maximum`, in decimal digits without a sign. */
bool cb_scan_count(const char *text, int64_t minimum, int64_t maximum, int64_t *value);

/* As cb_scan_count, for a cell of a file. Programs such as NumPy, pandas and R write whole numbers as 8.0 or
 * 1e+05, so those are taken too. 1.000 is not, since its point may separate thousands. */
bool cb_scan_count_in_file(const char *text, int64_t minimum, int64_t maximum, int64_t *value);

/* A count with an optional K, M or G (powers of 1024; any case; KB and KiB too), or a power such as 2^20. */
bool cb_scan_bytes(const char *text, int64_t *value);

/* Whether a comma-separated list seems to hold a number with thousands separators. There are two signs of
 * one: a group with a leading zero, as in 1,024, and a group that is no power of two but completes one, as in
 * 65,536. So 128,256 is taken as a list. */
bool cb_scan_looks_grouped(const char *list);

/* A decimal number from `minimum` to `maximum`. It may have a fraction and an exponent. */
bool cb_scan_real(const char *text, double minimum, double maximum, double *value);

/* on, yes, 1, enable, true and their opposites. */
bool cb_scan_switch(const char *text, bool *value);

/* Finds the text in a list of names that ends with NULL, ignoring case. Empty names never match. */
bool cb_scan_choice(const char *text, const char *const *names, int *index);

/* The same, but the text may have the prefix MPI_. If the list has a name both with and without the prefix,
 * the exact match wins. */
bool cb_scan_mpi_name(const char *text, const char *const *names, int *index);

/* Iterates over the fields of a list:
 *
 *   for (struct cb_fields f = cb_fields(text, ','); cb_fields_next(&f);)
 *       use(f.field);
 *
 * Fields are trimmed. A field that is too long to be a valid value comes out empty, which no reader
 * accepts. */
struct cb_fields {
    const char *rest; /* the text after the current field and its separator; NULL at the last field */
    char separator;
    char field[128];
};
struct cb_fields cb_fields(const char *text, char separator);
bool cb_fields_next(struct cb_fields *fields);

#endif
