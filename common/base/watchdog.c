#include "common/base/watchdog.h"

#include "common/base/numbers.h"
#include "common/base/simulator.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* The timer ticks this often per time-out, so that a round need only set a flag. */
enum { TICKS = 4 };

/* A launcher ends the whole job when one rank leaves: give the speaker time to finish first. */
enum { SPEAKER_HEAD_START_MS = 300 };

volatile sig_atomic_t cb_watchdog_fed;

static struct {
    const char *program, *before, *after;
    char limit[32], doing[400];
    int fd, idle_ticks;
    bool speaks;
} dog = {.fd = -1};

/* No stdio here: this runs in the signal handler. One write keeps the line whole. */
static void say(int fd, const char *first, const char *second, const char *last)
{
    const char *parts[] = {first,
                           second,
                           "timed out: no progress for ",
                           dog.limit,
                           " s while ",
                           dog.doing,
                           ". Check that all ranks are alive and can reach each other, or raise --timeout",
                           last};
    char line[1024];
    size_t used = 0;
    for (int i = 0; i < CB_LENGTH(parts); i++)
        for (const char *c = parts[i]; *c && used < sizeof line; c++)
            line[used++] = *c;
    ssize_t written = write(fd, line, used);
    (void)written;
}

static void on_tick(int signal_number)
{
    (void)signal_number;
    dog.idle_ticks = cb_watchdog_fed ? 0 : dog.idle_ticks + 1;
    cb_watchdog_fed = 0;
    /* Ranks tick out of step, so the others wait one tick more than the speaker. */
    if (dog.idle_ticks < TICKS + !dog.speaks)
        return;
    if (dog.speaks) {
        if (dog.fd >= 0)
            say(dog.fd, dog.before, "", dog.after);
        say(STDERR_FILENO, dog.program, ": ", "\n");
    } else {
        poll(NULL, 0, SPEAKER_HEAD_START_MS);
    }
    _exit(CB_TIMED_OUT);
}

void cb_watchdog_arm(const char *program, double seconds, bool speaks)
{
    if (!CB_OWN_PROCESS)
        return;
    dog.program = program;
    dog.speaks = speaks;
    dog.idle_ticks = 0;
    snprintf(dog.limit, sizeof dog.limit, "%g", seconds);

    struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    int64_t tick_us = (int64_t)(seconds * 1e6 / TICKS);
    struct timeval tick = {.tv_sec = tick_us / 1000000, .tv_usec = tick_us % 1000000};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_interval = tick, .it_value = tick}, NULL);
}

void cb_watchdog_doing(const char *format, ...)
{
    cb_watchdog_feed();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(dog.doing, sizeof dog.doing, format, arguments);
    va_end(arguments);

    /* The text also goes into a JSON string, unescaped. */
    for (char *c = dog.doing; *c; c++)
        if (*c < ' ' || *c > '~' || strchr("\"\\", *c))
            *c = '?';
}

void cb_watchdog_last_words(int fd, const char *before, const char *after)
{
    dog.before = before;
    dog.after = after;
    dog.fd = fd;
}
