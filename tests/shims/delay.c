/* Holds the caller for SHIM_DELAY_US microseconds after a call. */
#include "shim.h"

const char shim_name[] = "DELAY";

static int64_t delay_ns;

__attribute__((constructor)) static void read_delay(void)
{
    delay_ns = 1000 * shim_number("US", 0);
}

void shim_before(const struct shim_call *call)
{
    (void)call;
}

void shim_after(const struct shim_call *call)
{
    (void)call;
    /* A sleep would overshoot by more than the delays that tests ask for. */
    int64_t end_ns = shim_now_ns() + delay_ns;
    while (shim_now_ns() < end_ns)
        continue;
}
