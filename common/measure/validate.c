#include "common/measure/validate.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/base/watchdog.h"
#include "common/measure/datatype.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_LOGGED = 1000 };

/* A run of bytes in a receive buffer, and on the host what it should hold. */
struct chunk {
    int message;
    int64_t offset, bytes;
    int64_t first_part_bytes; /* how many of them belong to the buffer's first stretch */
    char *payload;
    unsigned char *expected, *spare; /* each with room for the bytes */
};

typedef void visitor(const struct cb_buffers *buffers, const struct chunk *chunk, void *context);

static void make_stage(struct cb_buffers *buffers)
{
    int64_t largest = cb_max(buffers->shape.send, buffers->shape.recv) * cb_type_bytes(buffers->pattern.type);
    int64_t bytes = cb_clamp(largest, CB_LARGEST_ELEMENT, CB_STAGE_BYTES);
    if (bytes > buffers->stage_bytes) {
        buffers->stage_bytes = cb_round_up(bytes, CB_LARGEST_ELEMENT);
        buffers->stage = cb_resize(buffers->stage, 2 * buffers->stage_bytes, 1);
    }
}

/* Stretches that follow each other make one chunk, so that many small ones cost one copy. */
static void visit_message(const struct cb_buffers *buffers, const struct cb_call *call, int message,
                          visitor *visit, void *context)
{
    struct cb_pattern pattern = buffers->pattern;
    pattern.message = message;
    int64_t element = cb_type_bytes(pattern.type), end = buffers->shape.recv * element;
    struct chunk chunk = {message, .expected = buffers->stage,
                          .spare = buffers->stage + buffers->stage_bytes};
    struct cb_origin rest = {0};
    for (int part = -1; chunk.offset < end; chunk.offset += chunk.bytes) {
        chunk.bytes = chunk.first_part_bytes = 0;
        while (chunk.offset + chunk.bytes < end && chunk.bytes < buffers->stage_bytes) {
            if (rest.count == 0)
                rest = buffers->table->benchmark->operation->origin(call, ++part);
            if (rest.unused)
                break;
            struct cb_origin piece = rest;
            piece.count = cb_min(rest.count, (buffers->stage_bytes - chunk.bytes) / element);
            cb_pattern_write(&pattern, piece, chunk.expected + chunk.bytes);
            chunk.bytes += piece.count * element;
            chunk.first_part_bytes = part == 0 ? chunk.bytes : chunk.first_part_bytes;
            rest.count -= piece.count;
            rest.offset += piece.count;
        }
        chunk.payload = (char *)call->recvs[message] + chunk.offset;
        if (chunk.bytes > 0)
            visit(buffers, &chunk, context);
        if (rest.unused) {
            chunk.offset += rest.count * element;
            rest = (struct cb_origin){0};
        }
        cb_watchdog_feed();
    }
}

/* Messages that share a buffer carry the same data, and only the last to arrive can be checked. */
static int distinct_messages(const struct cb_buffers *buffers, const struct cb_call *call)
{
    return buffers->table->method.shares_buffer ? 1 : call->window;
}

static void visit_all(const struct cb_buffers *buffers, const struct cb_call *call, visitor *visit,
                      void *context)
{
    for (int message = 0; message < distinct_messages(buffers, call); message++)
        visit_message(buffers, call, message, visit, context);
}

static void spoil(const struct cb_buffers *buffers, const struct chunk *chunk, void *context)
{
    (void)context;
    unsigned char *data = chunk->expected;
    int64_t at = 0, bytes = chunk->bytes;
    for (uint64_t word; at + 8 <= bytes; at += 8) {
        memcpy(&word, data + at, 8);
        word = ~word;
        memcpy(data + at, &word, 8);
    }
    for (; at < bytes; at++)
        data[at] = (unsigned char)~data[at];
    /* What is accumulated into must start from the operator's neutral value. */
    struct cb_origin neutral = {chunk->first_part_bytes / cb_type_bytes(buffers->pattern.type), .last = -1};
    if (buffers->pattern.accumulated)
        cb_pattern_write(&buffers->pattern, neutral, data);
    buffers->memory->copy_in(chunk->payload, data, bytes);
}

static void write_input(const struct cb_buffers *buffers, const struct cb_call *call, int message)
{
    struct cb_pattern pattern = buffers->pattern;
    pattern.message = message;
    int64_t element = cb_type_bytes(pattern.type);
    for (struct cb_origin piece = cb_from(call->rank, 0, 0); piece.offset < buffers->shape.send;
         piece.offset += piece.count) {
        piece.count = cb_min(buffers->shape.send - piece.offset, buffers->stage_bytes / element);
        cb_pattern_write(&pattern, piece, buffers->stage);
        buffers->memory->copy_in(cb_buffers_input(buffers, call, message) + piece.offset * element,
                                 buffers->stage, piece.count * element);
        cb_watchdog_feed();
    }
}

void cb_validate_prepare(struct cb_buffers *buffers, const struct cb_call *call)
{
    make_stage(buffers);
    visit_all(buffers, call, spoil, NULL);
    for (int message = 0; message < distinct_messages(buffers, call) && (!call->echoes || call->leads);
         message++)
        write_input(buffers, call, message);
    buffers->memory->wait();
}

struct findings {
    int64_t wrong;
    char first[100];
    FILE *log;
};

static void compare(const struct cb_buffers *buffers, const struct chunk *chunk, void *context)
{
    struct findings *findings = context;
    unsigned char *actual = chunk->spare;
    buffers->memory->copy_out(actual, chunk->payload, chunk->bytes);
    if (memcmp(actual, chunk->expected, (size_t)chunk->bytes) == 0)
        return;
    for (int64_t i = 0; i < chunk->bytes; i++) {
        if (actual[i] == chunk->expected[i] || ++findings->wrong > MAX_LOGGED)
            continue;
        char line[sizeof findings->first];
        snprintf(line, sizeof line, "offset %" PRId64 " of message %d holds 0x%02x, not 0x%02x",
                 chunk->offset + i, chunk->message, actual[i], chunk->expected[i]);
        if (findings->wrong == 1)
            memcpy(findings->first, line, sizeof line);
        if (findings->log)
            fprintf(findings->log, "%s\n", line);
    }
}

static void write_log(const struct cb_buffers *buffers, const struct cb_call *call, int rank,
                      struct cb_error *error)
{
    const char *folder = buffers->table->method.validation_log;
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
    if (buffers->table->method.validation_log)
        write_log(buffers, call, rank, error);
    return findings.wrong;
}
