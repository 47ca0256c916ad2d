#include "common/report/report.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/report/csv.h"
#include "common/report/json_records.h"
#include "common/report/layer_conclusion.h"
#include "common/report/layers.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* --samples has a line for every iteration of every rank. Writing them in batches of this size saves system
 * calls and still bounds the memory. */
enum { SAMPLE_BUFFER_BYTES = 1 << 16 };

/* An empty path means that the option was not given. `later_columns` is NULL unless the file is CSV. */
static bool open_file(const struct cb_launch *launch, struct cb_result_file *file, const char *option,
                      const char *path, const char *extension, const char *prefix, const char *later_columns,
                      struct cb_error *error)
{
    if (!path[0])
        return true;
    struct tm utc;
    char date[32], name[120];
    strftime(date, sizeof date, "%Y%m%dT%H%M%S", gmtime_r(&launch->date, &utc));
    snprintf(name, sizeof name, "%s-%s-%s.%s", launch->program->name, date, launch->run_id, extension);
    if (cb_result_file_open(file, option, path, name, prefix, later_columns, error) &&
        (!later_columns || cb_csv_has_needed_columns(file, launch, error)))
        return true;
    cb_result_file_close(file, error);
    return false;
}

bool cb_report_commit(struct cb_report *report, struct cb_error *error)
{
    /* If one file cannot be written, the others must still get their records. */
    bool ok = cb_result_file_commit(&report->json, error);
    ok &= cb_result_file_commit(&report->csv, error);
    if (report->samples_error.status != CB_OK)
        return cb_fail(error, "%s", report->samples_error.text);
    return cb_result_file_commit(&report->samples, error) && ok;
}

static void close_files(struct cb_report *report, struct cb_error *error)
{
    cb_watchdog_set_end_record(-1, NULL);
    cb_result_file_close(&report->csv, error);
    cb_result_file_close(&report->samples, error);
    cb_result_file_close(&report->json, error);
}

static const struct cb_view *choose_view(const struct cb_launch *launch)
{
    if (launch->program->tool && launch->program->tool->view)
        return launch->program->tool->view;
    if (launch->layer_count > 1)
        return &cb_layers_view;
    if (launch->settings->output.stats)
        return &cb_stats_view;
    return cb_dialect_of(launch->program) == CB_IMB ? &cb_imb_view : &cb_osu_view;
}

bool cb_report_open(struct cb_report *report, const struct cb_launch *launch, struct cb_error *error)
{
    const struct cb_settings *settings = launch->settings;
    report->launch = launch;
    report->view = choose_view(launch);

    struct cb_csv_heading heading = cb_csv_heading(launch->program);
    bool ok = open_file(launch, &report->json, "--json", settings->output.json, "jsonl", CB_JSON_PREFIX, NULL,
                        error) &&
              open_file(launch, &report->csv, "--csv", settings->output.csv, "csv", heading.first,
                        heading.later, error) &&
              open_file(launch, &report->samples, "--samples", settings->output.samples, "samples.csv",
                        CB_SAMPLES_HEADING, CB_SAMPLES_LATER_COLUMNS, error);
    if (cb_result_files_are_same(&report->json, &report->csv) ||
        cb_result_files_are_same(&report->json, &report->samples) ||
        cb_result_files_are_same(&report->csv, &report->samples))
        ok = cb_fail(error, "--json, --csv and --samples each need a file of their own");
    if (!ok) {
        close_files(report, error);
        return false;
    }
    if (report->json.text) {
        cb_json_run(report->json.text, launch);
        cb_json_end_if_cut_short(report->json.fd, launch);
    }
    return cb_report_commit(report, error);
}

static bool replaces_osu(const struct cb_launch *launch)
{
    return !launch->program->tool && cb_dialect_of(launch->program) == CB_OSU;
}

static void warn_of_memory_limit(const struct cb_launch *launch)
{
    const struct cb_table *table = &launch->tables[0];
    if (table->skipped_bytes && replaces_osu(launch))
        fprintf(stderr,
                "# Warning! Sizes from %" PRId64 "B on are left out: raise -M, --mem-limit to measure them\n",
                table->skipped_bytes);
}

void cb_report_begin_table(struct cb_report *report, struct cb_sheet sheet)
{
    if (!report->header_printed) {
        warn_of_memory_limit(report->launch);
        report->view->header(stdout, report->launch);
    }
    report->header_printed = true;
    report->printed_points = 0;
    sheet.out = stdout;
    sheet.launch = report->launch;
    sheet.rows = cb_alloc((int64_t)sheet.point_count * sheet.rows_per_point, sizeof(struct cb_row));
    report->sheet = sheet;
    report->view->begin_table(&report->sheet);
    fflush(stdout);
}

struct cb_row *cb_report_rows(struct cb_report *report, int point)
{
    return report->sheet.rows + (ptrdiff_t)point * report->sheet.rows_per_point;
}

/* Prints the points that are next in order, up to the first that has not been measured. With `skip_missing`
 * it goes on past those, for the end of a table that was cut short. */
static void print_points(struct cb_report *report, bool skip_missing)
{
    for (; report->printed_points < report->sheet.point_count; report->printed_points++) {
        if (cb_report_rows(report, report->printed_points)->benchmark)
            report->view->point(&report->sheet, report->printed_points);
        else if (!skip_missing)
            return;
    }
}

bool cb_report_flush(struct cb_error *error)
{
    errno = 0;
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           cb_fail(error, "cannot write to standard output%s%s", errno ? ": " : "",
                   errno ? strerror(errno) : "");
}

bool cb_report_store(struct cb_report *report, const struct cb_row *rows, int count, struct cb_error *error)
{
    for (int i = 0; i < count; i++) {
        if (!rows[i].benchmark)
            continue;
        if (report->json.text)
            cb_json_row(report->json.text, report->launch, &rows[i]);
        if (report->json.text && report->view->add_records)
            report->view->add_records(report->json.text, report->launch, &rows[i]);
        if (report->csv.text)
            cb_csv_row(&report->csv, report->launch, &rows[i]);
    }
    return cb_report_commit(report, error);
}

bool cb_report_point(struct cb_report *report, int point, struct cb_error *error)
{
    const struct cb_row *rows = cb_report_rows(report, point);
    for (int i = 0; i < report->sheet.rows_per_point; i++)
        if (rows[i].benchmark)
            cb_warning_summary_add(&report->warnings, &rows[i], report->launch);
    bool stored = cb_report_store(report, rows, report->sheet.rows_per_point, error);
    print_points(report, false);
    return cb_report_flush(error) && stored;
}

void cb_report_sample(void *context, const struct cb_sample *sample)
{
    struct cb_report *report = context;
    cb_csv_sample(&report->samples, report->launch, sample);
    if (ftell(report->samples.text) > SAMPLE_BUFFER_BYTES)
        cb_result_file_commit(&report->samples, &report->samples_error);
}

void cb_report_end_table(struct cb_report *report, const struct cb_error *error)
{
    struct cb_sheet *sheet = &report->sheet;
    print_points(report, true);
    report->view->end_table(sheet);
    if (report->launch->layer_count > 1 && error->status == CB_OK)
        cb_layers_conclude(sheet, report->json.text);
    if (report->launch->settings->output.graph)
        cb_sheet_draw(sheet);
    bool invalid = false;
    for (int i = 0; i < sheet->point_count * sheet->rows_per_point; i++) {
        invalid |= sheet->rows[i].defects > 0;
        free(sheet->rows[i].rank_times);
        free(sheet->rows[i].delays_us);
    }
    free(sheet->rows);
    /* Scripts written for OSU look for this line. */
    if (invalid && replaces_osu(report->launch))
        printf("DATA VALIDATION ERROR: %s\n", error->text);
}

void cb_report_close(struct cb_report *report, struct cb_error *error)
{
    if (report->header_printed && report->view->footer)
        report->view->footer(stdout, report->launch);
    cb_report_flush(error);
    cb_result_file_close(&report->csv, error);
    cb_result_file_close(&report->samples, error);
    /* A report that was never opened has no launch. */
    const struct cb_settings *settings = report->launch ? report->launch->settings : NULL;
    if (settings)
        cb_warning_summary_check_limit(&report->warnings, settings->policy.max_uncertainty_pct, error);
    if (report->json.text) {
        cb_json_end(report->json.text, report->launch, error);
        cb_result_file_commit(&report->json, error);
    }
    close_files(report, error);
    if (error->status == CB_OK && settings && !settings->output.like)
        cb_warning_summary_print(stderr, &report->warnings, report->launch);
}
