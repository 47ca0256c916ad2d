"""Reads the headings and cells of OSU's and IMB's tables."""

import re

from .model import Record

# The row field for each heading.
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
_INTEGER_COLUMNS = ("bytes", "iterations", "group", "carried_bytes")
_RESULT_COLUMNS = ("avg_us", "max_us", "time_us", "mb_per_s")
# The columns that OSU's -f adds.
_FULL_COLUMNS = ["min_us", "max_us", "iterations"]
# Both suites print two decimals, so "1,23" has a decimal comma and "1,234" is damaged.
_NUMBER = re.compile(r"\d{1,18}(\.\d{1,18}|,\d\d?)?", re.ASCII)
IMB_GAVE_UP = re.compile("time-out|out-of-mem|int-overflow")


def columns_of(heading: str) -> list[str]:
    return [_COLUMNS.get(name, name) for name in _HEADING.findall(heading)]


def widened(columns: list[str], words: list[str]) -> list[str]:
    """Adds the columns of -f if the row has them. Some of OSU's programs print those without their headings."""
    if columns[-1] == "avg_us" and len(words) == len(columns) + len(_FULL_COLUMNS):
        fields = fields_of(columns + _FULL_COLUMNS, words)
        if (fields and {"avg_us", *_FULL_COLUMNS} <= set(fields)
                and fields["min_us"] <= fields["avg_us"] <= fields["max_us"]):
            return columns + _FULL_COLUMNS
    return columns


def fields_of(columns: list[str], words: list[str]) -> Record | None:
    """Returns the row's fields, or None if the row is damaged."""
    count = len(columns)
    if len(words) < count or len(words) > count and _NUMBER.fullmatch(words[count]):
        return None
    fields: Record = {}
    for name, word in zip(columns, words):
        if name == "validation":
            fields[name] = "Fail" if word[0] in "Ff" else "Pass"
        elif name in _INTEGER_COLUMNS:
            if not (word.isdigit() and _NUMBER.fullmatch(word)):
                return None
            # A number of 11 digits or more that is not a multiple of 1 MiB is a Unix time joined to the size.
            if len(word) > 10 and int(word) % (1 << 20):
                return None
            fields[name] = int(word)
        elif _NUMBER.fullmatch(word):
            fields[name] = float(word.replace(",", "."))
        elif word != "-" and name in _RESULT_COLUMNS:
            return None
    return fields


def starts_like_a_row(words: list[str]) -> bool:
    """Tells a row from other lines that start with a digit: a date, an address, or "2 more processes have sent"."""
    if not words or not re.fullmatch(r"\d+([.,]\d*)?|\d+(,\d{3})+", words[0]):
        return False
    return (len(words) == 1 or not words[1][0].isalpha() or words[1] in ("nan", "inf", "Pass", "Fail")
            or bool(IMB_GAVE_UP.match(words[1])))


def ends_like_a_row(columns: list[str], words: list[str]) -> bool:
    """Returns whether a row is hidden behind other text, as in "03/01/26-02h008 17.50"."""
    if len(words) < max(len(columns), 2) or words[0].startswith("#"):
        return False
    cells = words[-len(columns):]
    # Other text may have joined the first cell. The only cell of a barrier's row must follow a digit, as in a date.
    first = words[-max(len(columns), 2)]
    return (first[-1].isdigit() and any(re.search(r"[.,]\d\d$", cell) for cell in cells)
            and fields_of(columns, ["0", *cells[1:]] if len(cells) > 1 else cells) is not None)


def ends_whole(column: str, word: str) -> bool:
    """Returns whether a row's last cell shows that no time or bandwidth in the row has lost digits."""
    return column in ("iterations", "carried_bytes", "validation") or bool(re.search(r"[.,]\d\d+$|^-$", word))
