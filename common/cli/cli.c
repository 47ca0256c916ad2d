#include "common/cli/cli.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/cli/parser.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

/* IMB-P2P's default for -pause, which --classic restores. */
enum { CLASSIC_P2P_PAUSE_US = 100000 };

/* Makes the checks and decisions that depend on several options. */
static bool reconcile(struct cb_settings *settings, struct cb_error *error)
{
    struct cb_method_settings *method = &settings->method;
    if (method->cache_bytes != CB_UNSET) {
        if (method->touch != CB_TOUCH_DEFAULT && method->touch != CB_TOUCH_COLD)
            return cb_fail(error, "-off_cache means --touch=cold, not --touch=%s: leave out one of them",
                           cb_touch_names[method->touch]);
        method->touch = CB_TOUCH_COLD;
    }
    if (method->validate && settings->layout.kind != CB_LAYOUT_PLAIN)
        return cb_fail(error, "-c cannot check derived datatypes: leave out -c, or %s",
                       settings->layout.kind < CB_LAYOUT_CONTIGUOUS ? "-contig_type" : "-D");
    if (settings->chosen.part == CB_IMB_P2P) {
        /* In IMB-P2P, -msglog LO:HI starts at 2^LO. IMB's other programs add size 0. */
        settings->sizes.with_zero &= !settings->sizes.from_power;
        if (method->classic && method->pause_us == CB_UNSET && !method->pause)
            method->pause_us = CLASSIC_P2P_PAUSE_US;
    }
    if (method->shuffle && method->shuffle_seed == CB_UNSET)
        method->shuffle_seed = (uint32_t)cb_mix((uint64_t)time(NULL) << 24 ^ (uint64_t)getpid());
    return true;
}

/* Handles a --like that names the other suite, such as --like=imb for cb_bcast. On the command line that is
 * an error. As a variable it selects the layout of the program's own suite, so that a script that runs both
 * suites needs to set CB_LIKE only once. */
static bool reconcile_like(struct cb_parser *parser)
{
    int *like = &parser->settings->output.like;
    bool imb = cb_dialect_of(parser->program) == CB_IMB;
    if (!*like || imb == (*like == CB_LIKE_IMB))
        return true;
    if (cb_parser_is_overridden(parser, cb_option_named(parser->program, "like")))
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
    /* Scripts call cb_imb through links such as IMB-NBC and IMB-MPI1-GPU, and the name selects the
     * defaults. */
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
    /* --help must work even if a variable is wrong, since the help explains how to correct it. */
    if (ok && !settings->help && !settings->version)
        ok = cb_parse_variables(&parser, environment) && reconcile(settings, error);
    if (ok && settings->version) {
        /* CB_LIKE changes the version that is printed. Errors in variables are ignored here too. */
        parser.error = &(struct cb_error){0};
        cb_parse_variables(&parser, environment);
        parser.error = error;
    }
    ok = ok && reconcile_like(&parser);
    if (ok && program->refusal && !settings->help && !settings->version && !settings->list)
        ok = cb_fail(error, "%s", program->refusal);
    free(parser.options);
    return ok;
}
