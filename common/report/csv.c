#include "common/report/csv.h"

#include "common/base/text.h"
#include "common/report/fields.h"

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

void cb_csv_heading(char heading[CB_MAX_HEADING])
{
    snprintf(heading, CB_MAX_HEADING, "run_id,nodes,mpi,labels,path");
    for (int i = 0; i < cb_field_count; i++)
        cb_text_append(heading, CB_MAX_HEADING, ",%s", cb_fields_of_row[i].name);
    cb_text_append(heading, CB_MAX_HEADING, "\n");
}

/* The fields' own texts are cb's, and plain. */
static void print_field(FILE *out, struct cb_field field, const struct cb_row *row)
{
    char cell[CB_MAX_CELL];
    cb_field_format(field, row, -1, cell);
    fprintf(out, ",%s", cell);
}

/* The inside of a JSON string. */
static void append_escaped(char *cell, size_t capacity, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ')
            cb_text_append(cell, capacity, "\\u%04x", (unsigned)text[i]);
        else
            cb_text_append(cell, capacity, "%s%c", strchr("\"\\", text[i]) ? "\\" : "", text[i]);
}

/* KEY=VALUE;... has no escape that older files could not hold as plain text. So if a label contains the
 * separator, the cell is a JSON object. */
static void join_labels(const struct cb_settings *settings, char *cell, size_t capacity)
{
    bool plain = true;
    for (int i = 0; i < settings->label_count; i++)
        plain = plain && !strchr(settings->labels[i], ';');
    for (int i = 0; i < settings->label_count; i++) {
        const char *label = settings->labels[i], *value = strchr(label, '=') + 1;
        if (plain) {
            cb_text_append(cell, capacity, "%s%s", i ? ";" : "", label);
            continue;
        }
        cb_text_append(cell, capacity, "%s\"", i ? "," : "{");
        append_escaped(cell, capacity, label, (size_t)(value - 1 - label));
        cb_text_append(cell, capacity, "\":\"");
        append_escaped(cell, capacity, value, strlen(value));
        cb_text_append(cell, capacity, "\"%s", i == settings->label_count - 1 ? "}" : "");
    }
}

void cb_csv_begin_line(FILE *out, const struct cb_launch *launch)
{
    enum { LONGEST_ESCAPE = 6 };
    char labels[LONGEST_ESCAPE * CB_MAX_LABELS * CB_MAX_LABEL];
    labels[0] = '\0';
    join_labels(launch->settings, labels, sizeof labels);
    fprintf(out, "%s,%d,", launch->run_id, launch->placement->nodes);
    cb_csv_text(out, launch->mpi);
    fputc(',', out);
    cb_csv_text(out, labels);
}

void cb_csv_row(FILE *out, const struct cb_launch *launch, const struct cb_row *row)
{
    cb_csv_begin_line(out, launch);
    fputc(',', out);
    cb_csv_text(out, launch->facts[0].value);
    for (int i = 0; i < cb_field_count; i++)
        print_field(out, cb_fields_of_row[i], row);
    fputc('\n', out);
}

void cb_csv_sample(FILE *out, const struct cb_launch *launch, const struct cb_sample *sample)
{
    const struct cb_row *row = sample->row;
    fprintf(out, "%s,%s,%s,%" PRId64 ",%" PRId64 ",", launch->run_id, row->benchmark, row->datatype,
            row->bytes, row->ranks);
    if (row->window != CB_UNSET)
        fprintf(out, "%" PRId64, row->window);
    fprintf(out, ",%s,%" PRId64 ",", row->start, sample->round);
    if (sample->root != CB_UNSET)
        fprintf(out, "%" PRId64, sample->root);
    fprintf(out, ",%" PRId64 ",", sample->rank);
    cb_csv_text(out, cb_host_of(launch->placement, (int)sample->rank));
    fprintf(out, ",%" PRId64 ",%" PRId64 "\n", sample->entry_ns, sample->exit_ns);
}
