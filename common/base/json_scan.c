#include "common/base/json_scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Given a string's opening quote, returns its closing quote, or the end of the line if it has none. */
static const char *end_of_string(const char *c)
{
    for (c++; *c && *c != '"'; c++)
        c += *c == '\\' && c[1];
    return c;
}

/* Returns where the value of a top-level key begins, or NULL. */
static const char *value_of(const char *line, const char *key)
{
    size_t length = strlen(key);
    int depth = 0;
    for (const char *c = line; *c; c += *c != '\0') {
        depth += (*c == '{' || *c == '[') - (*c == '}' || *c == ']');
        if (*c != '"')
            continue;
        const char *begin = c + 1;
        c = end_of_string(c);
        if (depth != 1 || !*c || (size_t)(c - begin) != length || strncmp(begin, key, length) != 0)
            continue;
        const char *colon = c + 1 + strspn(c + 1, " \t");
        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, " \t");
    }
    return NULL;
}

/* Copies the string that begins at `c`. Returns false if none does, or if it does not fit. */
static bool copy_string(const char *c, char *text, size_t capacity)
{
    const char *end = c && *c == '"' ? end_of_string(c) : "";
    size_t length = 0;
    while (*end && ++c < end && length + 1 < capacity) {
        bool escaped = *c == '\\';
        char character = *(c += escaped);
        if (escaped && character == 'u' && end - c > 4) {
            char digits[] = {c[1], c[2], c[3], c[4], '\0'};
            long code = strtol(digits, NULL, 16);
            character = (char)(code > 0 && code < 128 ? code : '?');
            c += 4;
        }
        text[length++] = character;
    }
    text[length] = '\0';
    return *end && c == end;
}

bool cb_json_find_text(const char *line, const char *key, char *text, size_t capacity)
{
    return copy_string(value_of(line, key), text, capacity);
}

bool cb_json_each_text(const char *line, const char *key, void (*visit)(const char *text, void *context),
                       void *context)
{
    const char *c = value_of(line, key);
    if (!c || *c != '[')
        return false;
    for (c++; *c && *(c += strspn(c, ", \t")) == '"'; c += *c != '\0') {
        char text[CB_MAX_JSON_ITEM];
        if (copy_string(c, text, sizeof text))
            visit(text, context);
        c = end_of_string(c);
    }
    return true;
}

double cb_json_find_number(const char *line, const char *key)
{
    const char *value = value_of(line, key);
    char *end;
    double number = value ? strtod(value, &end) : NAN;
    return value && end > value && *end ? number : NAN;
}
