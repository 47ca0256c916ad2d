#include "common/base/json.h"

#include <inttypes.h>
#include <math.h>

/* The length of the well-formed UTF-8 sequence at text, or 0. */
static int sequence_length(const unsigned char *text)
{
    /* By length: a smaller code point has a shorter encoding, and must use it. */
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    int length = text[0] >= 0xf8 ? 0 : text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : text[0] >= 0xc0 ? 2 : 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= smallest[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

static void print_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        int length = sequence_length(c);
        if (length == 0)
            fputs("\\ufffd", out);
        else if (*c == '"' || *c == '\\')
            fprintf(out, "\\%c", *c);
        else if (*c < 0x20 || *c == 0x7f)
            fprintf(out, "\\u%04x", *c);
        else
            fwrite(c, 1, (size_t)length, out);
        c += length ? length : 1;
    }
    fputc('"', out);
}

static void begin_value(struct cb_json *json, const char *key)
{
    if (json->needs_comma)
        fputc(',', json->out);
    if (key) {
        print_string(json->out, key);
        fputc(':', json->out);
    }
    json->needs_comma = true;
}

void cb_json_open(struct cb_json *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->out);
    json->needs_comma = false;
}

void cb_json_close(struct cb_json *json, char bracket)
{
    fputc(bracket, json->out);
    json->needs_comma = true;
}

void cb_json_raw(struct cb_json *json, const char *key, const char *value)
{
    begin_value(json, key);
    fputs(value, json->out);
}

void cb_json_text(struct cb_json *json, const char *key, const char *text)
{
    cb_json_raw(json, key, text ? "" : "null");
    if (text)
        print_string(json->out, text);
}

void cb_json_text_or_null(struct cb_json *json, const char *key, const char *text)
{
    cb_json_text(json, key, text && *text ? text : NULL);
}

void cb_json_count(struct cb_json *json, const char *key, int64_t count)
{
    cb_json_raw(json, key, count >= 0 ? "" : "null");
    if (count >= 0)
        fprintf(json->out, "%" PRId64, count);
}

void cb_json_real(struct cb_json *json, const char *key, double value)
{
    cb_json_raw(json, key, isfinite(value) ? "" : "null");
    if (isfinite(value))
        fprintf(json->out, "%.9g", value);
}

void cb_json_reals(struct cb_json *json, const char *key, const double *values, int count)
{
    cb_json_open(json, key, '[');
    for (int i = 0; i < count; i++)
        cb_json_real(json, NULL, values[i]);
    cb_json_close(json, ']');
}

void cb_json_bool(struct cb_json *json, const char *key, bool value)
{
    cb_json_raw(json, key, value ? "true" : "false");
}
