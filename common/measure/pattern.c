#include "common/measure/pattern.h"

#include "common/base/numbers.h"
#include "common/measure/datatype.h"

#include <string.h>

/* How many ranks change one element of a reduction, and the largest value for which their sum fits a char. */
enum { CONTRIBUTORS = 4, LARGEST_TERM = INT8_MAX / CONTRIBUTORS };

/* Adding this to a word changes each of its bytes. */
#define EVERY_BYTE UINT64_C(0x0101010101010101)

/* Each word of a message is the word before it plus this. It is odd, so no two words are equal, and one
 * addition makes a word as fast as it can be stored. */
#define WORD_INCREMENT UINT64_C(0x9e3779b97f4a7c15)

/* Writes the bytes of a rank's input from `offset` on, which need not be a multiple of a word. */
static void write_bytes(const struct cb_pattern *pattern, int rank, int64_t offset, int64_t bytes, char *out)
{
    uint64_t word = cb_mix((uint64_t)rank << 32 | (uint64_t)pattern->message) +
                    (uint64_t)offset / 8 * WORD_INCREMENT + (uint64_t)pattern->iteration * EVERY_BYTE;
    int64_t at = cb_min((8 - offset % 8) % 8, bytes);
    if (at > 0) {
        memcpy(out, (char *)&word + offset % 8, (size_t)at);
        word += WORD_INCREMENT;
    }
    for (; at + 8 <= bytes; at += 8, word += WORD_INCREMENT)
        memcpy(out + at, &word, 8);
    memcpy(out + at, &word, (size_t)(bytes - at));
}

static int neutral(enum cb_reduction reduction)
{
    static const int values[] = {
        [CB_PROD] = 1, [CB_MIN] = INT8_MAX, [CB_BAND] = -1, [CB_LAND] = 1, [CB_LOR] = 0};
    return values[reduction];
}

/* Combines the result so far with one rank's value, which is derived from the pseudo-random `draw`. */
static int combine(enum cb_reduction reduction, int result, uint64_t draw)
{
    static const int factors[] = {2, -3, -2, 3};
    int term = 1 + (int)(draw % LARGEST_TERM), bit = 1 << draw % 7;
    switch (reduction) {
    case CB_PROD:
        return result * factors[draw % CB_LENGTH(factors)];
    case CB_MIN:
        return (int)cb_min(result, term);
    case CB_MAX:
        return (int)cb_max(result, term);
    case CB_BAND:
        return result & ~bit;
    case CB_BOR:
        return result | bit;
    /* A rank decides a logical result only seldom, or the result would be the same nearly everywhere. */
    case CB_LAND:
        return result && draw % CONTRIBUTORS != 0;
    case CB_LOR:
        return result || draw % CONTRIBUTORS == 0;
    default:
        return result + term;
    }
}

static void write_reduced(const struct cb_pattern *pattern, struct cb_origin origin, char *out)
{
    int64_t spacing = (pattern->ranks + CONTRIBUTORS - 1) / CONTRIBUTORS;
    int bytes = cb_type_bytes(pattern->type);
    for (int64_t at = origin.offset; at < origin.offset + origin.count; at++, out += bytes) {
        int result = neutral(pattern->reduction);
        /* The contributors to this element are the ranks that leave this remainder when divided by
         * `spacing`. */
        int64_t remainder = (at + pattern->iteration) % spacing;
        int64_t first = origin.first + (remainder - origin.first % spacing + spacing) % spacing;
        for (int64_t rank = first; rank <= origin.last; rank += spacing)
            result =
                combine(pattern->reduction, result,
                        cb_mix((uint64_t)(at * pattern->ranks + rank)) / 2 + (uint64_t)pattern->iteration);
        cb_type_store(pattern->type, out, result);
    }
}

void cb_pattern_write(const struct cb_pattern *pattern, struct cb_origin origin, void *out)
{
    int bytes = cb_type_bytes(pattern->type);
    if (pattern->reduction)
        write_reduced(pattern, origin, out);
    else
        write_bytes(pattern, origin.first, origin.offset * bytes, origin.count * bytes, out);
}

uint64_t cb_pattern_stamp(const struct cb_pattern *pattern, int rank)
{
    uint64_t stamp = (uint64_t)pattern->iteration * EVERY_BYTE;
    if (pattern->reduction) {
        /* The sum over all ranks must fit the type. In a char only CONTRIBUTORS ranks add anything. In a
         * wider type values of about a thousand leave room for a million ranks. */
        bool narrow = cb_type_bytes(pattern->type) == 1;
        int value = 1 + (int)(pattern->iteration % (narrow ? LARGEST_TERM : 1021));
        /* Every second iteration takes away what the one before it added. */
        if (pattern->accumulated)
            value = (pattern->iteration % 2 ? -1 : 1) * (1 + (int)(pattern->iteration / 2 % LARGEST_TERM));
        /* A product of many ranks must not overflow. */
        if (pattern->reduction == CB_PROD)
            value = pattern->iteration % 2 ? -1 : 1;
        stamp = 0;
        cb_type_store(pattern->type, &stamp, narrow && rank >= CONTRIBUTORS ? 0 : value);
    }
    return stamp;
}
