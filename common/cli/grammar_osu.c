/* OSU's grammar, which is that of GNU getopt_long. Words that are not options say where the buffers are, as
 * in "cb_bw D D". In a tool, they name operations instead, as in "cb_run bcast reduce". */
#include "common/cli/parser.h"

#include "common/base/text.h"
#include "common/cli/scan.h"
#include "common/cli/selection.h"

#include <stdio.h>
#include <string.h>

/* Refuses one of cb's long options with a single dash. "-classic" would otherwise be read as -c with the
 * value "lassic". */
static bool check_dashes(const struct cb_parser *parser, const char *word)
{
    for (int i = 0; i < parser->option_count; i++) {
        const char *rest = cb_text_after(word + 1, parser->options[i].row->name);
        if (parser->options[i].row->owner == CB_NATIVE_OPTION && rest && (*rest == '\0' || *rest == '='))
            return cb_fail(parser->error, "%s needs two dashes: --%s", word, parser->options[i].row->name);
    }
    return true;
}

/* Reads a word such as -f, -fl or -fi100. The first letter that takes a value takes the rest of the word. */
static bool read_short_options(struct cb_parser *parser, const char *word)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const char spelling[] = {'-', *letter, '\0'};
        const struct cb_option *option = cb_parser_find_letter(parser, *letter);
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

/* H is host memory and D device memory. M or MH is managed memory on the host, and MD on the device. */
static bool read_buffer_place(struct cb_parser *parser, const char *word)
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

static bool read_operands(struct cb_parser *parser, const char *word)
{
    struct cb_chosen *chosen = &parser->settings->chosen;
    for (struct cb_fields fields = cb_fields(word, ','); cb_fields_next(&fields);) {
        if (chosen->count == CB_MAX_CHOSEN)
            return cb_fail(parser->error, "more than %d operations are named", CB_MAX_CHOSEN);
        if (!cb_operand_find(parser->program->tool->operands, fields.field[0] ? fields.field : word,
                             &chosen->list[chosen->count++], parser->error))
            return false;
    }
    return true;
}

/* osu_init and osu_hello ignore all arguments, so their replacements ignore a word unless this returns true:
 * the word is an option that the program takes, or it looks like one of cb's own. */
static bool is_meant_for_cb(const struct cb_parser *parser, const char *word)
{
    char name[CB_MAX_OPTION_NAME];
    const char *bare = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
    for (int i = 0; i < parser->option_count && word[0] == '-'; i++) {
        const struct cb_option *option = parser->options[i].row;
        bool named =
            strcmp(name, option->name) == 0 || (option->letter && word[1] == option->letter && !word[2]);
        /* A short name, such as "op", is one typing error away from too many unrelated words. */
        enum { MIN_NAME_LENGTH = 6 };
        bool meant =
            named || (strlen(option->name) >= MIN_NAME_LENGTH && cb_text_resembles(name, option->name));
        if (option->owner == CB_NATIVE_OPTION ? meant : named && cb_option_applies(option, parser->program))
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
        if (tool && tool->ignores_others && !is_meant_for_cb(parser, word))
            continue;
        if (options_ended || word[0] != '-' || word[1] == '\0')
            ok = tool && tool->operands ? read_operands(parser, word) : read_buffer_place(parser, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (word[1] == '-')
            ok = cb_parser_long_option(parser, word);
        else
            ok = check_dashes(parser, word) && read_short_options(parser, word);
    }
    return ok;
}
