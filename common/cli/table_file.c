/* The file is read twice. The first pass looks for a heading above the data. The second skips the title and
 * the heading, and passes on each line of data, reordered if the heading requires it. */
#include "common/cli/table_file.h"

#include "common/base/alloc.h"
#include "common/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_CELL = 200, ABSENT = -1 };

/* Walks through the cells of a line. */
struct cells {
    const char *rest; /* NULL after the last cell */
    char separator;   /* a space stands for any run of spaces and tabs */
    char text[MAX_CELL];
};

/* A spreadsheet uses one separator throughout, so a comma beside semicolons is part of a cell. */
static char separator_of(const char *line)
{
    for (const char *candidate = ";,\t"; *candidate; candidate++)
        if (strchr(line, *candidate))
            return *candidate;
    return ' ';
}

/* A separator between double quotes is part of the cell. A cell too long to be a value ends in "...". */
static bool next_cell(struct cells *cells)
{
    if (!cells->rest)
        return false;
    bool spaced = cells->separator == ' ', quoted = false;
    const char *c = cells->rest + (spaced ? strspn(cells->rest, " \t") : 0);
    char cell[MAX_CELL] = "";
    for (size_t length = 0; *c && (quoted || (*c != cells->separator && !(spaced && *c == '\t'))); c++) {
        if (*c == '"')
            quoted = !quoted;
        else if (length + sizeof "..." < sizeof cell)
            cell[length++] = *c;
        else
            memcpy(cell + length, "...", sizeof "...");
    }
    cells->rest = *c ? c + 1 : NULL;
    snprintf(cells->text, sizeof cells->text, "%s", cb_text_trim(cell));
    return true;
}

static struct cells cell_at(const char *line, char separator, int position)
{
    struct cells cells = {line, .separator = separator};
    for (int i = 0; i <= position; i++)
        if (!next_cell(&cells))
            return (struct cells){0};
    return cells;
}

/* What the words of one heading cell say. */
struct meaning {
    int column; /* the format's column that a word names, or ABSENT */
    bool has_unknown_word, has_wrong_unit;
};

static struct meaning meaning_of(const struct cb_table_format *format, const char *cell)
{
    char text[MAX_CELL], *rest;
    snprintf(text, sizeof text, "%s", cell);
    for (char *c = text; *c; c++)
        *c = (char)(isalnum((unsigned char)*c) || *c & 0x80 ? tolower((unsigned char)*c) : ' ');
    struct meaning meaning = {.column = ABSENT};
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        int column = 0;
        while (column < CB_MAX_TABLE_COLUMNS && !cb_text_lists(format->columns[column].names, word))
            column++;
        if (column < CB_MAX_TABLE_COLUMNS && (meaning.column == ABSENT || meaning.column == column))
            meaning.column = column;
        else if (cb_text_lists(format->wrong_units, word))
            meaning.has_wrong_unit = true;
        else if (!cb_text_lists(format->qualifiers, word))
            meaning.has_unknown_word = true;
    }
    return meaning;
}

struct heading {
    char separator;
    int positions[CB_MAX_TABLE_COLUMNS]; /* of the format's columns among the line's cells, or ABSENT */
    bool names_a_column;
    bool is_in_default_order; /* it has only the format's columns, in their order */
    struct cb_error error;    /* why it cannot be used */
};

/* Interprets a line as a heading. If it is none, the result names no column. */
static struct heading parse_heading(const struct cb_table_format *format, const char *line)
{
    struct heading heading = {separator_of(line), {ABSENT, ABSENT, ABSENT}, .is_in_default_order = true};
    bool mentioned[CB_MAX_TABLE_COLUMNS] = {false};
    int position = 0, previous = ABSENT;
    for (struct cells cells = {line, .separator = heading.separator}; next_cell(&cells); position++) {
        struct meaning meaning = meaning_of(format, cells.text);
        bool understood = !meaning.has_unknown_word && !meaning.has_wrong_unit;
        int column = meaning.has_unknown_word ? ABSENT : meaning.column;
        /* Between spaces, one column's title may be several words, as in "size in bytes". */
        if (heading.separator == ' ' && understood && (column == ABSENT || column == previous)) {
            position--;
            continue;
        }
        heading.names_a_column |= column != ABSENT;
        if (meaning.column != ABSENT)
            mentioned[meaning.column] = true;
        /* A vague title such as "N" will do where the format has its next column. */
        if (understood && column == ABSENT && cells.text[0] && heading.is_in_default_order && position > 0 &&
            position < CB_MAX_TABLE_COLUMNS)
            column = position;
        if (meaning.has_wrong_unit && (meaning.column != ABSENT || !meaning.has_unknown_word))
            cb_fail(&heading.error, "the heading '%s' is about another unit: %s", cells.text, format->advice);
        if (column != ABSENT && heading.positions[column] != ABSENT)
            cb_fail(&heading.error, "'%s' is a second %s column: keep one", cells.text,
                    format->columns[column].title);
        if (column != ABSENT)
            heading.positions[column] = position;
        heading.is_in_default_order &= column == position;
        previous = column;
    }
    /* Under a single column the whole line is the cell. Splitting it would read "1 500" as 1. */
    if (position == 1)
        heading.separator = '\n';
    for (int i = 0; i < CB_MAX_TABLE_COLUMNS && format->columns[i].title; i++)
        if (heading.positions[i] == ABSENT && (mentioned[i] || !format->columns[i].optional))
            cb_fail(&heading.error, "no heading clearly names the %s column: %s", format->columns[i].title,
                    format->advice);
    return heading;
}

struct reading {
    const struct cb_table_format *format;
    void *context;
    int line;           /* counts the lines that are neither blank nor comments */
    bool reached_data;  /* the search for the heading is over */
    int lines_to_skip;  /* the title and the heading */
    char *heading_text; /* on the heap; NULL if there is no heading */
    struct heading heading;
};

/* A cell of a line, by the line's own separator and not the heading's. */
static struct cells own_cell_at(const char *line, int position)
{
    char separator = separator_of(line);
    return cell_at(line, (char)(separator == '\t' ? ' ' : separator), position);
}

static bool is_data(const struct reading *reading, const char *line)
{
    struct cells first = own_cell_at(line, 0), second = own_cell_at(line, 1);
    return reading->format->is_data(first.text, second.text, reading->context);
}

/* A title may mention a column too, so the heading is the last line above the data that names one. */
static bool find_heading(const char *line, void *context, struct cb_error *error)
{
    (void)error;
    struct reading *reading = context;
    reading->line++;
    reading->reached_data = reading->reached_data || is_data(reading, line);
    if (reading->reached_data)
        return true;
    struct heading heading = parse_heading(reading->format, line);
    /* Once a usable heading has been found, a line that is neither data nor a heading ends the search. It is
     * probably data with a mistake, which the second pass must report and not skip. */
    bool has_usable = reading->heading_text && reading->heading.error.status == CB_OK;
    reading->reached_data = has_usable && heading.error.status != CB_OK;
    if (heading.names_a_column && !reading->reached_data) {
        free(reading->heading_text);
        reading->heading_text = cb_copy_of_text(line);
        reading->lines_to_skip = reading->line;
        reading->heading = heading;
    }
    return true;
}

/* Passes on a line with its cells rearranged into the format's order. Each cell gets a semicolon before it,
 * so that even in a line of one cell a comma is not taken for a separator. */
static bool read_by_heading(const struct reading *reading, const char *line, struct cb_error *error)
{
    const struct cb_table_format *format = reading->format;
    char ordered[CB_MAX_TABLE_COLUMNS * (MAX_CELL + 1)] = "";
    for (int i = 0; i < CB_MAX_TABLE_COLUMNS; i++) {
        if (reading->heading.positions[i] == ABSENT)
            continue;
        struct cells cell = cell_at(line, reading->heading.separator, reading->heading.positions[i]);
        if ((!cell.text[0] && !format->columns[i].optional) || strchr(cell.text, ';'))
            return cb_fail(error, "'%.100s' has no %s in the column that the heading gives it", line,
                           format->columns[i].title);
        cb_text_append(ordered, sizeof ordered, ";%s", cell.text);
    }
    return format->read(ordered, reading->context, error);
}

static bool read_line(const char *line, void *context, struct cb_error *error)
{
    struct reading *reading = context;
    if (reading->lines_to_skip > 0)
        return --reading->lines_to_skip > 0 || reading->heading.error.status == CB_OK ||
               cb_fail(error, "%s", reading->heading.error.text);
    /* The heading comes again where two files were joined. "sep=" tells Excel the separator. */
    bool is_heading = reading->heading_text && strcmp(line, reading->heading_text) == 0;
    bool is_empty_row = !line[strspn(line, ",; \t\"")];
    if (is_heading || is_empty_row || cb_text_after(line, "sep="))
        return true;
    if (!reading->heading_text)
        return reading->format->read(line, reading->context, error);
    /* If the first column is optional, only the heading can tell which column a single cell belongs to. */
    bool is_ambiguous = reading->format->columns[0].optional && !own_cell_at(line, 1).text[0];
    return reading->heading.is_in_default_order && !is_ambiguous
               ? reading->format->read(line, reading->context, error)
               : read_by_heading(reading, line, error);
}

bool cb_table_file_read(const char *path, const struct cb_table_format *format, void *context,
                        struct cb_error *error)
{
    struct reading reading = {format, .context = context};
    bool ok = cb_list_file_read_twice(path, find_heading, read_line, &reading, error);
    free(reading.heading_text);
    return ok;
}
