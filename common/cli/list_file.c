#include "common/cli/list_file.h"

#include "common/base/alloc.h"
#include "common/base/launcher.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A path may name a pipe or a device that never ends. Files are read before the watchdog is armed, so reading
 * has limits of its own: on the size, on the wait for a pipe's writer, and on the complete time. */
enum { MAX_FILE_MIB = 64, WRITER_WAIT_MS = 1000, MAX_READING_S = 60 };

struct text {
    char *bytes; /* followed by a zero byte */
    size_t length;
};

static bool read_all(int file, struct text *text, struct cb_error *error)
{
    const size_t maximum = MAX_FILE_MIB * CB_MIB;
    time_t began = time(NULL);
    for (size_t room = 0; text->length <= maximum;) {
        if (text->length == room) {
            room = (size_t)cb_clamp(2 * (int64_t)room, 4 * CB_KIB, (int64_t)maximum + 1);
            text->bytes = cb_resize(text->bytes, (int64_t)room + 1, 1);
        }
        int ready = poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, WRITER_WAIT_MS);
        ssize_t got = ready < 0 ? -1 : read(file, text->bytes + text->length, room - text->length);
        if (got < 0 && errno != EAGAIN && errno != EINTR)
            return cb_fail(error, "cannot read the file: %s", strerror(errno));
        text->length += (size_t)cb_max(got, 0);
        text->bytes[text->length] = '\0';
        if (got == 0)
            return ready || text->length > 0 || cb_fail(error, "nothing writes to this pipe");
        if (difftime(time(NULL), began) > MAX_READING_S)
            return cb_fail(error, "the file has not ended after %d s", MAX_READING_S);
    }
    return cb_fail(error, "the file is larger than %d MiB", MAX_FILE_MIB);
}

/* Windows' editors and shells write UTF-16 with a byte-order mark. */
static bool from_utf16(struct text *text)
{
    /* Two bytes of UTF-16 become at most three of UTF-8. */
    size_t room = text->length / 2 * 3;
    char *converted = cb_alloc((int64_t)room + 1, 1), *in = text->bytes, *out = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1,
         ok = opened && iconv(converter, &in, &text->length, &out, &room) != (size_t)-1;
    if (opened)
        iconv_close(converter);
    free(text->bytes);
    *text = (struct text){converted, (size_t)(out - converted)};
    return ok;
}

static bool load(const char *path, struct text *text, struct cb_error *error)
{
    /* Only rank 0's settings count. Another rank that read the same pipe would take lines away from rank
     * 0. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode) && cb_launcher_rank() > 0)
        return cb_fail(error, "only the job's first task can read a pipe");
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
        return cb_fail(error, "cannot open the file: %s", strerror(errno));
    bool complete = read_all(file, text, error);
    close(file);
    if (!complete)
        return false;
    bool utf16 = cb_text_after(text->bytes, "\xFF\xFE") || cb_text_after(text->bytes, "\xFE\xFF");
    if ((utf16 && !from_utf16(text)) || text->length != strlen(text->bytes))
        return cb_fail(error, "line 1: the file is not text: save it as UTF-8");
    return true;
}

static bool read_lines(char *text, cb_item_reader *read, void *context, struct cb_error *error)
{
    bool found = false;
    for (int number = 1; *text; number++) {
        char *line = text;
        size_t length = strcspn(text, "\r\n");
        text += length;
        text += cb_text_after(text, "\r\n") ? 2 : *text != '\0';
        line[length] = '\0';
        /* A spreadsheet's error values begin with # too. Skipping one as a comment would silently drop an
         * item. */
        char *comment = line + strcspn(line, "#");
        comment[strcspn(comment, ",; \t")] = '\0';
        if (*comment && cb_text_lists("#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL!", comment))
            return cb_fail(error, "line %d: %s is a spreadsheet's error", number, comment);
        *comment = '\0';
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
    return cb_list_file_read_twice(path, NULL, read, context, error);
}

bool cb_list_file_read_twice(const char *path, cb_item_reader *preview, cb_item_reader *read, void *context,
                             struct cb_error *error)
{
    char *text = cb_list_file_text(path, error);
    /* read_lines() cuts up the text, so the first pass works on a copy. */
    char *copy = text && preview ? cb_copy_of_text(text) : NULL;
    bool ok = text && (!copy || read_lines(copy, preview, context, error)) &&
              read_lines(text, read, context, error);
    free(copy);
    free(text);
    return ok;
}

char *cb_list_file_text(const char *path, struct cb_error *error)
{
    struct text text = {.bytes = cb_alloc(1, 1)};
    char *copy = NULL;
    if (load(path, &text, error)) {
        const char *unmarked = cb_text_after(text.bytes, "\xEF\xBB\xBF");
        copy = cb_copy_of_text(unmarked ? unmarked : text.bytes);
    }
    free(text.bytes);
    return copy;
}
