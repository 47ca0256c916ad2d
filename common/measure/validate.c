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

/* Wrong bytes that are listed in a log. A whole wrong message would make a file fifty times its size. */
enum { MAX_LOGGED = 1000 };

/* Consecutive bytes of a receive buffer, with what they should hold. The buffer may be on a GPU, so it is
 * compared chunk by chunk in the stage, which is host memory. */
struct chunk {
    int message; /* its index within the window */
    int64_t offset, bytes;
    int64_t first_block_bytes; /* how many of the bytes belong to block 0 of the operation's origin() */
    char *payload;             /* the bytes in the receive buffer */
    unsigned char *expected;   /* in the first half of the stage */
    unsigned char *actual;     /* the second half of the stage, with room for a copy of the payload */
};

typedef void chunk_visitor(const struct cb_buffers *buffers, const struct chunk *chunk, void *context);

static void make_stage(struct cb_buffers *buffers)
{
    int64_t largest = cb_max(buffers->shape.send, buffers->shape.recv) * cb_type_bytes(buffers->pattern.type);
    int64_t bytes = cb_clamp(largest, CB_LARGEST_ELEMENT, CB_STAGE_BYTES);
    if (bytes > buffers->stage_bytes) {
        buffers->stage_bytes = cb_round_up(bytes, CB_LARGEST_ELEMENT);
        buffers->stage = cb_resize(buffers->stage, 2 * buffers->stage_bytes, 1);
    }
}

/* Calls `visit` for each chunk of one message. Neighbouring blocks are joined into one chunk, so that many
 * small blocks cost one copy, and a block that is larger than the stage is split. Unused blocks are
 * skipped. */
static void visit_message(const struct cb_buffers *buffers, const struct cb_call *call, int message,
                          chunk_visitor *visit, void *context)
{
    const struct cb_operation *operation = buffers->table->benchmark->operation;
    struct cb_pattern pattern = buffers->pattern;
    pattern.message = message;
    int64_t element_bytes = cb_type_bytes(pattern.type), end = buffers->shape.recv * element_bytes;
    struct chunk chunk = {message, .expected = buffers->stage,
                          .actual = buffers->stage + buffers->stage_bytes};
    struct cb_origin rest = {0}; /* what is left of the present block */
    for (int block = -1; chunk.offset < end; chunk.offset += chunk.bytes) {
        chunk.bytes = chunk.first_block_bytes = 0;
        while (chunk.offset + chunk.bytes < end && chunk.bytes < buffers->stage_bytes) {
            if (rest.count == 0)
                rest = operation->origin(call, ++block);
            if (rest.unused)
                break;
            struct cb_origin piece = rest;
            piece.count = cb_min(rest.count, (buffers->stage_bytes - chunk.bytes) / element_bytes);
            cb_pattern_write(&pattern, piece, chunk.expected + chunk.bytes);
            chunk.bytes += piece.count * element_bytes;
            chunk.first_block_bytes = block == 0 ? chunk.bytes : chunk.first_block_bytes;
            rest.count -= piece.count;
            rest.offset += piece.count;
        }
        chunk.payload = (char *)call->recvs[message] + chunk.offset;
        if (chunk.bytes > 0)
            visit(buffers, &chunk, context);
        if (rest.unused) {
            chunk.offset += rest.count * element_bytes;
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

static void visit_all(const struct cb_buffers *buffers, const struct cb_call *call, chunk_visitor *visit,
                      void *context)
{
    for (int message = 0; message < distinct_messages(buffers, call); message++)
        visit_message(buffers, call, message, visit, context);
}

static void write_complement(const struct cb_buffers *buffers, const struct chunk *chunk, void *context)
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
    /* But a block that the operation accumulates into must start from the operator's neutral value. */
    struct cb_origin neutral = {chunk->first_block_bytes / cb_type_bytes(buffers->pattern.type), .last = -1};
    if (buffers->pattern.accumulated)
        cb_pattern_write(&buffers->pattern, neutral, data);
    buffers->memory->copy_in(chunk->payload, data, bytes);
}

static void write_input(const struct cb_buffers *buffers, const struct cb_call *call, int message)
{
    struct cb_pattern pattern = buffers->pattern;
    pattern.message = message;
    int64_t element_bytes = cb_type_bytes(pattern.type);
    for (struct cb_origin piece = cb_from(call->rank, 0, 0); piece.offset < buffers->shape.send;
         piece.offset += piece.count) {
        piece.count = cb_min(buffers->shape.send - piece.offset, buffers->stage_bytes / element_bytes);
        cb_pattern_write(&pattern, piece, buffers->stage);
        buffers->memory->copy_in(cb_buffers_input(buffers, call, message) + piece.offset * element_bytes,
                                 buffers->stage, piece.count * element_bytes);
        cb_watchdog_feed();
    }
}

void cb_validate_prepare(struct cb_buffers *buffers, const struct cb_call *call)
{
    make_stage(buffers);
    visit_all(buffers, call, write_complement, NULL);
    for (int message = 0; message < distinct_messages(buffers, call) && (!call->echoes || call->leads);
         message++)
        write_input(buffers, call, message);
    buffers->memory->wait();
}

struct mismatches {
    int64_t wrong_bytes;
    char first[100]; /* describes the first wrong byte */
    FILE *log;       /* for a list of them, or NULL */
};

static void compare(const struct cb_buffers *buffers, const struct chunk *chunk, void *context)
{
    struct mismatches *mismatches = context;
    unsigned char *actual = chunk->actual;
    buffers->memory->copy_out(actual, chunk->payload, chunk->bytes);
    if (memcmp(actual, chunk->expected, (size_t)chunk->bytes) == 0)
        return;
    for (int64_t i = 0; i < chunk->bytes; i++) {
        if (actual[i] == chunk->expected[i] || ++mismatches->wrong_bytes > MAX_LOGGED)
            continue;
        char line[sizeof mismatches->first];
        snprintf(line, sizeof line, "offset %" PRId64 " of message %d holds 0x%02x, not 0x%02x",
                 chunk->offset + i, chunk->message, actual[i], chunk->expected[i]);
        if (mismatches->wrong_bytes == 1)
            memcpy(mismatches->first, line, sizeof line);
        if (mismatches->log)
            fprintf(mismatches->log, "%s\n", line);
    }
}

static void write_log(const struct cb_buffers *buffers, const struct cb_call *call, int rank,
                      struct cb_error *error)
{
    const char *folder = buffers->table->method.validation_log;
    char path[CB_MAX_PATH + 100];
    snprintf(path, sizeof path, "%s/%s-rank%d.log", folder, buffers->table->benchmark->name, rank);
    mkdir(folder, 0777);
    struct mismatches mismatches = {.log = fopen(path, "a")};
    if (mismatches.log) {
        fprintf(mismatches.log, "%s\n", error->text);
        visit_all(buffers, call, compare, &mismatches);
    }
    if (mismatches.log && fclose(mismatches.log) == 0)
        cb_text_append(error->text, sizeof error->text, "; see %s", path);
    else
        cb_text_append(error->text, sizeof error->text, "; could not write %s: %s", path, strerror(errno));
    cb_text_one_line(error->text);
}

int64_t cb_validate_check(const struct cb_buffers *buffers, const struct cb_call *call, int rank,
                          struct cb_error *error)
{
    struct mismatches mismatches = {0};
    visit_all(buffers, call, compare, &mismatches);
    if (mismatches.wrong_bytes == 0 || error->status != CB_OK)
        return mismatches.wrong_bytes;

    cb_fail(error, "validation failed on rank %d at size %" PRId64 ": %s (%" PRId64 " wrong byte%s)", rank,
            (int64_t)call->count * cb_type_bytes(buffers->table->type), mismatches.first,
            mismatches.wrong_bytes, mismatches.wrong_bytes == 1 ? "" : "s");
    if (buffers->table->method.validation_log)
        write_log(buffers, call, rank, error);
    return mismatches.wrong_bytes;
}
