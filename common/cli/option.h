/* The option table: one row serves OSU's grammar, IMB's grammar, the CB_* variable, --help and the run
 * record. */
#ifndef CB_CLI_OPTION_H
#define CB_CLI_OPTION_H

#include "common/base/error.h"
#include "common/base/json.h"
#include "common/benchmark.h"
#include "common/settings.h"

#include <stddef.h>

/* Whose option it is, which decides how it is spelt. */
enum cb_owner {
    CB_OURS, /* --name, in full */
    CB_OSUS, /* -l, or --name and its abbreviations */
    CB_IMBS, /* -name VALUE */
};

/* What an option does to a figure. That decides whether it is in the run record, and what cb_report makes of
 * a difference. */
enum cb_effect {
    CB_SHAPES,   /* changes what is measured: launches that differ are never pooled */
    CB_REFINES,  /* changes how well it is known: a difference is named */
    CB_NOTED,    /* is stored, but is no reason for a difference */
    CB_UNSTORED, /* changes only the output, is recorded in each row, or is another spelling of a stored one
                  */
};

struct cb_option;

/* Stores a value, which is NULL if none was given. On a bad one it returns false, and may fill in the error;
 * otherwise the message is made from the row's `takes`. */
typedef bool cb_reader(const struct cb_option *option, const char *value, struct cb_settings *settings,
                       struct cb_error *error);

/* Adds the setting to the run record, under `key`. */
typedef void cb_writer(struct cb_json *json, const char *key, const struct cb_settings *settings);

struct cb_option {
    const char *name;
    char letter;
    enum cb_owner owner;
    bool in_imb_too; /* one of OSU's that programs with IMB's grammar also take */
    bool (*applies)(
        const struct cb_benchmark *benchmark); /* to one of the program's benchmarks; NULL for all */

    const char *value;     /* its name in --help; NULL for a flag */
    const char *imb_value; /* if it is another in programs with IMB's grammar */
    /* If the value may be left out: the ways in which it can begin, separated by spaces. The next word is
     * taken as the value only if it begins so. */
    const char *optional;
    const char *takes; /* what is allowed, to complete "it takes ..." */
    const char *help;

    cb_reader *read; /* NULL for those that IMB's grammar handles itself */
    size_t field;    /* for the general readers: where the value goes, and its range or names */
    bool own;        /* `field` is in the tool's own settings */
    double minimum, maximum;
    const char *const *names;

    /* Names of options. Two that exclude each other are refused together, except that a variable gives way to
     * the command line. A variable also gives way to the options in yields_to. */
    const char *excludes, *yields_to;

    enum cb_effect effect;
    const char *key;  /* in the run record, if not the name with underscores */
    cb_writer *write; /* the general readers need none */
    bool always;      /* stored by benchmarks that do not take it too, since scripts expect the key */

    bool no_variable;
    const char *refusal; /* an option of the original that cb does not offer, and why */
};

/* Where a general reader stores: among the common settings, or in a tool's own struct. */
#define CB_AT(member) .field = offsetof(struct cb_settings, member)
#define CB_OWN(type, member) .own = true, .field = offsetof(type, member)

/* Row number `index` of the common options and then the program's own; NULL after the last. */
const struct cb_option *cb_option_at(const struct cb_program *program, int index);

/* The first row of that name, which must exist. */
const struct cb_option *cb_option_named(const struct cb_program *program, const char *name);

static inline void *cb_option_field(const struct cb_option *option, const struct cb_settings *settings)
{
    return (char *)(option->own ? settings->own : settings) + option->field;
}

/* Whether the program takes the option. */
bool cb_option_applies(const struct cb_option *option, const struct cb_program *program);

/* The variable's name, such as CB_ROOT_RANK. */
enum { CB_MAX_OPTION_NAME = 40 };
void cb_option_variable(const struct cb_option *option, char name[CB_MAX_OPTION_NAME]);

#endif
