/* Options as CB_* environment variables. */
#include "common/cli/parser.h"

#include "common/base/text.h"
#include "common/cli/scan.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool set(struct cb_parser *parser, const struct cb_option *option, const char *name, const char *value)
{
    /* As in CB_TAIL_LAT=1 or CB_SHUFFLE=0, a word for on or off is not the optional value. */
    bool on;
    if (option->optional && cb_scan_switch(value, &on))
        return !on || cb_parser_set(parser, option, name, NULL, CB_FROM_VARIABLE);
    return cb_parser_set(parser, option, name, value, CB_FROM_VARIABLE);
}

/* A slip of the fingers, or another form of the word, as VALIDATE is of VALIDATION. Both are without CB_. */
static bool is_near_miss(const char *typed, const char *meant)
{
    enum { SHORTEST_NAME = 4, SHORTEST_STEM = 6, LONGEST_ENDING = 4 };
    size_t stem = 0;
    while (typed[stem] && toupper((unsigned char)typed[stem]) == meant[stem])
        stem++;
    bool same_stem = stem >= SHORTEST_STEM && strlen(typed + stem) <= LONGEST_ENDING &&
                     strlen(meant + stem) <= LONGEST_ENDING && !strchr(typed + stem, '_') &&
                     !strchr(meant + stem, '_');
    return same_stem || (strlen(meant) >= SHORTEST_NAME && cb_text_resembles(typed, meant));
}

static bool variable(struct cb_parser *parser, const char *name, const char *value)
{
    bool known = false;
    char meant[CB_MAX_OPTION_NAME] = "";
    for (int i = 0; i < parser->option_count; i++) {
        const struct cb_option *option = parser->options[i].row;
        char own_name[CB_MAX_OPTION_NAME];
        cb_option_variable(option, own_name);
        if (option->no_variable || option->refusal)
            continue;
        bool applies = cb_option_applies(option, parser->program);
        if (strcmp(name, own_name) == 0) {
            known = true;
            if (applies)
                return set(parser, option, name, value);
        } else if ((applies || option->owner == CB_OURS) && is_near_miss(name + 3, own_name + 3) &&
                   /* A script may keep its own variable, and pass the value as the option. */
                   !cb_parser_overruled(parser, option)) {
            memcpy(meant, own_name, sizeof meant);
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
        if (!variable(parser, name, equals + 1))
            return false;
    }
    return true;
}
