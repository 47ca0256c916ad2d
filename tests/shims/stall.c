/* A library that stalls now and then, on a node with a daemon. Each call burns SHIM_STALL_US microseconds of
 * CPU time, except that SHIM_STALL_LONG_OF_FOUR (1) of every four burn SHIM_STALL_LONG_US. During each long
 * call another process, on the same cores, runs for SHIM_STALL_DAEMON_US. */
#include "shim.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

const char shim_name[] = "STALL";

static int wake_daemon[2];
static atomic_bool *daemon_is_running;

static int64_t cpu_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void burn_until(int64_t cpu_ns)
{
    while (cpu_time_ns() < cpu_ns)
        continue;
}

/* The daemon ends when the rank does, because that closes the pipe. */
__attribute__((constructor)) static void start_daemon(void)
{
    daemon_is_running =
        mmap(NULL, sizeof *daemon_is_running, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (daemon_is_running == MAP_FAILED || pipe(wake_daemon) != 0)
        abort();
    if (fork() != 0)
        return;
    close(wake_daemon[1]);
    for (char byte; read(wake_daemon[0], &byte, 1) == 1;) {
        burn_until(cpu_time_ns() + 1000 * shim_number("DAEMON_US", 0));
        *daemon_is_running = false;
    }
    _exit(0);
}

void shim_before(const struct shim_call *call)
{
    (void)call;
}

void shim_after(const struct shim_call *call)
{
    (void)call;
    static int64_t calls;
    bool is_long = ++calls % 4 < shim_number("LONG_OF_FOUR", 1);
    int64_t end_ns = cpu_time_ns() + 1000 * shim_number(is_long ? "LONG_US" : "US", 0);
    if (is_long) {
        *daemon_is_running = true;
        if (write(wake_daemon[1], "", 1) != 1)
            abort();
        while (*daemon_is_running)
            sched_yield();
    }
    burn_until(end_ns);
}
