#include "common/measure/validate.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/base/watchdog.h"
#include "common/measure/datatype.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { CHUNK_BYTES = 4096, MOST_LOGGED = 1000 };

/* A piece of a receive buffer, beside what it should hold. */
struct chunk {
    int message, part;
    int64_t offset, bytes;
    unsigned char *actual;
    unsigned char expected[CHUNK_BYTES];
};

typedef void visitor(const struct chunk *chunk, void *context);

static void visit_message(const struct cb_buffers *buffers, const struct cb_call *call, int message,
                          visitor *visit, void *context)
{
    struct cb_pattern pattern = buffers->pattern;
    pattern.message = message;
    int element = cb_type_bytes(pattern.type);
    struct chunk chunk = {.message = message};
    for (int part = 0; chunk.offset < buffers->shape.recv * element; part++) {
        struct cb_origin origin = buffers->table->benchmark->operation->origin(call, part);
        chunk.part = part;
        if (origin.unused) {
            chunk.offset += origin.count * element;
            continue;
        }
        for (int64_t left = origin.count; left > 0; left -= origin.count, origin.offset += origin.count) {
            origin.count = cb_min(left, CHUNK_BYTES / element);
            cb_pattern_write(&pattern, origin, chunk.expected);
            chunk.actual = (unsigned char *)call->recvs[message] + chunk.offset;
            chunk.bytes = origin.count * element;
            visit(&chunk, context);
            chunk.offset += chunk.bytes;
        }
    }
    cb_watchdog_feed();
}

static void visit_all(const struct cb_buffers *buffers, const struct cb_call *call, visitor *visit,
                      void *context)
{
    for (int message = 0; message < call->window; message++)
        visit_message(buffers, call, message, visit, context);
}

/* The context is the pattern, which says whether the first stretch is combined with, and so must start from
 * the neutral value instead. */
static void spoil(const struct chunk *chunk, void *context)
{
    unsigned char *actual = chunk->actual;
    const struct cb_pattern *pattern = context;
    if (pattern->accumulated && chunk->part == 0) {
        cb_pattern_write(pattern,
                         (struct cb_origin){.count = chunk->bytes / cb_type_bytes(pattern->type), .last = -1},
                         actual);
        return;
    }
    int64_t at = 0;
    for (uint64_t word; at + 8 <= chunk->bytes; at += 8) {
        memcpy(&word, chunk->expected + at, 8);
        word = ~word;
        memcpy(actual + at, &word, 8);
    }
    for (; at < chunk->bytes; at++)
        actual[at] = (unsigned char)~chunk->expected[at];
}

void cb_validate_prepare(const struct cb_buffers *buffers, const struct cb_call *call)
{
    struct cb_pattern pattern = buffers->pattern;
    visit_all(buffers, call, spoil, &pattern);
    if (call->echoes && !call->leads)
        return;
    struct cb_origin own = {.count = buffers->shape.send, .first = call->rank, .last = call->rank};
    for (pattern.message = 0; pattern.message < call->window; pattern.message++) {
        cb_pattern_write(&pattern, own, cb_buffers_input(buffers, call, pattern.message));
        cb_watchdog_feed();
    }
}

struct findings {
    int64_t wrong;
    char first[100];
    FILE *log;
};

static void compare(const struct chunk *chunk, void *context)
{
    struct findings *findings = context;
    if (memcmp(chunk->actual, chunk->expected, (size_t)chunk->bytes) == 0)
        return;
    for (int64_t i = 0; i < chunk->bytes; i++) {
        if (chunk->actual[i] == chunk->expected[i] || ++findings->wrong > MOST_LOGGED)
            continue;
        char line[sizeof findings->first];
        snprintf(line, sizeof line, "offset %" PRId64 " of message %d holds 0x%02x, not 0x%02x",
                 chunk->offset + i, chunk->message, chunk->actual[i], chunk->expected[i]);
        if (findings->wrong == 1)
            memcpy(findings->first, line, sizeof line);
        if (findings->log)
            fprintf(findings->log, "%s\n", line);
    }
}

static void write_log(const struct cb_buffers *buffers, const struct cb_call *call, int rank,
                      struct cb_error *error)
{
    const char *folder = buffers->settings->validation_log;
    char path[CB_MAX_PATH + 100];
    snprintf(path, sizeof path, "%s/%s-rank%d.log", folder, buffers->table->benchmark->name, rank);
    mkdir(folder, 0777);
    struct findings findings = {.log = fopen(path, "a")};
    if (findings.log) {
        fprintf(findings.log, "%s\n", error->text);
        visit_all(buffers, call, compare, &findings);
    }
    if (findings.log && fclose(findings.log) == 0)
        cb_text_append(error->text, sizeof error->text, "; see %s", path);
    else
        cb_text_append(error->text, sizeof error->text, "; could not write %s: %s", path, strerror(errno));
    cb_text_one_line(error->text);
}

int64_t cb_validate_check(const struct cb_buffers *buffers, const struct cb_call *call, int rank,
                          struct cb_error *error)
{
    struct findings findings = {0};
    visit_all(buffers, call, compare, &findings);
    if (findings.wrong == 0 || error->status != CB_OK)
        return findings.wrong;

    cb_fail(error, "validation failed on rank %d at size %" PRId64 ": %s (%" PRId64 " wrong byte%s)", rank,
            (int64_t)call->count * cb_type_bytes(buffers->table->type), findings.first, findings.wrong,
            findings.wrong == 1 ? "" : "s");
    if (buffers->settings->validation_log[0])
        write_log(buffers, call, rank, error);
    return findings.wrong;
}
