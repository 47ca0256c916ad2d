/* IMB's grammar: "-option value" and benchmark names, in any order. Harnesses pass options that IMB does not
 * know and count on it running anyway, so those get a note. One that could be a mistyped check never passes.
 */
#include "common/cli/parser.h"

#include "common/base/text.h"
#include "common/cli/scan.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

struct words_seen {
    bool benchmark_named;
    bool after_unknown_option; /* the next word may be its value */
    char stray[128];           /* the first other word that names no benchmark */
};

static bool note_unknown(struct cb_parser *parser, const char *word)
{
    char *notes = parser->settings->unknown_words;
    size_t used = strlen(notes);
    if (used + strlen(word) + 2 > sizeof parser->settings->unknown_words)
        return cb_fail(parser->error, "too many unknown words, such as '%.100s'; see --help", word);
    cb_text_append(notes, sizeof parser->settings->unknown_words, "%s", word);
    cb_text_one_line(notes + used);
    cb_text_append(notes, sizeof parser->settings->unknown_words, "\n");
    return true;
}

static const struct cb_option *find_option(const struct cb_parser *parser, const char *name)
{
    if (strcmp(name, "help") == 0 || strlen(name) == 1)
        return cb_parser_letter(parser, name[0]);
    for (int i = 0; i < cb_option_count; i++)
        if (cb_options[i].owner == CB_IMBS && strcmp(cb_options[i].name, name) == 0)
            return &cb_options[i];
    return NULL;
}

static bool one_dash_word(struct cb_parser *parser, const char *word, struct words_seen *seen)
{
    int length = (int)strcspn(word + 1, "=");
    char name[100];
    snprintf(name, sizeof name, "%.*s", length, word + 1);
    const char *attached = word[1 + length] ? word + 2 + length : NULL;
    const struct cb_option *option = find_option(parser, name);
    if (option && attached)
        return cb_fail(parser->error, "%.300s: write the value as a separate word: -%s %.300s", word, name,
                       attached);
    if (option)
        return cb_parser_take(parser, option, word, NULL);

    for (int i = 0; i < cb_option_count; i++) {
        option = &cb_options[i];
        if (option->owner == CB_OURS ? cb_text_resembles(name, option->name)
                                     : option->in_imb_too && strcmp(name, option->name) == 0)
            return cb_fail(parser->error,
                           "%.300s is not one of IMB's options: did you mean --%s, with two dashes?", word,
                           option->name);
    }
    option = name[0] && strchr("0123456789:", name[1]) ? cb_parser_letter(parser, name[0]) : NULL;
    if (option && option->value)
        return cb_fail(parser->error, "%.300s: write the value as a separate word: -%c %s", word, name[0],
                       name + 1);
    seen->after_unknown_option = true;
    return note_unknown(parser, word);
}

static bool names(struct cb_parser *parser, const char *word, bool may_be_value, struct words_seen *seen)
{
    for (struct cb_fields fields = cb_fields(word, ','); cb_fields_next(&fields);) {
        bool known = false;
        for (int i = 0; i < parser->program->benchmark_count; i++)
            known |= strcasecmp(fields.field, parser->program->benchmarks[i].title) == 0;
        seen->benchmark_named |= known;
        if (known)
            continue;
        const char *unknown = fields.field[0] ? fields.field : word;
        if (!may_be_value && !seen->stray[0])
            snprintf(seen->stray, sizeof seen->stray, "%s", unknown);
        if (!note_unknown(parser, unknown))
            return false;
    }
    return true;
}

static bool refuse_name(const struct cb_parser *parser, const char *word)
{
    const struct cb_program *program = parser->program;
    for (int i = 0; i < program->benchmark_count; i++)
        if (cb_text_resembles(word, program->benchmarks[i].title))
            return cb_fail(parser->error, "unknown benchmark '%s': did you mean %s?", word,
                           program->benchmarks[i].title);
    return cb_fail(parser->error, "'%s' is not a benchmark of %s; see --help", word, program->name);
}

bool cb_parse_imb(struct cb_parser *parser)
{
    struct words_seen seen = {0};
    bool ok = true;
    while (ok && *parser->words) {
        const char *word = *parser->words++;
        bool may_be_value = seen.after_unknown_option;
        seen.after_unknown_option = false;
        if (cb_text_after(word, "--"))
            ok = cb_parser_long_option(parser, word);
        else if (word[0] == '-' && word[1])
            ok = one_dash_word(parser, word, &seen);
        else
            ok = names(parser, word, may_be_value, &seen);
    }
    if (ok && seen.stray[0] && !seen.benchmark_named && !parser->settings->help)
        return refuse_name(parser, seen.stray);
    return ok;
}
