/* A broadcast whose description lacks the function that the variable LACKS names, as a newcomer's might. */
#include "collective/collective.h"
#include "common/run/run.h"

#include <stdlib.h>
#include <string.h>

static bool lacks(const char *function)
{
    const char *name = getenv("LACKS");
    return name && strcmp(name, function) == 0;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct cb_operation operation = cb_bcast;
    struct cb_benchmark benchmark = {"mine", "My Latency", &cb_osu_collective, .operation = &operation};
    if (lacks("shape"))
        operation.shape = NULL;
    if (lacks("origin"))
        operation.origin = NULL;
    if (lacks("call"))
        operation.call = NULL;
    if (lacks("nonblocking")) {
        operation.nonblocking = NULL;
        benchmark.form = CB_NONBLOCKING;
    }
    if (lacks("persistent")) {
        operation.persistent = NULL;
        benchmark.form = CB_PERSISTENT;
    }
    return cb_run(&(struct cb_program){"cb_mine", "", &benchmark, .benchmark_count = 1}, argv);
}
