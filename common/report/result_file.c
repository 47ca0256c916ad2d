#include "common/report/result_file.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A job holds the lock only for one write. If it takes this long, that job has probably been stopped. */
enum { MAX_LOCK_WAIT_MS = 2000 };

static bool fail_with_errno(const struct cb_result_file *file, const char *action, struct cb_error *error)
{
    return cb_fail(error, "%s: cannot %s '%.700s': %s", file->option, action, file->path, strerror(errno));
}

/* On a network file system, appending is safe only under a lock. If the file system has no locks, or another
 * job does not release the lock, we go on without it from then on. */
static void lock(struct cb_result_file *file)
{
    for (int waited_ms = 0; file->use_lock && flock(file->fd, LOCK_EX | LOCK_NB) != 0; waited_ms++) {
        file->use_lock = errno == EWOULDBLOCK && waited_ms < MAX_LOCK_WAIT_MS;
        cb_watchdog_feed();
        poll(NULL, 0, 1);
    }
}

static void unlock(const struct cb_result_file *file)
{
    if (file->use_lock)
        flock(file->fd, LOCK_UN);
}

/* Cuts off the part of a record that a failed write left, unless another job has written since. */
static void truncate_partial_record(const struct cb_result_file *file, size_t written)
{
    const char *line_end = memrchr(file->pending, '\n', written);
    off_t part = (off_t)written - (line_end ? line_end + 1 - file->pending : 0);
    struct stat status;
    if (part > 0 && fstat(file->fd, &status) == 0 && status.st_size == lseek(file->fd, 0, SEEK_CUR)) {
        int failed = ftruncate(file->fd, status.st_size - part);
        (void)failed;
    }
}

static bool write_pending(struct cb_result_file *file, struct cb_error *error)
{
    bool ok = fflush(file->text) == 0 && !ferror(file->text);
    size_t done = 0;
    cb_watchdog_writing(true);
    while (ok && done < file->pending_bytes) {
        ssize_t written = write(file->fd, file->pending + done, file->pending_bytes - done);
        ok = written > 0 || (written < 0 && errno == EINTR);
        done += written > 0 ? (size_t)written : 0;
    }
    cb_watchdog_writing(false);
    if (!ok) {
        fail_with_errno(file, "write", error);
        truncate_partial_record(file, done);
    }
    rewind(file->text);
    return ok;
}

/* Fails unless the file begins with `prefix`. Of a CSV file, it also reads the later columns. */
static bool check_contents(struct cb_result_file *file, off_t size, const char *prefix, bool is_csv,
                           struct cb_error *error)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_with_errno(file, "read", error);
    size_t length = strlen(prefix);
    size_t head_bytes = length + sizeof file->later_columns - 1;
    char *head = cb_alloc((int64_t)head_bytes + 1, 1), last = '\n';
    /* A file that was cut off within the prefix is accepted too. */
    bool is_result_file = pread(fd, head, head_bytes, 0) > 0 && head[0] &&
                          strncmp(head, prefix, strnlen(head, length)) == 0 &&
                          pread(fd, &last, 1, size - 1) == 1;
    if (is_result_file && is_csv) {
        const char *later = head + length;
        is_result_file = strchr(",\n", *later) && !memchr(later, '\r', strcspn(later, "\n"));
        snprintf(file->later_columns, sizeof file->later_columns, "%.*s", (int)strcspn(later, "\n"), later);
    }
    free(head);
    close(fd);
    /* If a job was killed in the middle of a record, our first record must start on a new line. */
    if (last != '\n')
        fputc('\n', file->text);
    return is_result_file ||
           cb_fail(error,
                   "%s: '%.700s' holds something other than these results: name a new file or a folder",
                   file->option, file->path);
}

static bool check_or_write_heading(struct cb_result_file *file, const char *prefix, const char *later_columns,
                                   struct cb_error *error)
{
    struct stat status;
    if (fstat(file->fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        return check_contents(file, status.st_size, prefix, later_columns, error);
    if (later_columns) {
        snprintf(file->later_columns, sizeof file->later_columns, "%s", later_columns);
        fprintf(file->text, "%s%s\n", prefix, later_columns);
    }
    return true;
}

/* Creates the folders before the path's last slash, as mkdir -p does. If that fails, so does opening the
 * file. */
static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

bool cb_result_file_open(struct cb_result_file *file, const char *option, const char *path, const char *name,
                         const char *prefix, const char *later_columns, struct cb_error *error)
{
    struct stat status = {0};
    bool ends_with_slash = path[strlen(path) - 1] == '/';
    bool is_folder = ends_with_slash || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
    *file = (struct cb_result_file){.option = option};
    snprintf(file->path, sizeof file->path, "%s%s%s", path, is_folder && !ends_with_slash ? "/" : "",
             is_folder ? name : "");
    if (ends_with_slash)
        make_folders(file->path);

    /* O_NONBLOCK: opening a pipe that nobody reads must fail, not hang. */
    file->fd = open(file->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file->fd < 0)
        return fail_with_errno(file, "open", error);
    if (fcntl(file->fd, F_SETFL, O_APPEND) == 0 && fstat(file->fd, &status) == 0)
        file->text = open_memstream(&file->pending, &file->pending_bytes);
    if (!file->text) {
        fail_with_errno(file, "open", error);
        close(file->fd);
        return false;
    }
    /* If two jobs start together, the lock lets only one of them write the heading. */
    file->use_lock = S_ISREG(status.st_mode);
    lock(file);
    bool ok = check_or_write_heading(file, prefix, later_columns, error) && write_pending(file, error);
    unlock(file);
    return ok;
}

bool cb_result_file_commit(struct cb_result_file *file, struct cb_error *error)
{
    if (!file->text || (ftell(file->text) == 0 && !ferror(file->text)))
        return true;
    lock(file);
    bool ok = write_pending(file, error);
    unlock(file);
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
    return close(file->fd) == 0 || fail_with_errno(file, "write", error);
}

bool cb_result_files_are_same(const struct cb_result_file *a, const struct cb_result_file *b)
{
    struct stat one, other;
    return a->text && b->text && fstat(a->fd, &one) == 0 && fstat(b->fd, &other) == 0 &&
           S_ISREG(one.st_mode) && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}
