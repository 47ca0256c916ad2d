/* The main() of every benchmark: the build compiles it once per program, with PROGRAM set to its description.
 */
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
