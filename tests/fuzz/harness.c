#include "tests/fuzz/harness.h"

#include "common/cli/list_file.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void fail_requirement(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

/* The file that the parsers get whatever path they name, in a scratch folder below the current one. */
static char folder[] = "fuzz-scratch-XXXXXX", own_path[sizeof folder + 8];

static void remove_folder(void)
{
    unlink(own_path);
    rmdir(folder);
}

void fill_file(const void *data, size_t size)
{
    static int file = -1;
    if (file < 0) {
        REQUIRE(mkdtemp(folder));
        snprintf(own_path, sizeof own_path, "%s/input", folder);
        file = open(own_path, O_WRONLY | O_CREAT, 0600);
        atexit(remove_folder);
    }
    REQUIRE(pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
}

/* The linker sends the parsers' calls here: see fuzz.am. */
bool __real_cb_list_file_read(const char *path, cb_item_reader *read, void *context, struct cb_error *error);
bool __wrap_cb_list_file_read(const char *path, cb_item_reader *read, void *context, struct cb_error *error)
{
    (void)path;
    return __real_cb_list_file_read(own_path, read, context, error);
}

bool __real_cb_list_file_read_twice(const char *path, cb_item_reader *preview, cb_item_reader *read,
                                    void *context, struct cb_error *error);
bool __wrap_cb_list_file_read_twice(const char *path, cb_item_reader *preview, cb_item_reader *read,
                                    void *context, struct cb_error *error)
{
    (void)path;
    return __real_cb_list_file_read_twice(own_path, preview, read, context, error);
}

void check_error(bool accepted, const struct cb_error *error)
{
    REQUIRE(error->status == (accepted ? CB_OK : CB_FAILED));
    REQUIRE(accepted == !error->text[0]);
    for (const char *c = error->text; *c; c++)
        REQUIRE(!iscntrl((unsigned char)*c));
}

const struct cb_settings *parse(const struct cb_program *program, char **argv, char **environment)
{
    static struct cb_settings settings;
    cb_settings_free(&settings);
    struct cb_error error = {0};
    bool accepted = cb_cli_parse(program, argv, environment, &settings, &error);
    check_error(accepted, &error);
    if (!accepted || settings.help || settings.version)
        return NULL;
    check_settings(program, &settings);
    return &settings;
}
