#include "common/cli/list_file.h"

#include "common/base/alloc.h"
#include "common/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 20 };

static bool load(const char *path, char *text, struct cb_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return cb_fail(error, "cannot open the file: %s", strerror(errno));
    size_t length = fread(text, 1, MAX_FILE_BYTES + 1, file);
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (problem)
        return cb_fail(error, "cannot read the file: %s", strerror(problem));
    if (length > MAX_FILE_BYTES)
        return cb_fail(error, "the file is larger than %d bytes", MAX_FILE_BYTES);
    if (memchr(text, '\0', length))
        return cb_fail(error, "line 1: the file is UTF-16 or binary: save it as UTF-8");
    return true;
}

static bool read_lines(char *text, cb_item_reader *read, void *context, struct cb_error *error)
{
    if (cb_text_after(text, "\xEF\xBB\xBF"))
        text += 3;
    bool found = false;
    for (int number = 1; *text; number++) {
        char *line = text;
        size_t length = strcspn(text, "\r\n");
        text += length;
        text += cb_text_after(text, "\r\n") ? 2 : *text != '\0';
        line[length] = '\0';
        line[strcspn(line, "#")] = '\0';
        line = cb_text_trim(line);
        if (*line == '\0')
            continue;
        struct cb_error why = {0};
        if (!read(line, context, &why))
            return cb_fail(error, "line %d: %s", number, why.text);
        found = true;
    }
    return found || cb_fail(error, "line 1: the file lists nothing");
}

bool cb_list_file_read(const char *path, cb_item_reader *read, void *context, struct cb_error *error)
{
    char *text = cb_alloc(MAX_FILE_BYTES + 2, 1);
    bool ok = load(path, text, error) && read_lines(text, read, context, error);
    free(text);
    return ok;
}
