/* From the words of a command line to the sizes of a table. */
#include "common/base/text.h"
#include "common/cli/cli.h"
#include "common/measure/datatype.h"
#include "common/measure/table.h"
#include "common/plan/points.h"
#include "tests/unit/check.h"

#include <string.h>

extern const struct cb_program cb_program_latency, cb_program_bcast, cb_program_allgather,
    cb_program_pingpong;

enum { REPEATS = 1000, MAX_SIZES = 64 };

struct sizes {
    int count; /* 0 for a refusal */
    int64_t bytes[MAX_SIZES];
};

static struct sizes sizes_from(const struct cb_program *program, enum cb_type type, int ranks, char **words)
{
    static struct cb_settings settings;
    struct cb_error error = {0};
    struct cb_table table = {
        .benchmark = program->benchmarks, .type = type, .membership = {.group_size = ranks}};
    struct sizes sizes = {0};
    if (CHECK(cb_cli_parse(program, words, (char *[]){NULL}, &settings, &error)) &&
        cb_table_choose_points(&table, &settings, &error))
        for (; sizes.count < cb_min(table.point_count, MAX_SIZES); sizes.count++)
            sizes.bytes[sizes.count] = table.points[sizes.count].bytes;
    free(table.points);
    return sizes;
}

#define SIZES(program, type, ranks, ...)                                                                     \
    sizes_from(&cb_program_##program, type, ranks, (char *[]){"cb", __VA_ARGS__, NULL})

static bool same(struct sizes a, struct sizes b)
{
    return a.count == b.count && memcmp(a.bytes, b.bytes, (size_t)a.count * sizeof *a.bytes) == 0;
}

static void add(struct sizes *sizes, int64_t bytes)
{
    sizes->bytes[sizes->count++] = bytes;
}

/* Small sizes come up as often as large ones. */
static int64_t random_size(void)
{
    return random_below(INT64_C(2) << random_below(26));
}

static enum cb_type random_type(void)
{
    return (enum cb_type)random_below(CB_DOUBLE + 1);
}

static struct sizes random_list(char *text, size_t capacity)
{
    struct sizes list = {0};
    text[0] = '\0';
    for (int64_t left = random_below(12); left >= 0; left--) {
        bool repeats = list.count > 0 && random_below(4) == 0;
        add(&list, repeats ? list.bytes[random_below(list.count)] : random_size());
        cb_text_append(text, capacity, "%" PRId64 "%s", list.bytes[list.count - 1], left ? "," : "");
    }
    return list;
}

static void an_osu_range_has_each_size_that_holds_an_element(void)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        int64_t min_bytes = 1 + random_size(), max_bytes = min_bytes + random_size(),
                factor = 2 + random_below(9);
        enum cb_type type = random_type();
        struct sizes expected = {0};
        for (int64_t bytes = min_bytes; bytes <= max_bytes; bytes *= factor)
            if (bytes >= cb_type_bytes(type))
                add(&expected, bytes);
        char range[80];
        snprintf(range, sizeof range, "%" PRId64 ":%" PRId64 ":%" PRId64, min_bytes, max_bytes, factor);
        CHECK(same(SIZES(latency, type, 2, "-m", range), expected));
    }
}

static void an_imb_range_ascends_in_whole_elements(void)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        int64_t high = random_below(27), low = random_below(high + 1);
        enum cb_type type = random_type();
        bool zero = random_below(2);
        struct sizes expected = {.count = zero};
        for (int64_t bytes = cb_max(INT64_C(1) << low, cb_type_bytes(type)); bytes <= INT64_C(1) << high;
             bytes *= 2)
            add(&expected, bytes);
        if (expected.count == 0)
            add(&expected, cb_type_bytes(type));
        char range[40];
        snprintf(range, sizeof range, "%" PRId64 ":%" PRId64, low, high);
        CHECK(same(SIZES(pingpong, type, 2, "-msglog", range, "-zero_size", zero ? "on" : "off"), expected));
    }
}

static void an_osu_list_is_sorted_and_loses_only_repeats(void)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        char text[200];
        struct sizes list = random_list(text, sizeof text), expected = {0};
        enum cb_type type = random_type();
        bool refused = false;
        cb_sort(list.bytes, list.count);
        for (int i = 0; i < list.count; i++) {
            refused |= 0 < list.bytes[i] && list.bytes[i] < cb_type_bytes(type);
            if (i == 0 || list.bytes[i] > list.bytes[i - 1])
                add(&expected, list.bytes[i]);
        }
        CHECK(same(SIZES(latency, type, 2, "--sizes", text), refused ? (struct sizes){0} : expected));
    }
}

static void an_imb_list_keeps_its_order_and_rounds_up(void)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        char text[200];
        struct sizes list = random_list(text, sizeof text);
        enum cb_type type = random_type();
        for (int i = 0; i < list.count; i++)
            while (list.bytes[i] % cb_type_bytes(type) != 0)
                list.bytes[i]++;
        CHECK(same(SIZES(pingpong, type, 2, "-msgsize", text), list));
    }
}

static void the_memory_limit_cuts_a_range_but_refuses_a_list(void)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        int ranks = 2 + (int)random_below(1000);
        int64_t limit = CB_MIB + random_size();
        char text[40];
        snprintf(text, sizeof text, "%" PRId64, limit);
        struct sizes alone = {0}, gathered = {0};
        for (int64_t bytes = 1; bytes <= limit; bytes *= 2) {
            add(&alone, bytes);
            if (bytes * ranks <= limit)
                add(&gathered, bytes);
        }
        CHECK(same(SIZES(bcast, CB_CHAR, ranks, "-m1:1G", "-M", text), alone));
        CHECK(same(SIZES(allgather, CB_CHAR, ranks, "-m1:1G", "-M", text), gathered));
        CHECK(SIZES(bcast, CB_CHAR, ranks, "--sizes", text, "-M", text).count == 1);
        CHECK(SIZES(bcast, CB_CHAR, ranks, "--sizes=1,1G", "-M", text).count == 0);
    }
}

static void shuffling_measures_every_size_once(void)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        int order[MAX_SIZES], seen[MAX_SIZES] = {0}, count = 1 + (int)random_below(MAX_SIZES);
        cb_shuffle(order, count, (uint64_t)random_below(UINT32_MAX));
        for (int i = 0; i < count; i++)
            CHECK(0 <= order[i] && order[i] < count && seen[order[i]]++ == 0);
    }
}

int main(void)
{
    RUN(an_osu_range_has_each_size_that_holds_an_element);
    RUN(an_imb_range_ascends_in_whole_elements);
    RUN(an_osu_list_is_sorted_and_loses_only_repeats);
    RUN(an_imb_list_keeps_its_order_and_rounds_up);
    RUN(the_memory_limit_cuts_a_range_but_refuses_a_list);
    RUN(shuffling_measures_every_size_once);
    return failures > 0;
}
