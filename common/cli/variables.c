/* Reads options from CB_* environment variables, such as CB_TIMEOUT=60 for --timeout=60. */
#include "common/cli/parser.h"

#include "common/base/text.h"
#include "common/cli/scan.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool set_option(struct cb_parser *parser, const struct cb_option *option, const char *name,
                       const char *value)
{
    /* In CB_TAIL_LAT=1 or CB_SHUFFLE=0, the value turns the option on or off. It is not the optional
     * percentile or seed. */
    bool on;
    if (option->optional_prefixes && cb_scan_switch(value, &on))
        return !on || cb_parser_set(parser, option, name, NULL, CB_FROM_VARIABLE);
    return cb_parser_set(parser, option, name, value, CB_FROM_VARIABLE);
}

/* Whether `typed` is `meant` with a typing error, or with another ending, as VALIDATE is for VALIDATION. Both
 * are without CB_. The limits keep the variables of other software from matching by chance. */
static bool is_near_miss(const char *typed, const char *meant)
{
    enum { MIN_NAME = 4, MIN_STEM = 6, MAX_ENDING = 4 };
    size_t stem = 0;
    while (typed[stem] && toupper((unsigned char)typed[stem]) == meant[stem])
        stem++;
    bool same_stem = stem >= MIN_STEM && strlen(typed + stem) <= MAX_ENDING &&
                     strlen(meant + stem) <= MAX_ENDING && !strchr(typed + stem, '_') &&
                     !strchr(meant + stem, '_');
    return same_stem || (strlen(meant) >= MIN_NAME && cb_text_resembles(typed, meant));
}

static bool read_variable(struct cb_parser *parser, const char *name, const char *value)
{
    bool known = false;
    char meant[CB_MAX_OPTION_NAME] = "";
    for (int i = 0; i < parser->option_count; i++) {
        const struct cb_option *option = parser->options[i].row;
        char option_variable[CB_MAX_OPTION_NAME];
        cb_option_variable(option, option_variable);
        if (option->no_variable || option->refusal)
            continue;
        bool applies = cb_option_applies(option, parser->program);
        if (strcmp(name, option_variable) == 0) {
            known = true;
            if (applies)
                return set_option(parser, option, name, value);
        } else if ((applies || option->owner == CB_NATIVE_OPTION) &&
                   is_near_miss(name + 3, option_variable + 3) &&
                   /* No mistake if a script passes its own variable on, as in --timeout=$CB_TIMEOUTS. */
                   !cb_parser_is_overridden(parser, option)) {
            memcpy(meant, option_variable, sizeof meant);
        }
    }
    /* Other software may use the prefix, so only a near miss is an error. */
    return known || !meant[0] || cb_fail(parser->error, "unknown variable %s: did you mean %s?", name, meant);
}

bool cb_parse_variables(struct cb_parser *parser, char **environment)
{
    for (; *environment; environment++) {
        const char *equals = strchr(*environment, '=');
        if (!cb_text_after(*environment, "CB_") || !equals || equals[1] == '\0')
            continue;
        char name[100];
        snprintf(name, sizeof name, "%.*s", (int)(equals - *environment), *environment);
        if (!read_variable(parser, name, equals + 1))
            return false;
    }
    return true;
}
