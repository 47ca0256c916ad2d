#include "suite/run/job_file.h"

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/cli/scan.h"
#include "common/cli/selection.h"
#include "common/cli/table_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* As in ReproMPI, a line end is just another separator: a name begins a job, and its numbers follow. */
struct reading {
    const char *const *names;
    struct cb_job_list *list;
    int numbers; /* how many the last job has so far: its size, and then its iterations */
};

static bool check_last_job(const struct reading *reading, struct cb_error *error)
{
    const struct cb_job_list *list = reading->list;
    if (list->count == 0 || reading->numbers > 0)
        return true;
    return cb_fail(error, "job %d, %s, has no size: write operation, size and, if wanted, iterations",
                   list->count, reading->names[list->jobs[list->count - 1].operation]);
}

static bool read_name(struct reading *reading, const char *word, struct cb_error *error)
{
    struct cb_job_list *list = reading->list;
    int operation;
    if (!cb_operand_find(reading->names, word, &operation, error) || !check_last_job(reading, error))
        return false;
    if (list->count == CB_MAX_JOBS)
        return cb_fail(error, "there are more than %d jobs", CB_MAX_JOBS);
    list->jobs = cb_room_for_one_more(list->jobs, list->count, sizeof *list->jobs);
    list->jobs[list->count++] = (struct cb_listed_job){.operation = operation};
    reading->numbers = 0;
    return true;
}

static bool scan_size(const char *text, int64_t *bytes)
{
    return cb_scan_bytes(text, bytes) || cb_scan_count_in_file(text, 0, CB_MAX_BYTES, bytes);
}

static bool read_number(struct reading *reading, const char *word, struct cb_error *error)
{
    if (reading->list->count == 0 || reading->numbers == 2)
        return cb_fail(
            error, "'%s' stands where an operation should: write operation, size and, if wanted, iterations",
            word);
    struct cb_listed_job *job = &reading->list->jobs[reading->list->count - 1];
    if (reading->numbers++ == 0)
        return scan_size(word, &job->bytes) ||
               cb_fail(error, "'%s' is not a size: write whole bytes, such as 512, 64K or 4M", word);
    return cb_scan_count_in_file(word, 1, CB_MAX_ITERATIONS, &job->iterations) ||
           cb_fail(error, "'%s' is not a number of iterations from 1 to %" PRId64, word, CB_MAX_ITERATIONS);
}

static char *unquoted(char *word)
{
    size_t length = strlen(word);
    if (length < 2 || word[0] != '"' || word[length - 1] != '"')
        return word;
    word[length - 1] = '\0';
    return cb_text_trim(word + 1);
}

static bool read_line(const char *line, void *context, struct cb_error *error)
{
    struct reading *reading = context;
    /* A spreadsheet's line has one separator throughout, so "bcast 1,024" is not taken for two numbers. */
    const char *separators = strchr(line, ';') ? ";" : strchr(line, ',') ? "," : " \t";
    bool after_empty_field = false, first = true;
    for (size_t length; *line; line += length + (line[length] != '\0'), first = false) {
        char field[100];
        length = strcspn(line, separators);
        if (length >= sizeof field)
            return cb_fail(error, "'%.40s...' is too long for a name or a number", line);
        memcpy(field, line, length);
        field[length] = '\0';
        const char *word = unquoted(cb_text_trim(field));
        if (!*word) {
            after_empty_field = !first && separators[0] != ' ';
            continue;
        }
        if (after_empty_field)
            return cb_fail(error, "the field before '%s' is empty", word);
        if (!(isalpha((unsigned char)*word) ? read_name : read_number)(reading, word, error))
            return false;
    }
    return true;
}

static bool is_job(const char *first, const char *second, void *context)
{
    const struct reading *reading = context;
    return scan_size(second, &(int64_t){0}) &&
           cb_operand_find(reading->names, first, &(int){0}, &(struct cb_error){0});
}

static const struct cb_table_format job_format = {
    .columns = {{"operation", "operation operations op collective benchmark", .optional = false},
                {"size", "size sizes msize msgsize length byte bytes", .optional = false},
                {"iteration", "rounds iterations iters repetitions reps nrep nreps count", .optional = true}},
    .qualifiers = "mpi name message msg in b number no n of optional",
    .wrong_units = "unit units k kb kib kbytes kilobytes m mb mib mbytes megabytes g gb gib bits elements",
    .advice =
        "the columns are operation, size in bytes (or with a unit in each cell, as in 64K) and, if wanted, "
        "iterations",
    .is_data = is_job,
    .read = read_line};

bool cb_job_file_read(const char *path, const char *const *names, struct cb_job_list *list,
                      struct cb_error *error)
{
    struct reading reading = {.names = names, .list = list};
    struct cb_error why = {0};
    if (cb_table_file_read(path, &job_format, &reading, &why) && check_last_job(&reading, &why) &&
        list->count == 0)
        cb_fail(&why, "the file lists no job");
    return why.status == CB_OK || cb_fail(error, "--jobs '%.300s': %s", path, why.text);
}
