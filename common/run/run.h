/* A benchmark program from start to end. */
#ifndef CB_RUN_RUN_H
#define CB_RUN_RUN_H

/* This does not include benchmark.h, because main.c is compiled once for every program, and reading mpi.h
 * would triple the time that takes. */
struct cb_program;

/* Returns the exit status, which is the same on all ranks. */
int cb_run(const struct cb_program *program, char **argv);

#endif
