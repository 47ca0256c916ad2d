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

/* The timer ticks this many times in one time-out, and a rank times out after that many ticks in a row
 * without progress. So noting progress needs no clock read, only a flag. */
enum { TICKS = 4 };

/* A launcher ends the whole job when one rank exits. The other ranks wait this long before they exit, so that
 * the reporter can finish its message. */
enum { REPORTER_HEAD_START_MS = 300 };

/* The report itself must not hang. The first limit is for a full pipe that nobody reads. The second is for a
 * file system that does not answer, and is long enough for one that is only slow. */
enum { FULL_PIPE_TIMEOUT_MS = 200, REPORT_TIMEOUT_S = 5 };

volatile sig_atomic_t cb_watchdog_fed;

static struct {
    const char *program;
    const char *crash_advice;
    const char *record;          /* the start of the result file's last record */
    const char *volatile output; /* see cb_watchdog_set_end_output() */
    int fd;                      /* the result file, or -1 */
    char limit[32];              /* the time-out in seconds, formatted ahead of the signal handler */
    char doing[400];
    char advice[CB_MAX_TIME_OUT_ADVICE + 2]; /* empty, or a full stop and further sentences */
    int idle_ticks;                          /* ticks in a row without progress */
    pid_t reporter;                 /* 0 on other ranks. It is a pid so that a forked child does not report */
    volatile sig_atomic_t reported; /* only the first cause is reported */
    volatile sig_atomic_t announces; /* see cb_watchdog_announce_signals() */
    volatile sig_atomic_t writing;   /* see cb_watchdog_writing() */
} watchdog = {.fd = -1};

static void write_unless_full(int fd, const char *text, size_t bytes)
{
    if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, FULL_PIPE_TIMEOUT_MS) == 0)
        return;
    ssize_t written = write(fd, text, bytes);
    (void)written;
}

/* Writes the parts as one line. It runs in signal handlers, so it cannot use stdio. A single write() keeps
 * the line from being mixed with the output of other ranks. */
static void write_line(int fd, const char *const *parts, int count)
{
    char line[2048];
    size_t used = 0;
    for (int i = 0; i < count; i++)
        for (const char *c = parts[i]; *c && used < sizeof line; c++)
            line[used++] = *c;
    write_unless_full(fd, line, used);
}

/* On the reporter, says why the launch is ending, on stderr and in the result file. */
static void report_end(const char *status, const char *cause, const char *limit, const char *unit,
                       const char *advice, const char *more)
{
    if (watchdog.reported || watchdog.reporter != getpid())
        return;
    watchdog.reported = 1;
    const char *doing = watchdog.writing ? "writing a result file" : watchdog.doing;
    const char *record[] = {watchdog.record, "\"status\":", status, ",\"reason\":\"",
                            cause,           limit,         unit,   " while ",
                            doing,           advice,        more,   "\"}\n"};
    const char *message[] = {watchdog.program, ": ",  cause,  limit, unit,
                             " while ",        doing, advice, more,  "\n"};
    /* The message comes first, since the file may be what hangs. */
    write_line(STDERR_FILENO, message, CB_LENGTH(message));
    if (watchdog.fd >= 0)
        write_line(watchdog.fd, record, CB_LENGTH(record));
    const char *output = watchdog.output;
    if (output)
        write_unless_full(STDOUT_FILENO, output, strlen(output));
}

static void on_tick(int signal_number)
{
    bool is_reporter = watchdog.reporter == getpid();
    watchdog.idle_ticks = cb_watchdog_fed ? 0 : watchdog.idle_ticks + 1;
    cb_watchdog_fed = 0;
    /* Ranks tick out of step, so the other ranks wait one tick more than the reporter. */
    if (watchdog.idle_ticks < TICKS + !is_reporter)
        return;
    if (is_reporter) {
        /* Let a later SIGALRM kill this rank, in case the report hangs. */
        sigset_t alarms;
        sigemptyset(&alarms);
        sigaddset(&alarms, signal_number);
        alarm(REPORT_TIMEOUT_S);
        signal(signal_number, SIG_IGN); /* drops a tick that is pending */
        signal(signal_number, SIG_DFL);
        pthread_sigmask(SIG_UNBLOCK, &alarms, NULL);
        report_end("4", "timed out: no progress for ", watchdog.limit, " s",
                   watchdog.writing
                       ? ". Check the file system or the pipe's reader, or raise --timeout"
                       : ". Check that all ranks are alive and can reach each other, or raise --timeout",
                   watchdog.writing ? "" : watchdog.advice);
    } else {
        poll(NULL, 0, REPORTER_HEAD_START_MS);
    }
    cb_launcher_wake_tasks();
    _exit(CB_TIMED_OUT);
}

/* The signal that this raises again stays blocked until the handler returns, and then ends the process. */
static void on_termination(int signal_number)
{
    if (watchdog.announces && signal_number == SIGTERM)
        report_end("143", "ended by SIGTERM", "", "",
                   ". The job was cancelled, ran out of time or lost a rank", "");
    else if (watchdog.announces)
        report_end("130", "ended by SIGINT", "", "", "", "");
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* Leaves a signal alone if the user ignores it or the MPI library handles it. */
static void catch_termination(int signal_number)
{
    struct sigaction before;
    if (sigaction(signal_number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        cb_host_handle_signal(signal_number, on_termination, 0);
}

void cb_watchdog_arm(const char *program, double seconds, bool is_reporter)
{
    watchdog.program = program;
    watchdog.reporter = is_reporter ? getpid() : 0;
    watchdog.idle_ticks = 0;
    snprintf(watchdog.limit, sizeof watchdog.limit, "%g", seconds);

    if (!cb_host_handle_signal(SIGALRM, on_tick, SA_RESTART))
        return;
    int64_t tick_us = (int64_t)(seconds * 1e6 / TICKS);
    struct timeval tick = {.tv_sec = tick_us / 1000000, .tv_usec = tick_us % 1000000};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_interval = tick, .it_value = tick}, NULL);
}

void cb_watchdog_announce_signals(bool on)
{
    watchdog.announces = on;
    if (on) {
        catch_termination(SIGTERM);
        catch_termination(SIGINT);
    }
}

static void on_crash(int signal_number)
{
    const char *message[] = {
        watchdog.program, ": a rank crashed while ", watchdog.doing, ". ", watchdog.crash_advice, "\n"};
    write_line(STDERR_FILENO, message, CB_LENGTH(message));
    raise(signal_number);
}

void cb_watchdog_explain_crashes(const char *advice)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT};
    watchdog.crash_advice = advice;
    for (int i = 0; i < CB_LENGTH(signals); i++)
        cb_host_handle_signal(signals[i], on_crash, (int)SA_RESETHAND);
}

/* The text also goes into a JSON string, unescaped. */
static void make_plain(char *text)
{
    for (char *c = text; *c; c++)
        if (*c < ' ' || *c > '~' || strchr("\"\\", *c))
            *c = '?';
}

void cb_watchdog_doing(const char *format, ...)
{
    cb_watchdog_feed();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(watchdog.doing, sizeof watchdog.doing, format, arguments);
    va_end(arguments);
    make_plain(watchdog.doing);
}

void cb_watchdog_explain_time_outs(const char *advice)
{
    snprintf(watchdog.advice, sizeof watchdog.advice, "%s%s", *advice ? ". " : "", advice);
    make_plain(watchdog.advice);
}

void cb_watchdog_writing(bool on)
{
    watchdog.writing = on;
}

void cb_watchdog_set_end_output(const char *text)
{
    watchdog.output = text;
}

void cb_watchdog_set_end_record(int fd, const char *record)
{
    /* A signal that comes in between must not find the new file with the old record. */
    watchdog.fd = -1;
    watchdog.record = record ? record : "";
    watchdog.fd = fd;
}
