/* A benchmark program from start to end. */
#ifndef CB_RUN_RUN_H
#define CB_RUN_RUN_H

#include "common/benchmark.h"

/* Returns the exit status, which is the same on all ranks. */
int cb_run(const struct cb_program *program, char **argv);

#endif
