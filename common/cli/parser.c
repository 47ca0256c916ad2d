#include "common/cli/parser.h"

#include "common/base/text.h"
#include "common/cli/readers.h"

#include <stdio.h>
#include <string.h>

/* Says which values the option takes, for an error message. */
static void describe_values(const struct cb_option *option, char *text, size_t capacity)
{
    if (option->takes)
        snprintf(text, capacity, "%s", option->takes);
    else if (option->read == cb_read_count)
        snprintf(text, capacity, "a whole number from %.0f to %.0f", option->minimum, option->maximum);
    else if (option->read == cb_read_real)
        snprintf(text, capacity, "a number from %g to %g", option->minimum, option->maximum);
    else
        snprintf(text, capacity, "%s", option->value);
}

static bool exclude_each_other(const struct cb_option *a, const struct cb_option *b)
{
    return cb_text_lists(a->excludes, b->name) || cb_text_lists(b->excludes, a->name);
}

bool cb_parser_is_overridden(const struct cb_parser *parser, const struct cb_option *option)
{
    for (int i = 0; i < parser->option_count; i++) {
        const struct cb_option *other = parser->options[i].row;
        if (parser->options[i].source == CB_FROM_COMMAND &&
            (other == option || exclude_each_other(option, other) ||
             cb_text_lists(option->yields_to, other->name)))
            return true;
    }
    return false;
}

bool cb_parser_set(struct cb_parser *parser, const struct cb_option *option, const char *spelling,
                   const char *value, enum cb_source source)
{
    /* CB_LABEL adds to the labels on the command line. Ignoring it would lose data. */
    bool accumulates = option->read == cb_read_label;
    if (source == CB_FROM_VARIABLE && !accumulates && cb_parser_is_overridden(parser, option))
        return true;
    for (int i = 0; i < parser->option_count; i++)
        if (parser->options[i].source == source && exclude_each_other(option, parser->options[i].row))
            return cb_fail(parser->error, "%s cannot be used together with %s: leave out one of them",
                           spelling, parser->options[i].spelling);

    struct cb_error why = {0};
    if (!option->read(option, value, parser->settings, &why)) {
        char allowed[200];
        describe_values(option, allowed, sizeof allowed);
        if (why.status != CB_OK)
            return cb_fail(parser->error, "%s '%.300s': %s", spelling, value, why.text);
        return cb_fail(parser->error, "%s '%.300s' is not valid: it takes %s", spelling, value, allowed);
    }
    struct cb_given *given = parser->options;
    while (given->row != option)
        given++;
    given->source = source;
    snprintf(given->spelling, sizeof given->spelling, "%s", spelling);
    return true;
}

bool cb_parser_take(struct cb_parser *parser, const struct cb_option *option, const char *spelling,
                    const char *attached)
{
    if (option->refusal)
        return cb_fail(parser->error, "%s is not available: %s", spelling, option->refusal);
    if (!attached && option->optional_prefixes && *parser->words &&
        cb_text_begins_with_any(*parser->words, option->optional_prefixes))
        attached = *parser->words++;
    if (!attached && option->value && !option->optional_prefixes) {
        /* "--json --stats" is a forgotten value, not a file called --stats. */
        if (!*parser->words || cb_text_after(*parser->words, "--")) {
            char allowed[200];
            describe_values(option, allowed, sizeof allowed);
            return cb_fail(parser->error, "%s needs a value: %s", spelling, allowed);
        }
        attached = *parser->words++;
    }
    return cb_parser_set(parser, option, spelling, attached, CB_FROM_COMMAND);
}

const struct cb_option *cb_parser_find_letter(const struct cb_parser *parser, char letter)
{
    for (int i = 0; i < parser->option_count; i++)
        if (parser->options[i].row->letter == letter &&
            cb_option_applies(parser->options[i].row, parser->program))
            return parser->options[i].row;
    return NULL;
}

/* Explains why no option has this name, and suggests a similar one if there is any. */
static bool refuse_long_option(const struct cb_parser *parser, const char *name)
{
    const struct cb_program *program = parser->program;
    const struct cb_option *similar = NULL;
    for (int i = 0; i < parser->option_count; i++) {
        const struct cb_option *option = parser->options[i].row;
        if (!cb_option_applies(option, program)) {
            if (strcmp(option->name, name) == 0)
                return cb_fail(parser->error, "--%s does not apply to %s; see --help", name, program->name);
        } else if (!similar && !option->refusal &&
                   (cb_text_resembles(name, option->name) || (*name && cb_text_after(option->name, name)))) {
            similar = option;
        }
    }
    if (similar)
        return cb_fail(parser->error, "unknown option --%s: did you mean %s%s?", name,
                       similar->owner == CB_IMB_OPTION ? "-" : "--", similar->name);
    return cb_fail(parser->error, "unknown option --%s; see --help", name);
}

bool cb_parser_long_option(struct cb_parser *parser, const char *word)
{
    int length = (int)strcspn(word, "=");
    char spelling[100];
    snprintf(spelling, sizeof spelling, "%.*s", length, word);
    const char *name = spelling + 2, *attached = word[length] ? word + length + 1 : NULL;

    /* The first two options that the name abbreviates. */
    const struct cb_option *first = NULL, *second = NULL;
    for (int i = 0; i < parser->option_count; i++) {
        const struct cb_option *option = parser->options[i].row;
        if (option->owner == CB_IMB_OPTION || !cb_option_applies(option, parser->program))
            continue;
        if (strcmp(option->name, name) == 0)
            return cb_parser_take(parser, option, spelling, attached);
        /* Only OSU's options can be abbreviated. Otherwise a new option of cb's could make an abbreviation in
         * an existing script ambiguous. */
        if (option->owner == CB_OSU_OPTION && cb_dialect_of(parser->program) == CB_OSU && *name &&
            cb_text_after(option->name, name))
            *(first ? &second : &first) = option;
    }
    if (second)
        return cb_fail(parser->error, "%s is ambiguous: it could be --%s or --%s", spelling, first->name,
                       second->name);
    return first ? cb_parser_take(parser, first, spelling, attached) : refuse_long_option(parser, name);
}
