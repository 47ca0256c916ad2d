#include "common/measure/pattern.h"

#include "common/base/numbers.h"
#include "common/measure/datatype.h"

#include <string.h>

enum { CACHE_LINE = 64, CONTRIBUTORS = 4, LARGEST_TERM = INT8_MAX / CONTRIBUTORS };

#define EVERY_BYTE UINT64_C(0x0101010101010101)

static void write_bytes(const struct cb_pattern *pattern, int rank, int64_t offset, int64_t bytes, char *out)
{
    uint64_t seed = cb_mix((uint64_t)rank << 32 | (uint64_t)pattern->message);
    for (int64_t at = offset, end = offset + bytes; at < end;) {
        uint64_t word = cb_mix(seed + (uint64_t)at / 8) + (uint64_t)pattern->round * EVERY_BYTE;
        int64_t skipped = at % 8, length = cb_min(8 - skipped, end - at);
        if (length == 8)
            memcpy(out, &word, 8);
        else
            memcpy(out, (char *)&word + skipped, (size_t)length);
        out += length;
        at += length;
    }
}

static void write_sums(const struct cb_pattern *pattern, struct cb_origin origin, char *out)
{
    int64_t spacing = (pattern->ranks + CONTRIBUTORS - 1) / CONTRIBUTORS;
    int bytes = cb_type_bytes(pattern->type);
    for (int64_t at = origin.offset; at < origin.offset + origin.count; at++, out += bytes) {
        int sum = 0;
        int64_t turn = (at + pattern->round) % spacing;
        for (int64_t rank = origin.first + (turn - origin.first % spacing + spacing) % spacing;
             rank <= origin.last; rank += spacing)
            sum += 1 + (int)((cb_mix((uint64_t)(at * pattern->ranks + rank)) / 2 + (uint64_t)pattern->round) %
                             LARGEST_TERM);
        cb_type_store(pattern->type, out, sum);
    }
}

void cb_pattern_write(const struct cb_pattern *pattern, struct cb_origin origin, void *out)
{
    int bytes = cb_type_bytes(pattern->type);
    if (pattern->reduced)
        write_sums(pattern, origin, out);
    else
        write_bytes(pattern, origin.first, origin.offset * bytes, origin.count * bytes, out);
}

void cb_pattern_touch(const struct cb_pattern *pattern, int rank, void *data, int64_t bytes)
{
    uint64_t stamp = (uint64_t)pattern->round * EVERY_BYTE;
    if (pattern->reduced) {
        bool narrow = cb_type_bytes(pattern->type) == 1;
        int value = 1 + (int)(pattern->round % (narrow ? LARGEST_TERM : 1021));
        /* Each round takes away what the one before added. */
        if (pattern->accumulated)
            value = (pattern->round % 2 ? -1 : 1) * (1 + (int)(pattern->round / 2 % LARGEST_TERM));
        stamp = 0;
        cb_type_store(pattern->type, &stamp, narrow && rank >= CONTRIBUTORS ? 0 : value);
    }
    int64_t at = 0;
    for (; at + (int64_t)sizeof stamp <= bytes; at += CACHE_LINE)
        memcpy((char *)data + at, &stamp, sizeof stamp);
    if (at < bytes)
        memcpy((char *)data + at, &stamp, (size_t)(bytes - at));
}
