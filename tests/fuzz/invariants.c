/* What must hold for any settings that the parser accepts. */
#include "tests/fuzz/harness.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/measure/datatype.h"
#include "common/measure/table.h"
#include "common/plan/choose.h"
#include "common/plan/points.h"
#include "suite/run/options.h"

#include <limits.h>
#include <string.h>

#define WITHIN(value, minimum, maximum) REQUIRE((minimum) <= (value) && (value) <= (maximum))
#define UNSET_OR_WITHIN(value, minimum, maximum)                                                             \
    REQUIRE((value) == CB_UNSET || ((minimum) <= (value) && (value) <= (maximum)))
#define TERMINATED(text) REQUIRE(memchr(text, '\0', sizeof(text)))

static int length_of(const char *const *names)
{
    int count = 0;
    while (names && names[count])
        count++;
    return count;
}

/* The value is an index into this list of names. */
#define NAMED(value, names) WITHIN((int)(value), 0, length_of(names) - 1)

static void check_workload(const struct cb_program *program, const struct cb_settings *settings)
{
    WITHIN(settings->chosen.count, !program->tool, CB_MAX_CHOSEN);
    for (int i = 0; i < settings->chosen.count; i++)
        WITHIN(settings->chosen.list[i], 0,
               (program->tool ? length_of(program->tool->operands) : program->benchmark_count) - 1);
    UNSET_OR_WITHIN(settings->sizes.min_bytes, 0, CB_MAX_BYTES);
    UNSET_OR_WITHIN(settings->sizes.max_bytes, cb_max(settings->sizes.min_bytes, 0), CB_MAX_BYTES);
    WITHIN(settings->sizes.factor, 2, 1024);
    WITHIN(settings->sizes.count, 0, CB_MAX_SIZES);
    for (int i = 0; i < settings->sizes.count; i++)
        WITHIN(settings->sizes.list[i], 0, CB_MAX_BYTES);
    WITHIN(settings->data.type_count, 0, length_of(cb_type_names));
    for (int i = 0; i < settings->data.type_count; i++)
        NAMED(settings->data.types[i], cb_type_names);
    WITHIN(settings->data.reduced_type, CB_CHAR, CB_DOUBLE);
    NAMED(settings->data.reduction, cb_reduction_names);
    NAMED(settings->call.win_kind, cb_win_names);
    NAMED(settings->call.epoch, cb_epoch_names);
    NAMED(settings->mpi.thread_level, cb_thread_names);
    UNSET_OR_WITHIN(settings->call.window, 1, CB_MAX_WINDOW);
    UNSET_OR_WITHIN(settings->call.senders, 1, CB_MAX_WORKERS);
    WITHIN(settings->call.receivers, 1, CB_MAX_WORKERS);
    WITHIN(settings->call.partitions, 1, INT_MAX);
}

static void check_layout_and_topology(const struct cb_settings *settings)
{
    WITHIN(settings->layout.kind, CB_LAYOUT_PLAIN,
           settings->method.validate ? CB_LAYOUT_PLAIN : CB_LAYOUT_INDEXED);
    if (settings->layout.kind == CB_LAYOUT_STRIDED)
        WITHIN(settings->layout.block_length, 1, cb_min(settings->layout.stride, INT_MAX));
    WITHIN(settings->layout.blocks.count, settings->layout.kind == CB_LAYOUT_INDEXED, CB_MAX_LISTED);
    for (int i = 0; i < settings->layout.blocks.count; i++) {
        REQUIRE(settings->layout.blocks.pairs[i][0] >= 0);
        WITHIN(settings->layout.blocks.pairs[i][1], 0, INT_MAX - settings->layout.blocks.pairs[i][0]);
    }
    WITHIN(settings->topology.dimensions, 0, CB_MAX_DIMENSIONS);
    WITHIN(settings->topology.radius, 1, INT_MAX / 2 - 1);
    WITHIN(settings->topology.edges.count, settings->topology.dimensions == 0, CB_MAX_EDGES);
    for (int i = 0; i < settings->topology.edges.count; i++)
        REQUIRE(settings->topology.edges.pairs[i][0] >= 0 && settings->topology.edges.pairs[i][1] >= 0);
}

static void check_counts(const struct cb_counts *counts, int minimum)
{
    WITHIN(counts->rule_count, 0, CB_MAX_COUNT_RULES);
    UNSET_OR_WITHIN(counts->otherwise, minimum, CB_MAX_ITERATIONS);
    REQUIRE(counts->given == (counts->rule_count > 0 || counts->otherwise != CB_UNSET));
    for (const struct cb_count_rule *rule = counts->rules; rule < counts->rules + counts->rule_count;
         rule++) {
        WITHIN(rule->from_bytes, 0, rule->to_bytes);
        WITHIN(rule->count, minimum, CB_MAX_ITERATIONS);
        /* No count that the user gave is dropped. */
        REQUIRE(cb_count_for(counts, rule->to_bytes) == rule->count);
    }
}

static void check_method(const struct cb_settings *settings)
{
    REQUIRE(settings->timeout_s == 0 || (0.1 <= settings->timeout_s && settings->timeout_s <= 1e7));
    NAMED(settings->method.start, cb_start_names);
    REQUIRE(settings->method.start != CB_START_PERIODIC || settings->method.start_period_us > 0);
    WITHIN(settings->method.root_rank, 0, settings->method.root == CB_ROOT_FIXED ? INT_MAX : 0);
    NAMED(settings->method.touch, cb_touch_names);
    REQUIRE(settings->method.cache_bytes == CB_UNSET ||
            (settings->method.cache_bytes > 0 && settings->method.touch == CB_TOUCH_COLD));
    REQUIRE(settings->method.cache_line_bytes > 0);
    NAMED(settings->method.timer, cb_timer_names);
    NAMED(settings->ranks.pairs, cb_pairs_names);
    WITHIN(settings->ranks.map_rows * settings->ranks.map_columns, 1, INT64_MAX);
    REQUIRE(!settings->method.shuffle ||
            (0 <= settings->method.shuffle_seed && settings->method.shuffle_seed <= UINT32_MAX));
    NAMED(settings->policy.kind, cb_policy_names);
    if (settings->policy.kind >= CB_POLICY_TIME && settings->policy.kind <= CB_POLICY_VOLUME)
        WITHIN(settings->policy.value, 1e-6, 1e7);
    check_counts(&settings->policy.iterations, 1);
    check_counts(&settings->policy.warmup, 0);
    UNSET_OR_WITHIN(settings->policy.imb_iterations, 1, CB_MAX_ITERATIONS);
    WITHIN(settings->expect.count, 0, CB_MAX_EXPECTATIONS);
    for (int i = 0; i < settings->expect.count; i++) {
        const struct cb_expectation *expectation = &settings->expect.list[i];
        NAMED(expectation->kind, cb_expected_names);
        char word[CB_MAX_EXPECTATION];
        cb_expectation_word(expectation, word);
        REQUIRE(strstr(word, expectation->name));
    }
}

static void check_arrival(const struct cb_arrival_settings *arrival)
{
    const int64_t max_delay_ns = 10 * CB_SECOND;
    WITHIN((int)arrival->kind, CB_ARRIVAL_NONE, CB_ARRIVAL_FILE);
    WITHIN(arrival->max_delay_ns, 0, max_delay_ns);
    WITHIN(arrival->seed, 0, UINT32_MAX);
    bool from_file = arrival->kind == CB_ARRIVAL_FILE;
    WITHIN(arrival->rank_count, from_file, from_file ? CB_MAX_LISTED : 0);
    for (int rank = 0; rank < arrival->rank_count; rank++)
        WITHIN(arrival->delays_ns[rank], 0, max_delay_ns);

    /* The name goes into the header and into CSV cells without quoting. */
    TERMINATED(arrival->name);
    REQUIRE((arrival->kind == CB_ARRIVAL_NONE) == !arrival->name[0]);
    REQUIRE(!strpbrk(arrival->name, " ,;\""));
}

static void check_output(const struct cb_settings *settings)
{
    WITHIN(settings->output.tail_count, 0, CB_MAX_TAILS);
    for (int i = 0; i < settings->output.tail_count; i++)
        WITHIN(settings->output.tails[i], 1, 99);
    TERMINATED(settings->output.json);
    TERMINATED(settings->output.csv);
    TERMINATED(settings->output.samples);
    TERMINATED(settings->output.validation_log);
    TERMINATED(settings->chosen.unknown_words);
    REQUIRE(!settings->chosen.unknown_words[0] || strchr(settings->chosen.unknown_words, '\0')[-1] == '\n');
    WITHIN(settings->output.label_count, 0, CB_MAX_LABELS);
    for (int i = 0; i < settings->output.label_count; i++) {
        const char *label = settings->output.labels[i], *equals = strchr(label, '=');
        REQUIRE(equals && equals > label);
        for (int j = 0; j < i; j++)
            REQUIRE(strncmp(settings->output.labels[j], label, (size_t)(equals - label) + 1) != 0);
    }
}

static void check_table(const struct cb_benchmark *benchmark, const struct cb_settings *settings, int ranks)
{
    struct cb_table table = {
        .benchmark = benchmark,
        .type = settings->data.type_count ? settings->data.types[0] : CB_CHAR,
        .membership = {.paired = cb_is_paired(benchmark), .group_size = ranks, .groups = 1}};
    cb_table_apply_settings(&table, settings, 1);
    struct cb_error error = {0};
    bool accepted = cb_table_choose_points(&table, settings, &error);
    check_error(accepted, &error);
    REQUIRE(!accepted || table.point_count > 0 || table.nothing_fits);
    for (int i = 0; i < table.point_count; i++) {
        struct cb_call call = cb_table_call(&table, table.points[i], 0);
        WITHIN(table.points[i].bytes, 0, CB_MAX_BYTES);
        WITHIN(call.window, 1, CB_MAX_WINDOW);
        WITHIN(call.count, table.points[i].bytes > 0, CB_LARGE_COUNTS ? CB_MAX_BYTES : INT_MAX);
        REQUIRE(cb_table_carried_bytes(&table, table.points[i]) >= 0);
    }
    free(table.points);
}

void check_settings(const struct cb_program *program, const struct cb_settings *settings)
{
    check_workload(program, settings);
    check_layout_and_topology(settings);
    check_method(settings);
    check_arrival(&settings->arrival);
    check_output(settings);
    if (strcmp(program->name, "cb_run") == 0) {
        const struct cb_run_settings *own = cb_run_own(settings);
        TERMINATED(own->job_file);
        WITHIN(own->summary_count, 0, CB_SUMMARIES);
        for (int i = 0; i < own->summary_count; i++)
            WITHIN(own->summaries[i], 0, CB_SUMMARIES - 1);
    }
    if (program->tool)
        return;
    check_table(&program->benchmarks[settings->chosen.list[0]], settings, 2);
    check_table(&program->benchmarks[settings->chosen.list[settings->chosen.count - 1]], settings, 100000);
}
