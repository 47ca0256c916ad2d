#include "common/report/csv.h"
#include "common/report/json.h"
#include "tests/unit/check.h"

#include <string.h>

static void json_text(FILE *out, const char *text)
{
    cb_json_text(&(struct cb_json){.out = out}, NULL, text);
}

static bool writes(void (*write)(FILE *, const char *), const char *text, const char *expected)
{
    char written[100] = "";
    FILE *out = fmemopen(written, sizeof written, "w");
    write(out, text);
    fclose(out);
    return strcmp(written, expected) == 0;
}

static void json_strings_are_always_valid(void)
{
    CHECK(writes(json_text, "a\"b\\c\n", "\"a\\\"b\\\\c\\u000a\""));
    CHECK(writes(json_text, "\xc3\xa9\xf0\x9f\x98\x80", "\"\xc3\xa9\xf0\x9f\x98\x80\""));
    CHECK(writes(json_text, "\xe9!", "\"\\ufffd!\""));
    CHECK(writes(json_text, "\xc0\x80", "\"\\ufffd\\ufffd\""));
    CHECK(writes(json_text, "\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\""));
}

static void csv_cells_stay_text(void)
{
    CHECK(writes(cb_csv_text, "node1", "node1"));
    CHECK(writes(cb_csv_text, "a,\"b\"", "\"a,\"\"b\"\"\""));
    CHECK(writes(cb_csv_text, "=1+1", "\"'=1+1\""));
}

int main(void)
{
    RUN(json_strings_are_always_valid);
    RUN(csv_cells_stay_text);
    return failures > 0;
}
