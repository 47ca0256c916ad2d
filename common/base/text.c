#include "common/base/text.h"

#include "common/base/numbers.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WORD_LENGTH = 128 };

void cb_text_append(char *text, size_t capacity, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

void cb_text_one_line(char *text)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            *text = '?';
}

char *cb_text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

const char *cb_text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool cb_text_next_word(const char **list, char *word, size_t capacity)
{
    if (!*list || !**list)
        return false;
    size_t length = strcspn(*list, " ");
    snprintf(word, capacity, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] == ' ');
    return true;
}

bool cb_text_lists(const char *list, const char *word)
{
    for (char each[MAX_WORD_LENGTH]; cb_text_next_word(&list, each, sizeof each);)
        if (strcmp(each, word) == 0)
            return true;
    return false;
}

bool cb_text_begins_with_any(const char *text, const char *list)
{
    for (char each[MAX_WORD_LENGTH]; cb_text_next_word(&list, each, sizeof each);)
        if (cb_text_after(text, each))
            return true;
    return false;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

bool cb_text_resembles(const char *typed, const char *meant)
{
    enum { MAX_LENGTH = 40 };
    int rows = (int)strnlen(typed, MAX_LENGTH), columns = (int)strnlen(meant, MAX_LENGTH);
    if (rows == MAX_LENGTH || columns == MAX_LENGTH)
        return false;

    /* Edit distance, with a swap of neighbours counting as one edit. */
    int64_t edits[MAX_LENGTH][MAX_LENGTH];
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = cb_min(cb_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                                 edits[i - 1][j - 1] + !same_letter(typed[i - 1], meant[j - 1]));
            if (i > 1 && j > 1 && same_letter(typed[i - 1], meant[j - 2]) &&
                same_letter(typed[i - 2], meant[j - 1]))
                edits[i][j] = cb_min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[rows][columns] <= (columns >= 8 ? 2 : 1);
}
