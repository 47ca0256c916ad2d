#include "suite/guidelines/records.h"

#include "common/measure/datatype.h"
#include "common/report/csv.h"
#include "common/report/json_records.h"
#include "suite/guidelines/options.h"

#include <inttypes.h>

static struct cb_json begin_json(struct cb_report *report, const char *type, const struct cb_table *table,
                                 int64_t bytes)
{
    struct cb_json json = cb_json_record(report->json.text, type, report->launch);
    cb_json_count(&json, "ranks", table->membership.group_size);
    cb_json_text(&json, "operation", table->benchmark->name);
    cb_json_text(&json, "datatype", cb_type_label(table->type));
    cb_json_text_or_null(&json, "reduction", cb_reduction_names[table->reduction]);
    cb_json_count(&json, "bytes", bytes);
    const struct cb_arrival_settings *arrival = &report->launch->settings->arrival;
    cb_json_text(&json, "arrival", arrival->kind ? arrival->name : NULL);
    return json;
}

static void begin_csv(struct cb_report *report, const char *type, const struct cb_table *table, int64_t bytes)
{
    cb_csv_begin_line(report->csv.text, report->launch);
    fprintf(report->csv.text, ",%s,%d,%s,%s,%s,%" PRId64, type, table->membership.group_size,
            table->benchmark->name, cb_type_label(table->type), cb_reduction_names[table->reduction], bytes);
}

static void store_skipped(struct cb_report *report, const struct cb_table *table, int64_t bytes,
                          const char *rival, const char *reason)
{
    if (report->json.text) {
        struct cb_json json = begin_json(report, "skipped", table, bytes);
        cb_json_text(&json, "rival", rival);
        cb_json_text(&json, "reason", reason);
        cb_json_finish(&json);
    }
    if (report->csv.text) {
        begin_csv(report, "skipped", table, bytes);
        fprintf(report->csv.text, ",,%s,,,,,,,,,", rival ? rival : "");
        cb_csv_text(report->csv.text, reason);
        cb_csv_end_line(&report->csv, report->launch, NULL);
    }
}

static void store_times(struct cb_report *report, const struct cb_variant_set *set,
                        const struct cb_variant *variant, int blocks)
{
    const struct cb_component *component = &set->table->component;
    struct cb_json json = begin_json(report, "blocks", set->table, cb_variant_bytes(set, variant));
    cb_json_text(&json, "by", variant->implementation.name);
    cb_json_text_or_null(&json, "component", variant->role == CB_LIBRARY ? component->name : NULL);
    cb_json_text(&json, "start", cb_start_names[set->start]);
    cb_json_count(&json, "iterations", variant->iterations);
    bool after_last_entry = set->table->method.basis == CB_TIME_AFTER_LAST_ENTRY;
    cb_json_reals(&json, after_last_entry ? "after_last_entry_us" : "completion_us", variant->block_us,
                  blocks);
    if (variant->delays_us)
        cb_json_reals(&json, "arrival_delays_us", variant->delays_us, set->table->membership.group_size);
    cb_json_finish(&json);
}

bool cb_guidelines_store_variants(struct cb_report *report, const struct cb_variant_set *set, int blocks,
                                  struct cb_error *error)
{
    const struct cb_table *table = set->table;
    for (int i = 0; i < set->variant_count; i++) {
        const struct cb_variant *variant = &set->variants[i];
        if (variant->skipped)
            store_skipped(report, table, cb_variant_bytes(set, variant), variant->implementation.name,
                          variant->skipped);
        else if (report->json.text)
            store_times(report, set, variant, blocks);
    }
    if (table->skipped_bytes)
        store_skipped(report, table, table->skipped_bytes, NULL, set->limit_reason);
    return cb_report_commit(report, error);
}

static void store_comparison(struct cb_report *report, const struct cb_comparison *comparison)
{
    const struct cb_variant_set *set = comparison->set;
    int64_t bytes = cb_variant_bytes(set, comparison->library),
            rival_bytes = cb_variant_bytes(set, comparison->rival);
    if (report->json.text) {
        struct cb_json json = begin_json(report, "comparison", set->table, bytes);
        cb_json_text(&json, "guideline", cb_guideline_name(comparison));
        cb_json_text(&json, "rival", comparison->rival->implementation.name);
        cb_json_count(&json, "rival_bytes", rival_bytes);
        cb_json_real(&json, "library_us", comparison->library->median_us);
        cb_json_real(&json, "rival_us", comparison->rival->median_us);
        cb_json_real(&json, "gain", comparison->gain);
        cb_json_real(&json, "p", comparison->p);
        cb_json_real(&json, "adjusted_p", comparison->adjusted_p);
        cb_json_bool(&json, "violation", comparison->violation);
        cb_json_bool(&json, "fastest", comparison->fastest);
        cb_json_finish(&json);
    }
    if (report->csv.text) {
        begin_csv(report, "comparison", set->table, bytes);
        fprintf(report->csv.text, ",%s,%s,%" PRId64 ",%.9g,%.9g,%.9g,%.9g,%.9g,%s,%s,",
                cb_guideline_name(comparison), comparison->rival->implementation.name, rival_bytes,
                comparison->library->median_us, comparison->rival->median_us, comparison->gain, comparison->p,
                comparison->adjusted_p, comparison->violation ? "true" : "false",
                comparison->fastest ? "true" : "false");
        cb_csv_end_line(&report->csv, report->launch, NULL);
    }
}

bool cb_guidelines_store_verdicts(struct cb_report *report, const struct cb_verdicts *verdicts,
                                  struct cb_error *error)
{
    const struct cb_guidelines_settings *own = cb_guidelines_own(report->launch->settings);
    for (int i = 0; i < verdicts->count; i++)
        store_comparison(report, &verdicts->comparisons[i]);
    if (report->json.text) {
        struct cb_json json = cb_json_record(report->json.text, "guidelines", report->launch);
        cb_json_text(&json, "test", cb_test_names[own->test]);
        cb_json_real(&json, "alpha", own->alpha);
        cb_json_real(&json, "relevance_pct", own->relevance_pct);
        cb_json_count(&json, "blocks", verdicts->blocks);
        cb_json_count(&json, "comparisons", verdicts->count);
        cb_json_count(&json, "violations", verdicts->violations);
        cb_json_finish(&json);
    }
    return cb_report_commit(report, error);
}
