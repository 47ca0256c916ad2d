/* Which of a program's benchmarks run: by IMB's rules, or as a tool's operands. */
#ifndef CB_CLI_SELECTION_H
#define CB_CLI_SELECTION_H

#include "common/cli/option.h"

enum cb_listing { CB_INCLUDED, CB_NAMED, CB_EXCLUDED, CB_LISTINGS };

/* Starts zeroed. */
struct cb_selection {
    const struct cb_program *program;
    struct cb_settings *settings;
    struct {
        int count, benchmarks[CB_MAX_CHOSEN];
    } lists[CB_LISTINGS];
    char stray[128]; /* the first word that should have been a name */
};

/* Adds a word of names, separated by commas. One that is unknown gets a note, and is a stray unless it may be
 * the value of an unknown option. */
bool cb_selection_add(struct cb_selection *selection, enum cb_listing listing, const char *word,
                      bool may_be_value, struct cb_error *error);

/* Notes a word that IMB would not know either. */
bool cb_selection_note(struct cb_selection *selection, const char *word, struct cb_error *error);

/* Puts the result in the settings. A stray is an error unless a real benchmark is named too. */
bool cb_selection_finish(const struct cb_selection *selection, struct cb_error *error);

/* The index of a word among a tool's operands. */
bool cb_operand_find(const char *const *operands, const char *word, int *index, struct cb_error *error);

#endif
