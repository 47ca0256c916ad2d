#include "common/base/text.h"
#include "common/cli/scan.h"
#include "tests/unit/check.h"

#include <inttypes.h>
#include <string.h>

static void sizes_take_units(void)
{
    static const char *const units[] = {"", "k", "M", "GiB"};
    for (int i = 0; i < 2000; i++) {
        int64_t number = random_below(1000000), unit = random_below(CB_LENGTH(units)), bytes = -1;
        char text[40];
        snprintf(text, sizeof text, "%" PRId64 "%s", number, units[unit]);
        CHECK(cb_scan_bytes(text, &bytes) && bytes == number << (10 * unit));
    }
}

static void bad_sizes_are_refused(void)
{
    static const char *const bad[] = {"",    "k",    "-1",    "+1",       "1.5M",
                                      "1e3", "0x10", "4 M",   "4MM",      "4Ki",
                                      "4T",  "8-64", "1,024", "9999999G", "99999999999999999999"};
    int64_t bytes;
    for (int i = 0; i < CB_LENGTH(bad); i++)
        CHECK(!cb_scan_bytes(bad[i], &bytes));
}

static void numbers_keep_to_their_range(void)
{
    int64_t count;
    double real;
    CHECK(cb_scan_count("1", 0, 1, &count) && count == 1);
    CHECK(!cb_scan_count("2", 0, 1, &count));
    CHECK(!cb_scan_count("0", 1, 9, &count));
    CHECK(!cb_scan_count("9223372036854775808", 0, INT64_MAX, &count));
    CHECK(cb_scan_real("2.5e-1", 0, 1, &real) && real == 0.25);
    CHECK(!cb_scan_real("nan", 0, 1, &real) && !cb_scan_real("0,5", 0, 1, &real) &&
          !cb_scan_real("1e999", 0, 9, &real));
}

static void fields_include_empty_ones(void)
{
    char joined[40] = "";
    for (struct cb_fields fields = cb_fields("a, b,,c,", ','); cb_fields_next(&fields);)
        cb_text_append(joined, sizeof joined, "[%s]", fields.field);
    CHECK(strcmp(joined, "[a][b][][c][]") == 0);
}

static void typing_errors_are_recognised(void)
{
    CHECK(cb_text_resembles("PingPnog", "PingPong") && cb_text_resembles("expct", "expect"));
    CHECK(!cb_text_resembles("show_tail", "start") && !cb_text_resembles("Bcast", "PingPong"));
}

int main(void)
{
    RUN(sizes_take_units);
    RUN(bad_sizes_are_refused);
    RUN(numbers_keep_to_their_range);
    RUN(fields_include_empty_ones);
    RUN(typing_errors_are_recognised);
    return failures > 0;
}
