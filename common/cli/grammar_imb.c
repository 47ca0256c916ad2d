/* IMB's grammar: "-option value" and names of benchmarks, in any order.
 *
 * IMB prints a note about an unknown option and runs anyway. Test harnesses rely on that, so cb does the
 * same. The exception is a word that looks like one of cb's own options. If "-expect efa" were ignored, the
 * user would believe that a check had passed, so it is refused. */
#include "common/cli/parser.h"

#include "common/base/text.h"
#include "common/cli/list_file.h"
#include "common/cli/selection.h"

#include <stdio.h>
#include <string.h>

static bool add_name_from_file(const char *line, void *selection, struct cb_error *error)
{
    return cb_selection_add(selection, CB_NAME_LIST, line, false, error);
}

/* Reads -include, -exclude or -input. */
static bool read_selection_option(struct cb_parser *parser, const struct cb_option *option,
                                  struct cb_selection *selection)
{
    const char *value = *parser->words;
    if (!value || value[0] == '-')
        return cb_fail(parser->error, "-%s needs a value: %s", option->name, option->value);
    parser->words++;
    if (strcmp(option->name, "input") != 0)
        return cb_selection_add(selection,
                                strcmp(option->name, "include") == 0 ? CB_INCLUDE_LIST : CB_EXCLUDE_LIST,
                                value, false, parser->error);
    struct cb_error why = {0};
    return cb_list_file_read(value, add_name_from_file, selection, &why) ||
           cb_fail(parser->error, "-input '%.300s': %s", value, why.text);
}

/* The option that IMB's grammar spells with one dash and this name, or NULL. */
static const struct cb_option *find_option(const struct cb_parser *parser, const char *name)
{
    if (strcmp(name, "help") == 0 || strlen(name) == 1)
        return cb_parser_find_letter(parser, name[0]);
    for (int i = 0; i < parser->option_count; i++)
        if (parser->options[i].row->owner == CB_IMB_OPTION &&
            strcmp(parser->options[i].row->name, name) == 0 &&
            cb_option_applies(parser->options[i].row, parser->program))
            return parser->options[i].row;
    return NULL;
}

/* Sets *unknown if the word is an unknown option that is let pass. The next word may then be its value. */
static bool read_one_dash_word(struct cb_parser *parser, const char *word, struct cb_selection *selection,
                               bool *unknown)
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
        return option->read ? cb_parser_take(parser, option, word, NULL)
                            : read_selection_option(parser, option, selection);

    for (int i = 0; i < parser->option_count; i++) {
        option = parser->options[i].row;
        if (option->owner == CB_NATIVE_OPTION ? cb_text_resembles(name, option->name)
                                              : option->in_imb_too && strcmp(name, option->name) == 0)
            return cb_fail(parser->error,
                           "%.300s is not one of IMB's options: did you mean --%s, with two dashes?", word,
                           option->name);
    }
    /* A value attached in OSU's style, as in -m8:1024, must not pass as an unknown option. */
    option = name[0] && strchr("0123456789:", name[1]) ? cb_parser_find_letter(parser, name[0]) : NULL;
    if (option && option->value)
        return cb_fail(parser->error, "%.300s: write the value as a separate word: -%c %s", word, name[0],
                       name + 1);
    *unknown = true;
    return cb_selection_add_unknown(selection, word, parser->error);
}

bool cb_parse_imb(struct cb_parser *parser)
{
    struct cb_selection selection = {.program = parser->program, .chosen = &parser->settings->chosen};
    bool ok = true, after_unknown_option = false;
    while (ok && *parser->words) {
        const char *word = *parser->words++;
        bool may_be_value = after_unknown_option;
        after_unknown_option = false;
        if (cb_text_after(word, "--"))
            ok = cb_parser_long_option(parser, word);
        else if (word[0] == '-' && word[1])
            ok = read_one_dash_word(parser, word, &selection, &after_unknown_option);
        else
            ok = cb_selection_add(&selection, CB_NAME_LIST, word, may_be_value, parser->error);
    }
    return ok && (parser->settings->help || cb_selection_finish(&selection, parser->error));
}
