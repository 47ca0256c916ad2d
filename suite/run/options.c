#include "suite/run/options.h"

#include "common/cli/readers.h"
#include "common/cli/scan.h"

static CB_READER(read_summaries)
{
    static const char *const names[] = {"mean", "median", "min", "max", "variance", "deviation", NULL};
    static const char *const short_names[] = {"", "", "", "", "var", "stddev", NULL};
    struct cb_run_settings *own = cb_run_own(settings);
    own->summary_count = 0;
    unsigned seen = 0;
    for (struct cb_fields fields = cb_fields(value, ','); cb_fields_next(&fields);) {
        int summary;
        if (!cb_scan_choice(fields.field, names, &summary) &&
            !cb_scan_choice(fields.field, short_names, &summary))
            return false;
        if (!(seen >> summary & 1))
            own->summaries[own->summary_count++] = summary;
        seen |= 1U << summary;
    }
    return true;
}

#define OWN(member) CB_OWN(struct cb_run_settings, member)

const struct cb_run_settings cb_run_defaults = {.job_file = ""};

/* clang-format off */
const struct cb_option cb_run_options[] = {
    {"jobs", .value = "FILE", .read = cb_read_path, OWN(job_file), .takes = "a file", .effect = CB_UNSTORED,
     .excludes = "sizes message-size", .help = "jobs from a file: operation, size and, if wanted, iterations"},
    {"run-time", .value = "average|local|global", CB_AS_CHOICE(cb_run_time_names), CB_AT(method.run_time),
     .effect = CB_UNSTORED,
     .help = "an iteration's time: the mean over ranks (average), the maximum over\n"
             "ranks (local), or from first entry to last exit (global)"},
    {"summary", .value = "LIST", .read = read_summaries, .excludes = "pilot", .effect = CB_UNSTORED,
     .takes = "a list of mean, median, min, max, variance and deviation",
     .help = "columns to print: mean, median, min, max, variance, deviation"},
    {"pilot", .value = "PCT", CB_AS_REAL(0.01, 100), OWN(pilot_pct), .excludes = "per-rank", .effect = CB_NOTED,
     .help = "print a job file with the iterations that this precision needs"},
    {0},
};
/* clang-format on */
