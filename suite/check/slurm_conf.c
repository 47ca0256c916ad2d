#include "suite/check/slurm_conf.h"

#include "common/base/alloc.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\v\f"

/* Far deeper than any site nests its files. The limit stops a file that includes itself. */
enum { MAX_INCLUDE_DEPTH = 16 };

struct reading {
    const char *top_path;
    cb_item_reader *read;
    void *context;
    struct cb_error *error;
};

/* Removes the next line from *text and returns it, joined with its continuations. Adds the number of lines in
 * the file that it took up to *lines_read. A backslash at the end of a line, or before its comment, continues
 * the line. Any other backslash makes the next character an ordinary one. */
static char *take_line(char **text, int *lines_read)
{
    char *line = *text, *in = line, *out = line;
    for (bool continued = true; continued && *in; ++*lines_read) {
        continued = false;
        while (!continued && !strchr("#\r\n", *in)) {
            continued = *in == '\\' && in[1] != '#' && strchr("#\r\n", in[1 + strspn(in + 1, BLANKS)]);
            in += *in == '\\';
            if (!continued)
                *out++ = *in++;
        }
        in += strcspn(in, "\r\n");
        in += cb_text_after(in, "\r\n") ? 2 : *in != '\0';
    }
    *text = in;
    *out = '\0';
    return cb_text_trim(line);
}

/* Returns the file that an Include line names, or NULL for any other line. */
static const char *included_name(const char *line)
{
    size_t length = strlen("include");
    if (strncasecmp(line, "include", length) != 0 || !isspace((unsigned char)line[length]))
        return NULL;
    return line + length + strspn(line + length, BLANKS);
}

static bool read_lines(const struct reading *reading, char *text, const char *path, int depth);

/* Slurm looks for a relative name in the folder of slurm.conf, which is also that of topology.conf, even if
 * the Include line is in a file of another folder. */
static bool include(const struct reading *reading, const char *name, int depth, struct cb_error *why)
{
    if (depth > MAX_INCLUDE_DEPTH)
        return cb_fail(why, "the Include lines go in a circle, or more than %d files deep",
                       MAX_INCLUDE_DEPTH);
    const char *slash = strrchr(reading->top_path, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - reading->top_path) : 0;
    char path[PATH_MAX] = "";
    cb_text_append(path, sizeof path, "%.*s%s", folder_length, reading->top_path, name);
    struct cb_error unreadable = {0};
    char *text = cb_list_file_text(path, &unreadable);
    bool ok = text ? read_lines(reading, text, path, depth)
                   : cb_fail(why, "Include '%.200s': %s", path, unreadable.text);
    free(text);
    return ok;
}

/* An error keeps its first message, which is that of the innermost file. */
static bool read_lines(const struct reading *reading, char *text, const char *path, int depth)
{
    for (int lines_read = 0; *text;) {
        int number = lines_read + 1;
        const char *line = take_line(&text, &lines_read), *name = included_name(line);
        struct cb_error why = {0};
        if (!*line ||
            (name ? include(reading, name, depth + 1, &why) : reading->read(line, reading->context, &why)))
            continue;
        return depth == 0 ? cb_fail(reading->error, "line %d: %s", number, why.text)
                          : cb_fail(reading->error, "line %d of '%.200s': %s", number, path, why.text);
    }
    return true;
}

bool cb_slurm_conf_read(const char *path, cb_item_reader *read, void *context, struct cb_error *error)
{
    char *text = cb_list_file_text(path, error);
    bool ok = text && read_lines(&(struct reading){path, read, context, error}, text, path, 0);
    free(text);
    return ok;
}

/* Returns the length of the key if the text begins with "KEY=" or "KEY =", and otherwise 0. */
static size_t key_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return text[length + strspn(text + length, BLANKS)] == '=' ? length : 0;
}

/* A value without quotes runs up to the next key. Slurm itself stops at a space, but scontrol prints lists as
 * they were typed, without their quotes: "Nodes=n1 n2 Switches=s1", or "Nodes= BlockSize=4" if one is empty.
 */
static char *end_of_unquoted(char *text)
{
    for (;;) {
        char *next_word = text + strspn(text, BLANKS);
        if (!*next_word || (next_word > text && key_length(next_word) > 0))
            return text;
        text = next_word + strcspn(next_word, BLANKS);
    }
}

bool cb_slurm_conf_next_setting(char **line, struct cb_slurm_setting *setting)
{
    char *key = *line + strspn(*line, BLANKS), *key_end = key + key_length(key);
    if (key_end == key)
        return false;
    char *value = strchr(key, '=') + 1, *first = value + strspn(value, BLANKS);
    char *value_end = *first == '"' ? strchr(first + 1, '"') : end_of_unquoted(value);
    if (!value_end)
        return false;
    if (value_end > value)
        value = first + (*first == '"');
    *line = value_end + (*value_end != '\0');
    *key_end = *value_end = '\0';
    *setting = (struct cb_slurm_setting){key, value};
    return true;
}
