"""Recognises what launchers, schedulers and shells add to a log: line prefixes, and messages that end a job."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,:]\d+)?"
_DAY = rf"[A-Z][a-z]{{2}} [ \d]?\d {_CLOCK}"
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_ZONE = r"(?: [AP]M)?(?: [A-Z]{3,5})?"
# As ctime() and date(1) print the time.
_CTIME = rf"{_WEEKDAY} (?:{_DAY}{_ZONE} \d{{4}}|\d\d [A-Z][a-z]{{2}} \d{{4}} {_CLOCK}{_ZONE})"
_ISO_DATE = r"(?:\d{4}-\d\d-\d\d[T ])?"
_ISO_ZONE = r"(?:Z|[-+]\d\d:?\d\d)?"
# A time stamp with seconds needs no space after it, since its fields have fixed widths: "02:00:008" ends in the size 8.
# A fraction of a second has no fixed width, so it swallows the size, and that row is reported as damaged.
_STAMP = rf"\[?(?:{_ISO_DATE}{_CLOCK}{_ISO_ZONE}|{_CTIME}|{_DAY})\]?|\[?{_ISO_DATE}\d\d:\d\d{_ISO_ZONE}(?:\]| )"
# mpirun's --timestamp-output and --tag-output. Open MPI 4 also puts them inside a line that arrives in pieces.
_TAG = re.compile(rf"(?:{_CTIME})?(?:\[[^\[\]]{{0,200}}\] ?){{0,4}}<std(?:out|err|diag)>:")
# The time from a CI server or ts, then the rank from srun --label or mpiexec -l.
_PREFIX = re.compile(rf"\s*(?:{_STAMP})?(?:\s*(?:(?:P\d+ +)?\d+: |\[\d+\] ))?")
# Flux starts a message with the job's age, "5.035s: ", whose digits would join those of a row that is cut off.
_FLUX_AGE = re.compile(r"[\d.]{1,40}s: (?=job\.exception|flux-shell)")
# A Flux exception of some type, as `flux run` or the job's event log prints it. Only severity 0 ends the job.
_FLUX_EXCEPTION = r"""exception.{{0,40}}type"?[=:] ?"?{}"?,? ?"?severity"?[=:] ?0"""
# The messages that show each reason for an early end, with the most specific reason first.
_ENDINGS = {
    "the job reached its time limit":
        r"DUE TO TIME LIMIT|job killed: walltime|TERM_RUNLIMIT|time limit for job execution has been reached"
        r"|APPLICATION TIMED OUT|job ending due to env var MPIEXEC_TIMEOUT|" + _FLUX_EXCEPTION.format("timeout"),
    "the job ran out of memory": r"Detected \d+ oom.kill|task.{1,40}: Out Of Memory|TERM_MEMLIMIT|job killed: \w?mem",
    "the job was cancelled":
        r"\*\*\* (?:JOB|STEP) \S+ ON \S+ (?:CANCELLED|FAILED)|srun: (?:Job step aborted|forcing job termination)"
        r"|PBS: job killed|TERM_[A-Z_]{1,30}: job killed|Abort is in progress|Sending Ctrl-C to processes|"
        + _FLUX_EXCEPTION.format("cancel"),
    "the benchmark timed out": r"cb_\w{1,40}: timed out",
    "a process was ended by a signal":
        r"cb_\w{1,40}: ended by SIG|noticed that process rank|exited on signal|\*\*\* Process received signal"
        r"|Caught signal \d|KILLED BY SIGNAL|User defined signal \d|: rank \d+ died from signal"
        r"|flux-job: task\(s\) [A-Z]"
        r"|(?:^|srun: error: .{1,200} tasks? \S+ )(?:Killed|Terminated|Segmentation fault|Bus error|Aborted)"
        r"(?: \(core dumped\))?$"
        # The command must be a launcher or benchmark, since a shell also reports a killed monitor or the like.
        r"|: line \d+: \d+ (?:Killed|Terminated|Segmentation fault|Bus error|Aborted) .{0,200}"
        r"(?:mpirun|mpiexec|srun|osu_|cb_|IMB-)",
    "MPI aborted the job":
        r"MPI_ABORT was invoked|called MPI_Abort|\*\*\* An error occurred in MPI_|Fatal error in \w{0,9}MPI_"
        r"|Abort\(\d+\) on node|[OP]RTE has lost communication",
    "a process failed":
        r"Primary job terminated normally, but|processes exited with non-zero status|has exited due to process rank"
        r"|BAD TERMINATION OF ONE OF|srun: error: .{1,200} tasks? \S+ Exited with exit code"
        r"|^Exited with (?:exit code|signal)|: rank \d+ exited with code [1-9]|flux-job: task\(s\) exited with"
        r"|flux-shell\[\d+\]: FATAL|" + _FLUX_EXCEPTION.format(r"[\w-]{1,40}"),
}


def numbered(lines: list[str]) -> list[tuple[int, str]]:
    """Returns the lines with their numbers. LSF reports a job's end above its output, so the report moves below."""
    ordered: list[tuple[int, str]] = []
    report: list[tuple[int, str]] = []
    report_start = None
    for number, line in enumerate(lines, 1):
        if line.startswith("Sender: LSF System"):
            ordered += report
            report, report_start = [], len(ordered)
        elif line.startswith("The output (if any) follows") and report_start is not None:
            report = ordered[report_start:]
            del ordered[report_start:]
            report_start = None
        ordered.append((number, line))
    return ordered + report


def bare(line: str) -> str:
    """Returns the line without colours, tags, time stamps and rank labels, and with single spaces."""
    line = _COLOUR.sub("", line)
    if "<std" in line:
        line = _TAG.sub("", line)
    if "s: " in line:
        line = _FLUX_AGE.sub(" ", line)
    prefix = _PREFIX.match(line)
    return " ".join(line[prefix.end() if prefix else 0:].split())


def ending(line: str) -> str:
    """Returns why the launch ended early, or "" if this line does not say that it did."""
    # A line such as "CANCELLED DUE TO TIME LIMIT" matches several reasons, and gets the most specific.
    return next((reason for reason, pattern in _ENDINGS.items() if re.search(pattern, line)), "")
