/* The main() of every program. The build compiles this file once for each, with PROGRAM set to the name of
 * the program's description, such as cb_program_bcast. common/measure/loop.h follows a run from here on. */
#include "common/run/run.h"

#ifndef PROGRAM
#define PROGRAM cb_program
#endif

extern const struct cb_program PROGRAM;

int main(int argc, char **argv)
{
    (void)argc;
    return cb_run(&PROGRAM, argv);
}
