#include "common/report/csv.h"

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/cli/scan.h"
#include "common/report/fields.h"
#include "common/report/warnings.h"

#include <inttypes.h>
#include <string.h>

void cb_csv_text(FILE *out, const char *text)
{
    bool formula = *text && strchr("=+-@\t\r", *text), quoted = formula || strpbrk(text, ",;\"\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    if (quoted)
        fputc('"', out);
}

struct cb_csv_heading cb_csv_heading(const struct cb_program *program)
{
    const struct cb_tool *tool = program->tool && program->tool->csv_heading ? program->tool : NULL;
    struct cb_csv_heading heading = {"", ""};
    cb_text_append(heading.first, CB_MAX_HEADING, "%s",
                   tool ? tool->csv_heading : "run_id,nodes,mpi,labels,path");
    const char *later = tool ? tool->csv_later_columns : "date hosts warnings";
    for (char name[40]; cb_text_next_word(&later, name, sizeof name);)
        cb_text_append(heading.later, CB_MAX_HEADING, ",%s", name);
    for (int i = 0; i < cb_field_count && !tool; i++)
        cb_text_append(i < CB_FIRST_RELEASE_FIELDS ? heading.first : heading.later, CB_MAX_HEADING, ",%s",
                       cb_row_fields[i].name);
    for (int i = 0; i < CB_CONDITIONS && !tool; i++)
        cb_text_append(heading.later, CB_MAX_HEADING, ",%s", cb_condition_names[i]);
    return heading;
}

/* The column has the name of its option. */
static bool has_column(const struct cb_result_file *file, const char *name, struct cb_error *error)
{
    for (struct cb_fields names = cb_fields(file->later_columns, ','); cb_fields_next(&names);)
        if (strcmp(names.field, name) == 0)
            return true;
    return cb_fail(error,
                   "%s: '%.700s' has no %s column, so results with --%s would be mistaken for ordinary ones: "
                   "name a new file",
                   file->option, file->path, name, name);
}

bool cb_csv_has_needed_columns(const struct cb_result_file *file, const struct cb_launch *launch,
                               struct cb_error *error)
{
    return (!launch->settings->arrival.kind || has_column(file, "arrival", error)) &&
           (!launch->layer_count || has_column(file, "layer", error));
}

static void print_field(FILE *out, struct cb_field field, const struct cb_row *row)
{
    char cell[CB_MAX_CELL];
    cb_field_format(field, row, -1, cell);
    fputc(',', out);
    if (field.kind == CB_TEXT)
        cb_csv_text(out, cell);
    else
        fputs(cell, out);
}

/* Appends text as it is written inside a JSON string. */
static void append_escaped(char *cell, size_t capacity, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ')
            cb_text_append(cell, capacity, "\\u%04x", (unsigned)text[i]);
        else
            cb_text_append(cell, capacity, "%s%c", strchr("\"\\", text[i]) ? "\\" : "", text[i]);
}

/* Labels are written as KEY=VALUE;KEY=VALUE. An escape character would change the meaning of existing files,
 * which may hold any character as plain text. So if a label contains a semicolon, the cell is a JSON object
 * instead. */
static void join_labels(const struct cb_output_settings *output, char *cell, size_t capacity)
{
    bool plain = true;
    for (int i = 0; i < output->label_count; i++)
        plain = plain && !strchr(output->labels[i], ';');
    for (int i = 0; i < output->label_count; i++) {
        const char *label = output->labels[i], *value = strchr(label, '=') + 1;
        if (plain) {
            cb_text_append(cell, capacity, "%s%s", i ? ";" : "", label);
            continue;
        }
        cb_text_append(cell, capacity, "%s\"", i ? "," : "{");
        append_escaped(cell, capacity, label, (size_t)(value - 1 - label));
        cb_text_append(cell, capacity, "\":\"");
        append_escaped(cell, capacity, value, strlen(value));
        cb_text_append(cell, capacity, "\"%s", i == output->label_count - 1 ? "}" : "");
    }
}

void cb_csv_begin_line(FILE *out, const struct cb_launch *launch)
{
    enum { MAX_ESCAPE_BYTES = sizeof "\\u0000" - 1 };
    char labels[MAX_ESCAPE_BYTES * CB_MAX_LABELS * CB_MAX_LABEL];
    labels[0] = '\0';
    join_labels(&launch->settings->output, labels, sizeof labels);
    fprintf(out, "%s,%d,", launch->run_id, launch->placement->nodes);
    cb_csv_text(out, launch->mpi);
    fputc(',', out);
    cb_csv_text(out, labels);
}

static void print_hosts(FILE *out, const struct cb_placement *placement)
{
    char *text = cb_alloc(placement->nodes, CB_MAX_HOST), *end = text;
    for (int node = 0; node < placement->nodes; node++)
        end = stpcpy(stpcpy(end, node ? "," : ""), placement->hosts[node]);
    cb_csv_text(out, text);
    free(text);
}

static void print_warnings(FILE *out, const struct cb_launch *launch, const struct cb_row *row)
{
    struct cb_warnings warnings = launch->warnings;
    if (row)
        cb_warn_of_row(row, &warnings);
    char text[CB_MAX_WARNINGS * (CB_MAX_WARNING + 3)];
    text[0] = '\0';
    for (int i = 0; i < warnings.count; i++)
        cb_text_append(text, sizeof text, "%s%s", i ? " | " : "", warnings.text[i]);
    cb_csv_text(out, text);
}

/* Prints the cell of one of the later columns. If a newer release added the column, the cell stays empty. */
static void print_later_cell(FILE *out, const char *name, const struct cb_launch *launch,
                             const struct cb_row *row)
{
    for (int i = CB_FIRST_RELEASE_FIELDS; row && i < cb_field_count; i++) {
        if (strcmp(cb_row_fields[i].name, name) == 0) {
            print_field(out, cb_row_fields[i], row);
            return;
        }
    }
    fputc(',', out);
    for (int i = 0; i < CB_CONDITIONS; i++)
        if (strcmp(name, cb_condition_names[i]) == 0)
            cb_csv_text(out, launch->conditions.values[i]);
    if (strcmp(name, "date") == 0)
        fputs(launch->utc_date, out);
    else if (strcmp(name, "arrival") == 0)
        fputs(launch->settings->arrival.name, out);
    else if (strcmp(name, "layer") == 0 && launch->layer_count)
        cb_csv_text(out, launch->layers[0].word);
    else if (strcmp(name, "hosts") == 0)
        print_hosts(out, launch->placement);
    else if (strcmp(name, "warnings") == 0)
        print_warnings(out, launch, row);
}

/* For iterating over the names of the file's later columns. */
static struct cb_fields later_columns_of(const struct cb_result_file *file)
{
    return cb_fields(file->later_columns[0] ? file->later_columns + 1 : NULL, ',');
}

void cb_csv_end_line(struct cb_result_file *file, const struct cb_launch *launch, const struct cb_row *row)
{
    for (struct cb_fields names = later_columns_of(file); cb_fields_next(&names);)
        print_later_cell(file->text, names.field, launch, row);
    fputc('\n', file->text);
}

void cb_csv_row(struct cb_result_file *file, const struct cb_launch *launch, const struct cb_row *row)
{
    FILE *out = file->text;
    cb_csv_begin_line(out, launch);
    fputc(',', out);
    cb_csv_text(out, row->layer_path ? row->layer_path : launch->facts[0].value /* the path */);
    for (int i = 0; i < CB_FIRST_RELEASE_FIELDS; i++)
        print_field(out, cb_row_fields[i], row);
    cb_csv_end_line(file, launch, row);
}

void cb_csv_sample(struct cb_result_file *file, const struct cb_launch *launch,
                   const struct cb_sample *sample)
{
    FILE *out = file->text;
    const struct cb_row *row = sample->row;
    fprintf(out, "%s,%s,%s,%" PRId64 ",%" PRId64 ",", launch->run_id, row->benchmark, row->datatype,
            row->bytes, row->ranks);
    if (row->window != CB_UNSET)
        fprintf(out, "%" PRId64, row->window);
    fprintf(out, ",%s,%" PRId64 ",", row->start, sample->iteration);
    if (sample->root != CB_UNSET)
        fprintf(out, "%" PRId64, sample->root);
    fprintf(out, ",%" PRId64 ",", sample->rank);
    cb_csv_text(out, cb_host_of(launch->placement, (int)sample->rank));
    fprintf(out, ",%" PRId64 ",%" PRId64, sample->entry_ns, sample->exit_ns);

    for (struct cb_fields names = later_columns_of(file); cb_fields_next(&names);) {
        if (strcmp(names.field, "interrupted") == 0)
            fputs(sample->interrupted ? ",1" : ",0", out);
        else
            print_later_cell(out, names.field, launch, NULL);
    }
    fputc('\n', out);
}
