/* A benchmark program from start to end. */
#ifndef CB_RUN_RUN_H
#define CB_RUN_RUN_H

/* Not through benchmark.h: main.c is compiled for every program, and mpi.h would triple the time. */
struct cb_program;

/* Returns the exit status, which is the same on all ranks. */
int cb_run(const struct cb_program *program, char **argv);

#endif
