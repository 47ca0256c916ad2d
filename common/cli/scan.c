#include "common/cli/scan.h"

#include "common/base/text.h"
#include "common/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Reads the digits at the start of the text. Returns what follows them, or NULL if there are none or their
 * value exceeds `maximum`. */
static const char *scan_digits(const char *text, int64_t maximum, int64_t *value)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    for (*value = 0; isdigit((unsigned char)*text); text++) {
        int digit = *text - '0';
        if (digit > maximum || *value > (maximum - digit) / 10)
            return NULL;
        *value = *value * 10 + digit;
    }
    return text;
}

bool cb_scan_count(const char *text, int64_t minimum, int64_t maximum, int64_t *value)
{
    const char *end = scan_digits(text, maximum, value);
    return end && *end == '\0' && *value >= minimum;
}

bool cb_scan_count_in_file(const char *text, int64_t minimum, int64_t maximum, int64_t *value)
{
    const char *point = strchr(text, '.');
    bool may_be_grouped = point && strlen(point + 1) == 3 && !strpbrk(point, "eE");
    double real;
    if (may_be_grouped || !cb_scan_real(text, (double)minimum, (double)maximum, &real))
        return false;
    *value = (int64_t)real;
    return (double)*value == real;
}

bool cb_scan_bytes(const char *text, int64_t *value)
{
    if (cb_text_after(text, "2^")) {
        if (!cb_scan_count(text + 2, 0, __builtin_ctzll(CB_MAX_BYTES), value))
            return false;
        *value = INT64_C(1) << *value;
        return true;
    }
    const char *unit = scan_digits(text, CB_MAX_BYTES, value);
    if (!unit)
        return false;
    if (*unit == '\0' || strcasecmp(unit, "b") == 0)
        return true;

    static const char prefixes[] = "kmg";
    const char *prefix = strchr(prefixes, tolower((unsigned char)*unit));
    if (!prefix || (unit[1] && strcasecmp(unit + 1, "b") != 0 && strcasecmp(unit + 1, "ib") != 0))
        return false;
    int shift = 10 * (int)(prefix - prefixes + 1);
    if (*value > CB_MAX_BYTES >> shift)
        return false;
    *value <<= shift;
    return true;
}

static bool is_power_of_two(int64_t number)
{
    return number > 0 && !(number & (number - 1));
}

/* Whether the text begins with a number that has thousands separators; see cb_scan_looks_grouped(). */
static bool begins_grouped(const char *text)
{
    int64_t whole, group;
    const char *end = scan_digits(text, 999, &whole);
    for (; end && *end == ',' && whole < CB_MAX_BYTES; whole = 1000 * whole + group) {
        text = end + 1;
        end = scan_digits(text, 999, &group);
        if (end != text + 3)
            return false;
        if (*text == '0' || (!is_power_of_two(group) && is_power_of_two(1000 * whole + group)))
            return true;
    }
    return false;
}

bool cb_scan_looks_grouped(const char *list)
{
    for (const char *item = list; *item; item++)
        if ((item == list || strchr(", ", item[-1])) && begins_grouped(item))
            return true;
    return false;
}

bool cb_scan_real(const char *text, double minimum, double maximum, double *value)
{
    /* strtod alone would also take "nan", "inf", hexadecimal and leading spaces. */
    if (*text == '\0' || text[strspn(text, "0123456789.eE+-")] != '\0')
        return false;
    char *end;
    *value = strtod(text, &end);
    return *end == '\0' && *value >= minimum && *value <= maximum;
}

bool cb_scan_switch(const char *text, bool *value)
{
    static const char *const words[] = {"off",     "on",     "no",    "yes",  "0", "1",
                                        "disable", "enable", "false", "true", NULL};
    int index;
    if (!cb_scan_choice(text, words, &index))
        return false;
    *value = index % 2 == 1;
    return true;
}

bool cb_scan_choice(const char *text, const char *const *names, int *index)
{
    for (int i = 0; *text && names[i]; i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

bool cb_scan_mpi_name(const char *text, const char *const *names, int *index)
{
    return cb_scan_choice(text, names, index) ||
           (strncasecmp(text, "mpi_", 4) == 0 && cb_scan_choice(text + 4, names, index));
}

struct cb_fields cb_fields(const char *text, char separator)
{
    return (struct cb_fields){.rest = text, .separator = separator};
}

bool cb_fields_next(struct cb_fields *fields)
{
    if (!fields->rest)
        return false;
    const char *end = strchr(fields->rest, fields->separator);
    size_t length = end ? (size_t)(end - fields->rest) : strlen(fields->rest);
    if (length >= sizeof fields->field)
        length = 0;
    memcpy(fields->field, fields->rest, length);
    fields->field[length] = '\0';
    const char *trimmed = cb_text_trim(fields->field);
    memmove(fields->field, trimmed, strlen(trimmed) + 1);
    fields->rest = end ? end + 1 : NULL;
    return true;
}
