#include "common/measure/pattern.h"
#include "common/memory/memory.h"
#include "tests/unit/check.h"

#include <string.h>

enum { COUNT = 300 };

static int64_t apply(enum cb_reduction reduction, int64_t a, int64_t b)
{
    const int64_t results[] = {
        [CB_SUM] = a + b,  [CB_PROD] = a * b, [CB_MIN] = a < b ? a : b, [CB_MAX] = a > b ? a : b,
        [CB_BAND] = a & b, [CB_BOR] = a | b,  [CB_LAND] = a && b,       [CB_LOR] = a || b};
    return results[reduction];
}

static void reductions_are_exact_in_a_char_at_any_scale(void)
{
    for (int repeat = 0; repeat < 200; repeat++) {
        struct cb_pattern pattern = {CB_CHAR, CB_SUM + repeat / 2 % CB_LOR,
                                     1 + (int)random_below(repeat % 2 ? 9 : 1100), .iteration = repeat};
        signed char input[COUNT], expected[COUNT];
        int64_t results[COUNT] = {0};
        for (int rank = 0; rank < pattern.ranks; rank++) {
            cb_pattern_write(&pattern, cb_from(rank, 0, COUNT), input);
            for (int i = 0; i < COUNT; i++)
                results[i] = rank ? apply(pattern.reduction, results[i], input[i]) : input[i];
        }
        cb_pattern_write(&pattern, (struct cb_origin){COUNT, .last = pattern.ranks - 1}, expected);
        for (int i = 0; i < COUNT; i++)
            CHECK(results[i] == expected[i] && (pattern.reduction != CB_SUM || results[i] > 0));
        CHECK(memcmp(expected, expected + 1, COUNT - 1) != 0);
    }
}

static void data_depends_on_rank_iteration_and_offset(void)
{
    struct cb_pattern pattern = {.type = CB_CHAR, .ranks = 2};
    char whole[COUNT], other[COUNT];
    cb_pattern_write(&pattern, cb_from(0, 0, COUNT), whole);
    cb_pattern_write(&pattern, cb_from(0, 13, 50), other);
    CHECK(memcmp(whole + 13, other, 50) == 0 && memcmp(whole, other, 50) != 0);
    cb_pattern_write(&pattern, cb_from(1, 0, COUNT), other);
    CHECK(memcmp(whole, other, 8) != 0);
    pattern.iteration++;
    cb_pattern_write(&pattern, cb_from(0, 0, COUNT), other);
    for (int i = 0; i < COUNT; i++)
        CHECK(whole[i] != other[i]);
}

static void touching_changes_every_line_and_no_more(void)
{
    for (int bytes = 1; bytes < COUNT; bytes++) {
        char before[COUNT] = {0}, after[COUNT] = {0};
        cb_host_memory.stamp(
            before, cb_pattern_stamp(&(struct cb_pattern){.type = CB_CHAR, .iteration = bytes}, 0), bytes);
        cb_host_memory.stamp(
            after, cb_pattern_stamp(&(struct cb_pattern){.type = CB_CHAR, .iteration = bytes + 1}, 0), bytes);
        for (int at = 0; at < bytes; at += 64)
            CHECK(before[at] != after[at]);
        CHECK(after[bytes] == 0);
    }
}

int main(void)
{
    RUN(reductions_are_exact_in_a_char_at_any_scale);
    RUN(data_depends_on_rank_iteration_and_offset);
    RUN(touching_changes_every_line_and_no_more);
    return failures > 0;
}
