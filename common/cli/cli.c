#include "common/cli/cli.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/cli/parser.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

/* What no single option can check or decide. */
static bool reconcile(struct cb_settings *settings, struct cb_error *error)
{
    if (settings->method.cache_bytes != CB_UNSET) {
        if (settings->method.touch != CB_TOUCH_DEFAULT && settings->method.touch != CB_TOUCH_COLD)
            return cb_fail(error, "-off_cache means --touch=cold, not --touch=%s: leave out one of them",
                           cb_touch_names[settings->method.touch]);
        settings->method.touch = CB_TOUCH_COLD;
    }
    if (settings->method.validate && settings->layout.kind != CB_LAYOUT_PLAIN)
        return cb_fail(error, "-c cannot check derived datatypes: leave out -c, or %s",
                       settings->layout.kind < CB_LAYOUT_CONTIGUOUS ? "-contig_type" : "-D");
    if (settings->chosen.part == CB_IMB_P2P) {
        settings->sizes.with_zero &= !settings->sizes.from_power;
        if (settings->method.classic && settings->method.pause_us == CB_UNSET && !settings->method.pause)
            settings->method.pause_us = 100000;
    }
    if (settings->method.shuffle && settings->method.shuffle_seed == CB_UNSET)
        settings->method.shuffle_seed = (uint32_t)cb_mix((uint64_t)time(NULL) << 24 ^ (uint64_t)getpid());
    return true;
}

/* One variable serves a script that runs both suites: the other suite's programs print as their originals do.
 */
static bool settle_layout(struct cb_parser *parser)
{
    int *like = &parser->settings->output.like;
    bool imb = cb_dialect_of(parser->program) == CB_IMB;
    if (!*like || imb == (*like == CB_LIKE_IMB))
        return true;
    if (cb_parser_overruled(parser, cb_option_named(parser->program, "like")))
        return cb_fail(parser->error, "--like=%s: %s stands in for %s", cb_like_names[*like],
                       parser->program->name,
                       imb ? "IMB; use --like=imb" : "OSU; use osu-7.5, osu-7.4 or osu-5");
    *like = imb ? CB_LIKE_IMB : CB_LIKE_OSU_7_5;
    return true;
}

bool cb_cli_parse(const struct cb_program *program, char **argv, char **environment,
                  struct cb_settings *settings, struct cb_error *error)
{
    cb_settings_init(settings);
    const char *name = !argv[0] ? "" : strrchr(argv[0], '/') ? strrchr(argv[0], '/') : argv[0];
    settings->chosen.part = !program->part && strcasestr(name, "NBC") ? CB_IMB_NBC : program->part;
    settings->chosen.gpu = cb_dialect_of(program) == CB_IMB && strstr(name, "-GPU");
    struct cb_parser parser = {
        .program = program, .settings = settings, .error = error, .words = argv + (argv[0] != NULL)};
    while (cb_option_at(program, parser.option_count))
        parser.option_count++;
    parser.options = cb_alloc(parser.option_count, sizeof *parser.options);
    for (int i = 0; i < parser.option_count; i++)
        parser.options[i].row = cb_option_at(program, i);
    const struct cb_tool *tool = program->tool;
    if (tool && tool->own_bytes)
        settings->own = memcpy(cb_alloc(1, tool->own_bytes), tool->own_defaults, tool->own_bytes);

    bool ok = cb_dialect_of(program) == CB_IMB ? cb_parse_imb(&parser) : cb_parse_osu(&parser);
    /* A bad variable must not stand between the user and the help that explains it. */
    if (ok && !settings->help && !settings->version)
        ok = cb_parse_variables(&parser, environment) && reconcile(settings, error);
    parser.error = &(struct cb_error){0};
    if (ok && settings->version)
        cb_parse_variables(&parser, environment); /* for the release that the title names */
    parser.error = error;
    ok = ok && settle_layout(&parser);
    if (ok && program->refusal && !settings->help && !settings->version && !settings->list)
        ok = cb_fail(error, "%s", program->refusal);
    free(parser.options);
    return ok;
}
