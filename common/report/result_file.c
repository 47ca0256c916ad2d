#include "common/report/result_file.h"

#include "common/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool complain(const struct cb_result_file *file, const char *action, struct cb_error *error)
{
    return cb_fail(error, "%s: cannot %s '%.700s': %s", file->option, action, file->path, strerror(errno));
}

static bool check_contents(struct cb_result_file *file, off_t size, const char *beginning,
                           struct cb_error *error)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return complain(file, "read", error);
    size_t length = strlen(beginning);
    char *head = cb_alloc((int64_t)length + 1, 1), last = '\n';
    /* A file that was cut off within its first record is still ours. */
    bool ours = pread(fd, head, length, 0) > 0 && strncmp(head, beginning, strlen(head)) == 0 && head[0] &&
                pread(fd, &last, 1, size - 1) == 1;
    free(head);
    close(fd);
    /* A record cut off by a kill must not take the next one with it. */
    if (last != '\n')
        fputc('\n', file->text);
    return ours ||
           cb_fail(error,
                   "%s: '%.700s' holds something other than these results: name a new file or a folder",
                   file->option, file->path);
}

bool cb_result_file_open(struct cb_result_file *file, const char *option, const char *path, const char *name,
                         const char *beginning, bool *is_new, struct cb_error *error)
{
    struct stat status;
    bool folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    *file = (struct cb_result_file){.option = option};
    snprintf(file->path, sizeof file->path, "%s%s%s", path, folder ? "/" : "", folder ? name : "");

    /* O_NONBLOCK: opening a pipe that nobody reads must fail, not hang. */
    file->fd = open(file->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file->fd < 0)
        return complain(file, "open", error);
    if (fcntl(file->fd, F_SETFL, O_APPEND) == 0 && fstat(file->fd, &status) == 0)
        file->text = open_memstream(&file->pending, &file->pending_bytes);
    if (!file->text) {
        complain(file, "open", error);
        close(file->fd);
        return false;
    }
    *is_new = !S_ISREG(status.st_mode) || status.st_size == 0;
    return *is_new || check_contents(file, status.st_size, beginning, error);
}

bool cb_result_file_commit(struct cb_result_file *file, struct cb_error *error)
{
    if (!file->text)
        return true;
    bool ok = fflush(file->text) == 0 && !ferror(file->text);
    for (size_t done = 0; ok && done < file->pending_bytes;) {
        ssize_t written = write(file->fd, file->pending + done, file->pending_bytes - done);
        ok = written > 0 || (written < 0 && errno == EINTR);
        done += written > 0 ? (size_t)written : 0;
    }
    if (!ok)
        complain(file, "write", error);
    rewind(file->text);
    return ok;
}

bool cb_result_file_close(struct cb_result_file *file, struct cb_error *error)
{
    if (!file->text)
        return true;
    fclose(file->text);
    free(file->pending);
    file->text = NULL;
    /* A network file system may report a full disk only now. */
    return close(file->fd) == 0 || complain(file, "write", error);
}

bool cb_result_files_clash(const struct cb_result_file *a, const struct cb_result_file *b)
{
    struct stat one, other;
    return a->text && b->text && fstat(a->fd, &one) == 0 && fstat(b->fd, &other) == 0 &&
           S_ISREG(one.st_mode) && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}
