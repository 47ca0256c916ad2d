/* The option table: one row serves OSU's grammar, IMB's grammar, the CB_* variable and --help. */
#ifndef CB_CLI_OPTION_H
#define CB_CLI_OPTION_H

#include "common/base/error.h"
#include "common/benchmark.h"
#include "common/settings.h"

#include <stddef.h>

/* Whose option it is, which decides how it is spelt. */
enum cb_owner {
    CB_OURS, /* --name, in full */
    CB_OSUS, /* -l, or --name and its abbreviations */
    CB_IMBS, /* -name VALUE */
};

struct cb_option;

/* Stores a value, which is NULL if none was given. On a bad one it returns false, and may fill in the error;
 * otherwise the message is made from the row's `takes`. */
typedef bool cb_reader(const struct cb_option *option, const char *value, struct cb_settings *settings,
                       struct cb_error *error);

struct cb_option {
    const char *name;
    char letter;
    enum cb_owner owner;
    bool in_imb_too; /* one of OSU's that programs with IMB's grammar also take */
    unsigned needs;  /* the program must have one of these traits; 0 for every program */
    unsigned lacks;  /* and none of these */

    const char *value; /* its name in --help; NULL for a flag */
    bool optional;     /* the value may be left out, so it must be attached */
    const char *takes; /* what is allowed, to complete "it takes ..." */
    const char *help;

    cb_reader *read; /* NULL for those that IMB's grammar handles itself */
    size_t field;    /* for the general readers: where the value goes, and its range or names */
    double least, most;
    const char *const *names;

    /* Names of options. Two that exclude each other are refused together, except that a variable gives way to
     * the command line. A variable also gives way to the options in yields_to. */
    const char *excludes, *yields_to;

    bool tools_only; /* no benchmark takes it */
    bool no_variable;
    const char *refusal; /* an option of the original that cb does not offer, and why */
};

extern const struct cb_option cb_options[];
extern const int cb_option_count;

/* Whether the program takes the option. */
bool cb_option_applies(const struct cb_option *option, const struct cb_program *program);

/* The variable's name, such as CB_ROOT_RANK. */
enum { CB_MAX_OPTION_NAME = 40 };
void cb_option_variable(const struct cb_option *option, char name[CB_MAX_OPTION_NAME]);

#endif
