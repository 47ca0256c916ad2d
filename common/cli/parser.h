/* The steps that the two grammars and the variables share. cli.h has an overview. */
#ifndef CB_CLI_PARSER_H
#define CB_CLI_PARSER_H

#include "common/cli/option.h"

enum cb_source { CB_NOT_GIVEN, CB_FROM_VARIABLE, CB_FROM_COMMAND };

/* A row of the option table, and whether and how the user gave that option. */
struct cb_given {
    const struct cb_option *row;
    enum cb_source source;
    char spelling[CB_MAX_OPTION_NAME]; /* as the user wrote it, such as "-m", for messages */
};

struct cb_parser {
    const struct cb_program *program;
    struct cb_settings *settings;
    struct cb_error *error;
    char **words;             /* the arguments not yet read; ends with NULL */
    struct cb_given *options; /* every row, also those that the program does not take */
    int option_count;
};

/* Stores the value of an option that the user wrote as `spelling`. */
bool cb_parser_set(struct cb_parser *parser, const struct cb_option *option, const char *spelling,
                   const char *value, enum cb_source source);

/* Whether the command line overrides the option's variable. It does if it has the option itself, or one that
 * the row lists in `excludes` or `yields_to`. */
bool cb_parser_is_overridden(const struct cb_parser *parser, const struct cb_option *option);

/* Handles an option on the command line. `attached` is a value in the same word, as in -i100 or
 * --iterations=100. If it is NULL and the option needs a value, the next word is consumed. */
bool cb_parser_take(struct cb_parser *parser, const struct cb_option *option, const char *spelling,
                    const char *attached);

/* Handles a word that starts with two dashes. */
bool cb_parser_long_option(struct cb_parser *parser, const char *word);

/* The program's option with this letter, or NULL. */
const struct cb_option *cb_parser_find_letter(const struct cb_parser *parser, char letter);

/* The two grammars. Each reads all remaining words. */
bool cb_parse_osu(struct cb_parser *parser);
bool cb_parse_imb(struct cb_parser *parser);

/* Reads the CB_* variables. Call it after the command line has been read, because that overrides them. */
bool cb_parse_variables(struct cb_parser *parser, char **environment);

#endif
