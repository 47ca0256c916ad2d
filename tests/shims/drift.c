/* Makes this process's monotonic clocks gain SHIM_DRIFT_PPM, on the host SHIM_DRIFT_HOST. */
#include "shim.h"

#include <dlfcn.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char shim_name[] = "DRIFT";

static double gain;

__attribute__((constructor)) static void read_gain(void)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    if (strcmp(host, shim_text("HOST", "")) == 0)
        gain = (double)shim_number("PPM", 0) * 1e-6;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
int clock_gettime(clockid_t id, struct timespec *now)
{
    static int (*next)(clockid_t, struct timespec *);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "clock_gettime");
    int result = next(id, now);
    if (id == CLOCK_MONOTONIC || id == CLOCK_MONOTONIC_RAW) {
        int64_t ns = now->tv_sec * INT64_C(1000000000) + now->tv_nsec;
        ns += (int64_t)((double)ns * gain);
        *now = (struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
    }
    return result;
}

void shim_before(const struct shim_call *call)
{
    (void)call;
}

void shim_after(const struct shim_call *call)
{
    (void)call;
}
