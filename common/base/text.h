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

/* What follows prefix in text, or NULL if text does not start with it. */
const char *cb_text_after(const char *text, const char *prefix);

/* Whether a space-separated list, which may be NULL, holds the word. */
bool cb_text_lists(const char *list, const char *word);

/* Copies the next word of such a list into word[capacity], and moves *list on. False after the last. */
bool cb_text_next_word(const char **list, char *word, size_t capacity);

/* Whether text begins with a word of such a list. */
bool cb_text_begins_with_any(const char *text, const char *list);

/* Whether `typed` is `meant`, or a slip of the fingers away from it. Case does not count. */
bool cb_text_resembles(const char *typed, const char *meant);

#endif
