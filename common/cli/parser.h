/* What the two grammars and the variables share while a command line is read. */
#ifndef CB_CLI_PARSER_H
#define CB_CLI_PARSER_H

#include "common/cli/option.h"

enum cb_source { CB_NOT_GIVEN, CB_FROM_VARIABLE, CB_FROM_COMMAND };

/* A row of the table, and how the user gave it. */
struct cb_given {
    const struct cb_option *row;
    enum cb_source source;
    char spelling[CB_MAX_OPTION_NAME];
};

struct cb_parser {
    const struct cb_program *program;
    struct cb_settings *settings;
    struct cb_error *error;
    char **words; /* those not yet read; ends with NULL */
    struct cb_given *options;
    int option_count;
};

/* Stores the value of an option that the user wrote as `spelling`. */
bool cb_parser_set(struct cb_parser *parser, const struct cb_option *option, const char *spelling,
                   const char *value, enum cb_source source);

/* Whether the command line has set the option, or one that its variable gives way to. */
bool cb_parser_overruled(const struct cb_parser *parser, const struct cb_option *option);

/* Handles an option on the command line. Its value is `attached` or, if it needs one, the next word. */
bool cb_parser_take(struct cb_parser *parser, const struct cb_option *option, const char *spelling,
                    const char *attached);

/* Handles a word that starts with two dashes. */
bool cb_parser_long_option(struct cb_parser *parser, const char *word);

/* The program's option with this letter, or NULL. */
const struct cb_option *cb_parser_letter(const struct cb_parser *parser, char letter);

bool cb_parse_osu(struct cb_parser *parser);
bool cb_parse_imb(struct cb_parser *parser);

/* Reads the CB_* variables. Call it after the command line, which wins. */
bool cb_parse_variables(struct cb_parser *parser, char **environment);

#endif
