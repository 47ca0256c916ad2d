#include "common/base/json.h"
#include "common/report/csv.h"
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

static void beside_another_label(FILE *out, const char *label)
{
    static struct cb_settings settings = {.output = {.label_count = 2, .labels = {"k=v"}}};
    static struct cb_placement placement = {.nodes = 2};
    static struct cb_launch launch = {
        .settings = &settings, .placement = &placement, .run_id = "1", .mpi = "M"};
    snprintf(settings.output.labels[1], sizeof settings.output.labels[1], "%s", label);
    cb_csv_begin_line(out, &launch);
}

static void a_label_stays_one_label(void)
{
    CHECK(writes(beside_another_label, "a=b\\=c", "1,2,M,\"k=v;a=b\\=c\""));
    CHECK(writes(beside_another_label, "a=b;x=c", "1,2,M,\"{\"\"k\"\":\"\"v\"\",\"\"a\"\":\"\"b;x=c\"\"}\""));
    CHECK(writes(beside_another_label, ";=\"\\\n",
                 "1,2,M,\"{\"\"k\"\":\"\"v\"\",\"\";\"\":\"\"\\\"\"\\\\\\u000a\"\"}\""));
}

int main(void)
{
    RUN(json_strings_are_always_valid);
    RUN(csv_cells_stay_text);
    RUN(a_label_stays_one_label);
    return failures > 0;
}
