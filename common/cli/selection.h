/* Which of a program's benchmarks run.
 *
 * By IMB's rules, the benchmarks that the user names run, or the program's default set if there are none.
 * -include adds to either, and -exclude removes from either. */
#ifndef CB_CLI_SELECTION_H
#define CB_CLI_SELECTION_H

#include "common/cli/option.h"

/* Where the user gave a name: after -include, as a plain word or in the file of -input, or after -exclude. */
enum cb_selection_list { CB_INCLUDE_LIST, CB_NAME_LIST, CB_EXCLUDE_LIST, CB_SELECTION_LISTS };

/* Starts zeroed, except for the first two fields. */
struct cb_selection {
    const struct cb_program *program;
    struct cb_chosen *chosen; /* receives the result */
    struct {
        int count;
        int benchmarks[CB_MAX_CHOSEN]; /* indexes into the program's benchmarks */
    } lists[CB_SELECTION_LISTS];
    char first_bad_name[128]; /* the first word that should have named a benchmark and did not */
};

/* Adds the comma-separated names in `word` to a list. An unknown name is recorded as an unknown word. It also
 * counts as a bad name, unless the word may be the value of an unknown option before it. */
bool cb_selection_add(struct cb_selection *selection, enum cb_selection_list list, const char *word,
                      bool may_be_value, struct cb_error *error);

/* Records a word that IMB would not know either. The header reports it as IMB does, and the run goes on. */
bool cb_selection_add_unknown(struct cb_selection *selection, const char *word, struct cb_error *error);

/* Fills in `chosen`. A bad name is an error if no real benchmark is named, since a typing error would
 * otherwise start the whole default set. */
bool cb_selection_finish(const struct cb_selection *selection, struct cb_error *error);

/* Finds a word among the names of a tool's operations, or fails with a suggestion. */
bool cb_operand_find(const char *const *operands, const char *word, int *index, struct cb_error *error);

#endif
