#include "common/cli/list_file.h"

#include "common/base/alloc.h"
#include "common/base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 20 };

/* Windows' editors and shells write UTF-16 with a byte-order mark. Returns the length in UTF-8, or -1. */
static ptrdiff_t from_utf16(char *text, size_t length)
{
    size_t room = MAX_FILE_BYTES;
    char *converted = cb_alloc(MAX_FILE_BYTES + 2, 1), *in = text, *out = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1,
         ok = opened && iconv(converter, &in, &length, &out, &room) != (size_t)-1;
    if (opened)
        iconv_close(converter);
    memcpy(text, converted, MAX_FILE_BYTES + 2);
    ptrdiff_t written = out - converted;
    free(converted);
    return ok ? written : -1;
}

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
    bool utf16 = cb_text_after(text, "\xFF\xFE") || cb_text_after(text, "\xFE\xFF");
    ptrdiff_t text_length = utf16 ? from_utf16(text, length) : (ptrdiff_t)length;
    if (text_length != (ptrdiff_t)strlen(text))
        return cb_fail(error, "line 1: the file is not text: save it as UTF-8");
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
