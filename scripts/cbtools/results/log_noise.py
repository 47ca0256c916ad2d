"""What launchers, schedulers and shells add to a log."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_DAY = r"[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d"
_CTIME = rf"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) {_DAY} \d{{4}}"
# mpirun's --timestamp-output and --tag-output. Open MPI 4 also puts them inside a line that arrives in pieces.
_TAG = re.compile(rf"(?:{_CTIME})?(?:\[[^\[\]]{{0,200}}\] ?){{0,4}}<std(?:out|err|diag)>:")
# The time from a CI server or ts, then the rank from srun --label or mpiexec -l.
_PREFIX = re.compile(r"\s*(?:\[?(?:(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d[\d:.]*(?:Z|[-+]\d\d:?\d\d)?"
                     rf"|{_CTIME}|{_DAY})\]? )?(?:\s*(?:P\d+ +)?\d+: |\[\d+\] )?")
_ENDINGS = {
    "the job reached its time limit":
        r"DUE TO TIME LIMIT|job killed: walltime|TERM_RUNLIMIT|time limit for job execution has been reached"
        r"|APPLICATION TIMED OUT",
    "the job ran out of memory": r"Detected \d+ oom.kill|task.{1,40}: Out Of Memory|TERM_MEMLIMIT|job killed: \w?mem",
    "the job was cancelled":
        r"\*\*\* (?:JOB|STEP) \S+ ON \S+ (?:CANCELLED|FAILED)|srun: (?:Job step aborted|forcing job termination)"
        r"|PBS: job killed|TERM_[A-Z_]{1,30}: job killed",
    "the benchmark timed out": r"cb_\w{1,40}: timed out",
    "a process was ended by a signal":
        r"cb_\w{1,40}: ended by SIG|noticed that process rank|exited on signal|\*\*\* Process received signal"
        r"|Caught signal \d|KILLED BY SIGNAL|User defined signal \d"
        r"|(?:^|srun: error: .{1,200} tasks? \S+ )(?:Killed|Terminated|Segmentation fault|Bus error|Aborted)"
        r"(?: \(core dumped\))?$"
        # A shell also reports the end of a job's helpers, such as a monitor.
        r"|: line \d+: \d+ (?:Killed|Terminated|Segmentation fault|Bus error|Aborted) .{0,200}"
        r"(?:mpirun|mpiexec|srun|osu_|cb_|IMB-)",
    "MPI aborted the job":
        r"MPI_ABORT was invoked|called MPI_Abort|\*\*\* An error occurred in MPI_|Fatal error in \w{0,9}MPI_"
        r"|Abort\(\d+\) on node|[OP]RTE has lost communication",
    "a process failed":
        r"Primary job terminated normally, but|processes exited with non-zero status|has exited due to process rank"
        r"|BAD TERMINATION OF ONE OF|srun: error: .{1,200} tasks? \S+ Exited with exit code",
}


def bare(line: str) -> str:
    """As the program printed it, but with single spaces."""
    line = _COLOUR.sub("", line)
    if "<std" in line:
        line = _TAG.sub("", line)
    prefix = _PREFIX.match(line)
    return " ".join(line[prefix.end() if prefix else 0:].split())


def ending(line: str) -> str:
    """Why the launch ended early, if this line says that it did."""
    # A line may match several, as a job is cancelled for its time limit. The first is the most telling.
    return next((reason for reason, pattern in _ENDINGS.items() if re.search(pattern, line)), "")
