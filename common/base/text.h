/* Small string operations on fixed buffers. */
#ifndef CB_BASE_TEXT_H
#define CB_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define CB_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Appends to the string in text[capacity], cutting what does not fit. */
void cb_text_append(char *text, size_t capacity, const char *format, ...) CB_PRINTF(3, 4);

/* Replaces control characters with '?'. */
void cb_text_one_line(char *text);

/* Cuts white space from both ends, in place. */
char *cb_text_trim(char *text);

/* Returns what follows `prefix` in `text`, or NULL if `text` does not start with `prefix`. */
const char *cb_text_after(const char *text, const char *prefix);

/* The next three take a list of words that are separated by single spaces, such as "psm2 opx". NULL is an
 * empty list. */

/* Whether the list holds the word. */
bool cb_text_lists(const char *list, const char *word);

/* Copies the first word of *list into word[capacity], and moves *list past it. Returns false at the end. */
bool cb_text_next_word(const char **list, char *word, size_t capacity);

/* Whether text begins with any word of the list. */
bool cb_text_begins_with_any(const char *text, const char *list);

/* Whether `typed` may be a misspelling of `meant`: it differs by at most one edit, or by two if `meant` has
 * eight letters or more. Case does not count. */
bool cb_text_resembles(const char *typed, const char *meant);

#endif
