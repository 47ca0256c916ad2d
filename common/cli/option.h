/* The option table.
 *
 * Each option is described once, by a row in options.c or in a tool's own table. Everything else is derived
 * from that row: its parsing, its CB_* environment variable, --help, the man page, shell completion, and its
 * entry in the run record, which is the first record of a --json file. For example,
 *
 *     {"timer", .value = "monotonic|tsc|wtime", CHOICE(method.timer, cb_timer_names),
 *      .help = "the clock to read", REFINES, ALWAYS}
 *
 * gives --timer=tsc and CB_TIMER=tsc, stores the choice in settings->method.timer, and records it as
 * "timer": "tsc".
 *
 * A row names a reader (readers.h), which turns the user's text into a setting. If the reader is not one of
 * the generic ones and the setting is recorded, the row also names a writer (writers.h), which does the
 * reverse. */
#ifndef CB_CLI_OPTION_H
#define CB_CLI_OPTION_H

#include "common/base/error.h"
#include "common/base/json.h"
#include "common/benchmark.h"
#include "common/settings.h"

#include <stddef.h>

/* The suite that an option comes from, which decides how it is spelt. */
enum cb_option_owner {
    CB_NATIVE_OPTION, /* cb's own: --name, which cannot be abbreviated */
    CB_OSU_OPTION,    /* -l, or --name and its abbreviations */
    CB_IMB_OPTION,    /* -name VALUE */
};

/* What an option does to the results. This decides whether the option is in the run record, and what
 * cb_report does when two launches differ in it. */
enum cb_effect {
    CB_CHANGES_RESULT, /* changes what is measured, as --touch does. Launches that differ are never pooled */
    CB_REFINES,        /* changes only the precision, as -i does. cb_report mentions a difference */
    CB_NOTED,          /* is recorded, but cb_report ignores a difference, as with --timeout */
    /* Is not in the run record: it changes only the output (--stats), is recorded in each row (--sizes), or
     * is another spelling of a recorded option (-warm_up). */
    CB_UNSTORED,
};

struct cb_option;

/* Stores an option's value in the settings. `value` is NULL if the user gave none. For a bad value a reader
 * returns false. It may give the reason in `error`; otherwise the message is made from the row's `takes`. */
typedef bool cb_reader(const struct cb_option *option, const char *value, struct cb_settings *settings,
                       struct cb_error *error);

/* Adds the setting to the run record, under `key`. */
typedef void cb_writer(struct cb_json *json, const char *key, const struct cb_settings *settings);

struct cb_option {
    const char *name; /* without dashes */
    char letter;      /* of the short form, or 0 */
    enum cb_option_owner owner;
    bool in_imb_too; /* an option of OSU's that programs with IMB's grammar also take */

    /* A program takes the option if this is NULL, or holds for one of its benchmarks; see applies.h. */
    bool (*applies)(const struct cb_benchmark *benchmark);

    const char *value;     /* the placeholder in --help, such as "N"; NULL for a flag */
    const char *imb_value; /* replaces `value` in programs with IMB's grammar; may be NULL */

    /* Makes the value optional, and lists the ways in which it can begin, separated by spaces. The next word
     * is taken as the value only if it begins so. For example, "-c log:out" has a value, and "-c D D" has
     * none. */
    const char *optional_prefixes;

    const char *takes; /* the allowed values, to complete the error message "it takes ..." */
    const char *help;

    cb_reader *read; /* NULL for -include, -exclude and -input, which grammar_imb.c reads itself */

    /* The arguments of a generic reader */
    size_t offset;              /* of the setting; see CB_AT and CB_OWN */
    bool in_tool_settings;      /* `offset` is in the tool's own struct, not in cb_settings */
    double minimum, maximum;    /* of a number */
    const char *const *choices; /* ends with NULL; the setting is the index of the choice */

    /* The options that cannot be used together with this one, separated by spaces. It is enough to list a
     * conflict in one of the two rows. If one is a variable and the other is on the command line, the
     * variable is ignored instead. */
    const char *excludes;

    /* Further options that, on the command line, cause this option's variable to be ignored. */
    const char *yields_to;

    enum cb_effect effect;
    const char *key;    /* in the run record; by default the name, with underscores for dashes */
    cb_writer *write;   /* not needed with a generic reader */
    bool always_stored; /* recorded even by benchmarks that do not take it, since scripts expect the key */

    bool no_variable;    /* it has no CB_* variable */
    const char *refusal; /* for an option of OSU's that cb does not offer: the reason */
};

/* Where a generic reader stores the value: in cb_settings, or in a tool's own struct. */
#define CB_AT(member) .offset = offsetof(struct cb_settings, member)
#define CB_OWN(type, member) .in_tool_settings = true, .offset = offsetof(type, member)

/* Row number `index`, counting the common options first and then the tool's own. NULL after the last. */
const struct cb_option *cb_option_at(const struct cb_program *program, int index);

/* The first row of that name, which must exist. */
const struct cb_option *cb_option_named(const struct cb_program *program, const char *name);

/* The setting that the row's `offset` points to. */
static inline void *cb_option_field(const struct cb_option *option, const struct cb_settings *settings)
{
    return (char *)(option->in_tool_settings ? settings->own : settings) + option->offset;
}

/* Whether the program takes the option. */
bool cb_option_applies(const struct cb_option *option, const struct cb_program *program);

/* Whether the program's help and man page list the option in the section of `owner`. */
static inline bool cb_option_is_listed(const struct cb_option *option, const struct cb_program *program,
                                       enum cb_option_owner owner)
{
    return option->owner == owner && !option->refusal && cb_option_applies(option, program);
}

enum { CB_MAX_OPTION_NAME = 40 };

/* Writes the name of the option's variable, such as CB_ROOT_RANK for --root-rank. */
void cb_option_variable(const struct cb_option *option, char name[CB_MAX_OPTION_NAME]);

#endif
