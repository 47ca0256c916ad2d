#include "tests/fuzz/harness.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/measure/datatype.h"
#include "common/measure/table.h"

#include <limits.h>
#include <string.h>

#define WITHIN(value, least, most) REQUIRE((least) <= (value) && (value) <= (most))
#define UNSET_OR_WITHIN(value, least, most)                                                                  \
    REQUIRE((value) == CB_UNSET || ((least) <= (value) && (value) <= (most)))
#define ENDED(text) REQUIRE(memchr(text, '\0', sizeof(text)))

static int length_of(const char *const *names)
{
    int count = 0;
    while (names && names[count])
        count++;
    return count;
}

#define NAMED(value, names) WITHIN((int)(value), 0, length_of(names) - 1)

static void check_what(const struct cb_program *program, const struct cb_settings *settings)
{
    WITHIN(settings->chosen_count, !program->tool, CB_MAX_CHOSEN);
    for (int i = 0; i < settings->chosen_count; i++)
        WITHIN(settings->chosen[i], 0,
               (program->tool ? length_of(program->tool->operands) : program->benchmark_count) - 1);
    UNSET_OR_WITHIN(settings->min_bytes, 0, CB_MAX_BYTES);
    UNSET_OR_WITHIN(settings->max_bytes, cb_max(settings->min_bytes, 0), CB_MAX_BYTES);
    WITHIN(settings->size_factor, 2, 1024);
    WITHIN(settings->size_count, 0, CB_MAX_SIZES);
    for (int i = 0; i < settings->size_count; i++)
        WITHIN(settings->sizes[i], 0, CB_MAX_BYTES);
    WITHIN(settings->type_count, 0, length_of(cb_type_names));
    for (int i = 0; i < settings->type_count; i++)
        NAMED(settings->types[i], cb_type_names);
    WITHIN(settings->reduced_type, CB_CHAR, CB_DOUBLE);
    NAMED(settings->reduction, cb_reduction_names);
    NAMED(settings->window_kind, cb_window_names);
    NAMED(settings->epoch, cb_epoch_names);
    NAMED(settings->thread_level, cb_thread_names);
    UNSET_OR_WITHIN(settings->window, 1, CB_MAX_WINDOW);
    UNSET_OR_WITHIN(settings->senders, 1, CB_MAX_WORKERS);
    WITHIN(settings->receivers, 1, CB_MAX_WORKERS);
    WITHIN(settings->partitions, 1, INT_MAX);
}

static void check_shapes(const struct cb_settings *settings)
{
    WITHIN(settings->layout, CB_LAYOUT_PLAIN, settings->validate ? CB_LAYOUT_PLAIN : CB_LAYOUT_INDEXED);
    if (settings->layout == CB_LAYOUT_STRIDED)
        WITHIN(settings->block, 1, cb_min(settings->stride, INT_MAX));
    WITHIN(settings->listed_count, settings->layout == CB_LAYOUT_INDEXED, CB_MAX_LISTED);
    for (int i = 0; i < settings->listed_count; i++) {
        REQUIRE(settings->listed[i][0] >= 0);
        WITHIN(settings->listed[i][1], 0, INT_MAX - settings->listed[i][0]);
    }
    WITHIN(settings->dimensions, 0, CB_MAX_DIMENSIONS);
    WITHIN(settings->radius, 1, INT_MAX / 2 - 1);
    WITHIN(settings->edge_count, settings->dimensions == 0, CB_MAX_EDGES);
    for (int i = 0; i < settings->edge_count; i++)
        REQUIRE(settings->edges[i][0] >= 0 && settings->edges[i][1] >= 0);
}

static void check_counts(const struct cb_counts *counts, int least)
{
    WITHIN(counts->rule_count, 0, CB_MAX_COUNT_RULES);
    UNSET_OR_WITHIN(counts->otherwise, least, CB_MAX_ROUNDS);
    REQUIRE(counts->given == (counts->rule_count > 0 || counts->otherwise != CB_UNSET));
    for (const struct cb_count_rule *rule = counts->rules; rule < counts->rules + counts->rule_count;
         rule++) {
        WITHIN(rule->from_bytes, 0, rule->to_bytes);
        WITHIN(rule->count, least, CB_MAX_ROUNDS);
        /* No count that the user gave is dropped. */
        REQUIRE(cb_count_for(counts, rule->to_bytes) == rule->count);
    }
}

static void check_how(const struct cb_settings *settings)
{
    REQUIRE(settings->timeout_s == 0 || (0.1 <= settings->timeout_s && settings->timeout_s <= 1e7));
    NAMED(settings->start, cb_start_names);
    REQUIRE(settings->start != CB_START_WINDOW || settings->start_window_us > 0);
    WITHIN(settings->root_rank, 0, settings->root == CB_ROOT_FIXED ? INT_MAX : 0);
    NAMED(settings->touch, cb_touch_names);
    REQUIRE(settings->cache_bytes == CB_UNSET ||
            (settings->cache_bytes > 0 && settings->touch == CB_TOUCH_COLD));
    REQUIRE(settings->cache_line_bytes > 0);
    NAMED(settings->timer, cb_timer_names);
    NAMED(settings->pairs, cb_pairs_names);
    WITHIN(settings->map_rows * settings->map_columns, 1, INT64_MAX);
    REQUIRE(!settings->shuffle || (0 <= settings->shuffle_seed && settings->shuffle_seed <= UINT32_MAX));
    NAMED(settings->policy, cb_policy_names);
    if (settings->policy >= CB_POLICY_TIME && settings->policy <= CB_POLICY_VOLUME)
        WITHIN(settings->policy_value, 1e-6, 1e7);
    check_counts(&settings->rounds, 1);
    check_counts(&settings->warmup, 0);
    UNSET_OR_WITHIN(settings->imb_rounds, 1, CB_MAX_ROUNDS);
    WITHIN(settings->expectation_count, 0, CB_MAX_EXPECTATIONS);
    for (int i = 0; i < settings->expectation_count; i++) {
        const struct cb_expectation *expectation = &settings->expectations[i];
        NAMED(expectation->kind, cb_expected_names);
        char word[CB_MAX_EXPECTATION];
        cb_expectation_word(expectation, word);
        REQUIRE(strstr(word, expectation->name));
    }
}

static void check_reporting(const struct cb_settings *settings)
{
    WITHIN(settings->tail_count, 0, CB_MAX_TAILS);
    for (int i = 0; i < settings->tail_count; i++)
        WITHIN(settings->tails[i], 1, 99);
    WITHIN(settings->summary_count, 0, CB_SUMMARIES);
    for (int i = 0; i < settings->summary_count; i++)
        NAMED(settings->summaries[i], cb_summary_names);
    ENDED(settings->json);
    ENDED(settings->csv);
    ENDED(settings->samples);
    ENDED(settings->job_file);
    ENDED(settings->validation_log);
    ENDED(settings->unknown_words);
    REQUIRE(!settings->unknown_words[0] || strchr(settings->unknown_words, '\0')[-1] == '\n');
    WITHIN(settings->label_count, 0, CB_MAX_LABELS);
    for (int i = 0; i < settings->label_count; i++) {
        const char *label = settings->labels[i], *equals = strchr(label, '=');
        REQUIRE(equals && equals > label);
        for (int j = 0; j < i; j++)
            REQUIRE(strncmp(settings->labels[j], label, (size_t)(equals - label) + 1) != 0);
    }
}

static void check_table(const struct cb_benchmark *benchmark, const struct cb_settings *settings, int ranks)
{
    struct cb_table table = {
        .benchmark = benchmark,
        .type = settings->type_count ? settings->types[0] : CB_CHAR,
        .layout = cb_has(benchmark, CB_REDUCES | CB_SIZELESS) ? CB_LAYOUT_PLAIN : settings->layout,
        .lanes = 1,
        .lineup = {.paired = cb_has(benchmark, CB_PAIRED), .group_size = ranks, .groups = 1}};
    table.method = cb_method_choose(benchmark, &table.lineup, settings);
    struct cb_error error = {0};
    bool accepted = cb_table_choose_points(&table, settings, &error);
    check_verdict(accepted, &error);
    REQUIRE(!accepted || table.point_count > 0 || table.gutted);
    for (int i = 0; i < table.point_count; i++) {
        struct cb_call call = cb_table_call(&table, settings, table.points[i], 0);
        WITHIN(table.points[i].bytes, 0, CB_MAX_BYTES);
        WITHIN(call.window, 1, CB_MAX_WINDOW);
        WITHIN(call.count, table.points[i].bytes > 0, CB_LARGE_COUNTS ? CB_MAX_BYTES : INT_MAX);
        REQUIRE(cb_table_carried_bytes(&table, settings, table.points[i]) >= 0);
    }
    free(table.points);
}

void check_settings(const struct cb_program *program, const struct cb_settings *settings)
{
    check_what(program, settings);
    check_shapes(settings);
    check_how(settings);
    check_reporting(settings);
    if (program->tool)
        return;
    check_table(&program->benchmarks[settings->chosen[0]], settings, 2);
    check_table(&program->benchmarks[settings->chosen[settings->chosen_count - 1]], settings, 100000);
}
