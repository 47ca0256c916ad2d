/* OSU's grammar: GNU getopt's, with up to two words that say where the buffers are, or a tool's operands. */
#include "common/cli/parser.h"

#include "common/base/text.h"
#include "common/cli/scan.h"
#include "common/cli/selection.h"

#include <stdio.h>
#include <string.h>

/* "-classic" would otherwise be read as -c with the value "lassic". */
static bool check_dashes(const struct cb_parser *parser, const char *word)
{
    for (int i = 0; i < parser->option_count; i++) {
        const char *rest = cb_text_after(word + 1, parser->options[i].row->name);
        if (parser->options[i].row->owner == CB_OURS && rest && (*rest == '\0' || *rest == '='))
            return cb_fail(parser->error, "%s needs two dashes: --%s", word, parser->options[i].row->name);
    }
    return true;
}

static bool short_options(struct cb_parser *parser, const char *word)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const char spelling[] = {'-', *letter, '\0'};
        const struct cb_option *option = cb_parser_letter(parser, *letter);
        if (!option)
            return cb_fail(parser->error, "%s is not an option of %s; see --help", spelling,
                           parser->program->name);
        if (option->value)
            return cb_parser_take(parser, option, spelling, letter[1] ? letter + 1 : NULL);
        if (!cb_parser_take(parser, option, spelling, NULL))
            return false;
    }
    return true;
}

static bool buffer_place(struct cb_parser *parser, const char *word)
{
    struct cb_gpu_settings *gpu = &parser->settings->gpu;
    if (!cb_text_lists("H D M MH MD", word) || gpu->word_count == 2)
        return cb_fail(parser->error, "unexpected argument '%.300s': sizes go after -m, as in -m 8:1024",
                       word);
    gpu->words[gpu->word_count++] = word[0] == 'H'   ? CB_ON_HOST
                                    : word[0] == 'D' ? CB_ON_DEVICE
                                    : word[1] == 'D' ? CB_MANAGED_ON_DEVICE
                                                     : CB_MANAGED_ON_HOST;
    return true;
}

static bool operands(struct cb_parser *parser, const char *word)
{
    struct cb_settings *settings = parser->settings;
    for (struct cb_fields fields = cb_fields(word, ','); cb_fields_next(&fields);) {
        if (settings->chosen.count == CB_MAX_CHOSEN)
            return cb_fail(parser->error, "more than %d operations are named", CB_MAX_CHOSEN);
        if (!cb_operand_find(parser->program->tool->operands, fields.field[0] ? fields.field : word,
                             &settings->chosen.list[settings->chosen.count++], parser->error))
            return false;
    }
    return true;
}

/* Whether the word is an option that the program takes, or could be meant for one of cb's own. */
static bool concerns_cb(const struct cb_parser *parser, const char *word)
{
    char name[CB_MAX_OPTION_NAME];
    const char *bare = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
    for (int i = 0; i < parser->option_count && word[0] == '-'; i++) {
        const struct cb_option *option = parser->options[i].row;
        bool named =
            strcmp(name, option->name) == 0 || (option->letter && word[1] == option->letter && !word[2]);
        /* A short name resembles too many of a harness's words. */
        bool meant = named || (strlen(option->name) >= 6 && cb_text_resembles(name, option->name));
        if (option->owner == CB_OURS ? meant : named && cb_option_applies(option, parser->program))
            return true;
    }
    return false;
}

bool cb_parse_osu(struct cb_parser *parser)
{
    bool ok = true, options_ended = false;
    const struct cb_tool *tool = parser->program->tool;
    parser->settings->chosen.count = parser->program->benchmark_count;
    while (ok && *parser->words) {
        const char *word = *parser->words++;
        if (tool && tool->ignores_others && !concerns_cb(parser, word))
            continue;
        if (options_ended || word[0] != '-' || word[1] == '\0')
            ok = tool && tool->operands ? operands(parser, word) : buffer_place(parser, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (word[1] == '-')
            ok = cb_parser_long_option(parser, word);
        else
            ok = check_dashes(parser, word) && short_options(parser, word);
    }
    return ok;
}
