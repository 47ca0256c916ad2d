/* Turns a command line and an environment into settings. Makes no MPI call.
 *
 * cb's programs replace OSU's and IMB's, so there are two grammars, and each program uses one of them:
 *
 *   grammar_osu.c   cb_bcast -m 8:1024 --iterations=100
 *   grammar_imb.c   cb_imb Bcast -msglog 3:10 -iter 100
 *
 * A grammar only splits the words and finds their rows in the option table (option.h). From there on, both
 * share parser.c and fill the same settings. The CB_* variables are read after the command line, which
 * overrides them. Last, cli.c checks the settings that depend on each other. */
#ifndef CB_CLI_CLI_H
#define CB_CLI_CLI_H

#include "common/base/error.h"
#include "common/benchmark.h"
#include "common/settings.h"

#include <stdio.h>

/* `argv` and `environment` both end with NULL. The caller frees the settings, even after a failure. */
bool cb_cli_parse(const struct cb_program *program, char **argv, char **environment,
                  struct cb_settings *settings, struct cb_error *error);

void cb_cli_help(FILE *out, const struct cb_program *program);

/* Prints the names of the program's benchmarks, for IMB's -list. */
void cb_cli_list(FILE *out, const struct cb_program *program);

#endif
