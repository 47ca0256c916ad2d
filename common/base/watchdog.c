#include "common/base/watchdog.h"

#include "common/base/host.h"
#include "common/base/launcher.h"
#include "common/base/numbers.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* The timer ticks this often per time-out, so that an iteration need only set a flag. */
enum { TICKS = 4 };

/* A launcher ends the whole job when one rank leaves: give the speaker time to finish first. */
enum { SPEAKER_HEAD_START_MS = 300, LAST_WORDS_S = 5, READER_PATIENCE_MS = 200 };

volatile sig_atomic_t cb_watchdog_fed;

static struct {
    const char *program, *record, *crash_advice;
    char limit[32], doing[400];
    int fd, idle_ticks;
    pid_t speaker; /* a forked child is not it */
    volatile sig_atomic_t spoken, announces, writing;
} dog = {.fd = -1};

/* No stdio here: this runs in signal handlers. One write keeps the line whole. A full pipe is passed over. */
static void say(int fd, const char *const *parts, int count)
{
    char line[1024];
    size_t used = 0;
    for (int i = 0; i < count; i++)
        for (const char *c = parts[i]; *c && used < sizeof line; c++)
            line[used++] = *c;
    if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, READER_PATIENCE_MS) == 0)
        return;
    ssize_t written = write(fd, line, used);
    (void)written;
}

static void last_words(const char *status, const char *cause, const char *limit, const char *unit,
                       const char *advice)
{
    if (dog.spoken || dog.speaker != getpid())
        return;
    dog.spoken = 1;
    const char *doing = dog.writing ? "writing a result file" : dog.doing;
    const char *record[] = {dog.record, "\"status\":", status, ",\"reason\":\"", cause,  limit,
                            unit,       " while ",     doing,  advice,           "\"}\n"};
    const char *message[] = {dog.program, ": ", cause, limit, unit, " while ", doing, advice, "\n"};
    /* The message first, since the file may be what hangs. */
    say(STDERR_FILENO, message, CB_LENGTH(message));
    if (dog.fd >= 0)
        say(dog.fd, record, CB_LENGTH(record));
}

static void on_tick(int signal_number)
{
    bool speaks = dog.speaker == getpid();
    dog.idle_ticks = cb_watchdog_fed ? 0 : dog.idle_ticks + 1;
    cb_watchdog_fed = 0;
    /* Ranks tick out of step, so the others wait one tick more than the speaker. */
    if (dog.idle_ticks < TICKS + !speaks)
        return;
    if (speaks) {
        /* If a file system does not answer, a later alarm ends the write and the rank. */
        sigset_t alarms;
        sigemptyset(&alarms);
        sigaddset(&alarms, signal_number);
        alarm(LAST_WORDS_S);
        signal(signal_number, SIG_IGN); /* drops a tick that is pending */
        signal(signal_number, SIG_DFL);
        pthread_sigmask(SIG_UNBLOCK, &alarms, NULL);
        last_words("4", "timed out: no progress for ", dog.limit, " s",
                   dog.writing
                       ? ". Check the file system or the pipe's reader, or raise --timeout"
                       : ". Check that all ranks are alive and can reach each other, or raise --timeout");
    } else {
        poll(NULL, 0, SPEAKER_HEAD_START_MS);
    }
    cb_launcher_wake_tasks();
    _exit(CB_TIMED_OUT);
}

/* The signal is blocked until this returns, and then has its usual effect. */
static void on_end(int signal_number)
{
    if (dog.announces && signal_number == SIGTERM)
        last_words("143", "ended by SIGTERM", "", "",
                   ". The job was cancelled, ran out of time or lost a rank");
    else if (dog.announces)
        last_words("130", "ended by SIGINT", "", "", "");
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* Leaves alone what the user ignores or the library handles. */
static void catch_end(int signal_number)
{
    struct sigaction before;
    if (sigaction(signal_number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        cb_host_handle_signal(signal_number, on_end, 0);
}

void cb_watchdog_arm(const char *program, double seconds, bool speaks)
{
    dog.program = program;
    dog.speaker = speaks ? getpid() : 0;
    dog.idle_ticks = 0;
    snprintf(dog.limit, sizeof dog.limit, "%g", seconds);

    if (!cb_host_handle_signal(SIGALRM, on_tick, SA_RESTART))
        return;
    int64_t tick_us = (int64_t)(seconds * 1e6 / TICKS);
    struct timeval tick = {.tv_sec = tick_us / 1000000, .tv_usec = tick_us % 1000000};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_interval = tick, .it_value = tick}, NULL);
}

void cb_watchdog_announce_signals(bool on)
{
    dog.announces = on;
    if (on) {
        catch_end(SIGTERM);
        catch_end(SIGINT);
    }
}

static void on_crash(int signal_number)
{
    const char *message[] = {dog.program, ": a rank crashed while ", dog.doing, ". ", dog.crash_advice, "\n"};
    say(STDERR_FILENO, message, CB_LENGTH(message));
    raise(signal_number);
}

void cb_watchdog_explain_crashes(const char *advice)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT};
    dog.crash_advice = advice;
    for (int i = 0; i < CB_LENGTH(signals); i++)
        cb_host_handle_signal(signals[i], on_crash, (int)SA_RESETHAND);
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

void cb_watchdog_writing(bool on)
{
    dog.writing = on;
}

void cb_watchdog_last_words(int fd, const char *record)
{
    dog.fd = -1;
    dog.record = record ? record : "";
    dog.fd = fd;
}
