"""The headings and cells of OSU's and IMB's tables."""

import re

from .model import Record

_COLUMNS = {
    "Size": "bytes", "Avg Latency(us)": "avg_us", "Latency (us)": "avg_us", "Latency(us)": "avg_us",
    "Min Latency(us)": "min_us", "Max Latency(us)": "max_us", "Iterations": "iterations",
    "Bandwidth (MB/s)": "mb_per_s", "Bi-Bandwidth (MB/s)": "mb_per_s", "MB/s": "mb_per_s",
    "Messages/s": "messages_per_s", "Overall(us)": "avg_us", "Compute(us)": "compute_us", "Coll. Init(us)": "init_us",
    "MPI_Test(us)": "test_us", "MPI_Wait(us)": "wait_us", "Pure Comm.(us)": "pure_us", "Min Comm.(us)": "pure_min_us",
    "Max Comm.(us)": "pure_max_us", "Overlap(%)": "overlap_pct", "Validation": "validation",
    "Transmit Size": "carried_bytes",
    "Group": "group", "#bytes": "bytes", "#repetitions": "iterations", "t[usec]": "time_us", "t_min[usec]": "min_us",
    "t_max[usec]": "max_us", "t_avg[usec]": "avg_us", "Mbytes/sec": "mb_per_s", "Msg/sec": "messages_per_s",
    "t_ovrl[usec]": "avg_us", "t_pure[usec]": "pure_us", "t_CPU[usec]": "compute_us", "overlap[%]": "overlap_pct",
    "defects": "defects",
}
_HEADING = re.compile("|".join([r"P\d+ Tail \w+\([^)]*\)",
                                *(re.escape(name) for name in sorted(_COLUMNS, key=len, reverse=True)), r"\S+"]))
_WHOLE = ("bytes", "iterations", "group", "carried_bytes")
_FIGURES = ("avg_us", "max_us", "time_us", "mb_per_s")
_FULL = ["min_us", "max_us", "iterations"]
# Both suites print two decimals, so "1,234" is no figure of theirs.
NUMBER = re.compile(r"\d{1,18}(\.\d{1,18}|,\d\d?)?", re.ASCII)
IMB_GAVE_UP = re.compile("time-out|out-of-mem|int-overflow")


def columns_of(heading: str) -> list[str]:
    return [_COLUMNS.get(name, name) for name in _HEADING.findall(heading)]


def widened(columns: list[str], words: list[str]) -> list[str]:
    """Some of OSU's programs print the columns of -f without their headings."""
    if columns[-1] == "avg_us" and len(words) == len(columns) + len(_FULL):
        fields = fields_of(columns + _FULL, words)
        if fields and {"avg_us", *_FULL} <= set(fields) and fields["min_us"] <= fields["avg_us"] <= fields["max_us"]:
            return columns + _FULL
    return columns


def fields_of(columns: list[str], words: list[str]) -> Record | None:
    """None if the row is damaged."""
    count = len(columns)
    if len(words) < count or len(words) > count and NUMBER.fullmatch(words[count]):
        return None
    fields: Record = {}
    for name, word in zip(columns, words):
        if name == "validation":
            fields[name] = "Fail" if word[0] in "Ff" else "Pass"
        elif name in _WHOLE:
            if not (word.isdigit() and NUMBER.fullmatch(word)):
                return None
            # Eleven digits that are no whole number of MiB are a Unix time with the size joined to it.
            if len(word) > 10 and int(word) % (1 << 20):
                return None
            fields[name] = int(word)
        elif NUMBER.fullmatch(word):
            fields[name] = float(word.replace(",", "."))
        elif word != "-" and name in _FIGURES:
            return None
    return fields


def starts_like_a_row(words: list[str]) -> bool:
    """A date, an address and "2 more processes have sent help message" also start with a digit, but are no rows."""
    if not words or not re.fullmatch(r"\d+([.,]\d*)?|\d+(,\d{3})+", words[0]):
        return False
    return (len(words) == 1 or not words[1][0].isalpha() or words[1] in ("nan", "inf", "Pass", "Fail")
            or bool(IMB_GAVE_UP.match(words[1])))


def ends_like_a_row(columns: list[str], words: list[str]) -> bool:
    """Whether a line that was not read as a row ends in all the cells of one, as "03/01/26-02h008 17.50" does."""
    if len(words) < max(len(columns), 2) or words[0].startswith("#"):
        return False
    cells = words[-len(columns):]
    # Other text may have joined the first cell. The only cell of a barrier's row must follow a digit, as in a date.
    first = words[-max(len(columns), 2)]
    return (first[-1].isdigit() and any(re.search(r"[.,]\d\d$", cell) for cell in cells)
            and fields_of(columns, ["0", *cells[1:]] if len(cells) > 1 else cells) is not None)


def ends_whole(column: str, word: str) -> bool:
    """Whether a row's last cell shows that no figure has lost digits."""
    return column in ("iterations", "carried_bytes", "validation") or bool(re.search(r"[.,]\d\d+$|^-$", word))
