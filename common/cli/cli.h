/* From a command line and an environment to settings. Makes no MPI call. */
#ifndef CB_CLI_CLI_H
#define CB_CLI_CLI_H

#include "common/base/error.h"
#include "common/benchmark.h"
#include "common/settings.h"

#include <stdio.h>

/* Both lists end with NULL. */
bool cb_cli_parse(const struct cb_program *program, char **argv, char **environment,
                  struct cb_settings *settings, struct cb_error *error);

void cb_cli_help(FILE *out, const struct cb_program *program);

/* IMB's -list. */
void cb_cli_list(FILE *out, const struct cb_program *program);

#endif
