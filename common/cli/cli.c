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
    if (settings->cache_bytes != CB_UNSET) {
        if (settings->touch != CB_TOUCH_DEFAULT && settings->touch != CB_TOUCH_COLD)
            return cb_fail(error, "-off_cache means --touch=cold, not --touch=%s: leave out one of them",
                           cb_touch_names[settings->touch]);
        settings->touch = CB_TOUCH_COLD;
    }
    if (settings->validate && settings->layout != CB_LAYOUT_PLAIN)
        return cb_fail(error, "-c cannot check derived datatypes: leave out -c, or %s",
                       settings->layout < CB_LAYOUT_CONTIGUOUS ? "-contig_type" : "-D");
    if (settings->shuffle && settings->shuffle_seed == CB_UNSET)
        settings->shuffle_seed = (uint32_t)cb_mix((uint64_t)time(NULL) << 24 ^ (uint64_t)getpid());
    return true;
}

bool cb_cli_parse(const struct cb_program *program, char **argv, char **environment,
                  struct cb_settings *settings, struct cb_error *error)
{
    cb_settings_init(settings);
    settings->nbc = argv[0] && strcasestr(strrchr(argv[0], '/') ? strrchr(argv[0], '/') : argv[0], "NBC");
    struct cb_parser parser = {
        .program = program, .settings = settings, .error = error, .words = argv + (argv[0] != NULL)};
    parser.given = cb_alloc(cb_option_count, sizeof *parser.given);

    bool ok = cb_dialect_of(program) == CB_IMB ? cb_parse_imb(&parser) : cb_parse_osu(&parser);
    /* A bad variable must not stand between the user and the help that explains it. */
    if (ok && !settings->help && !settings->version)
        ok = cb_parse_variables(&parser, environment) && reconcile(settings, error);
    free(parser.given);
    return ok;
}
