"""What OSU, IMB and cb print, amid whatever else a job wrote."""

import re

from .model import Launch, Record
from .osu_titles import benchmark_of, implied_datatype

# Colours, then what CI servers, mpirun --tag-output, srun --label and mpiexec -l put before a line.
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PREFIX = re.compile(r"\s*(?:\[?\d{4}-\d\d-\d\d[T ][\d:.]+Z?\]? )?"
                     r"(?:(?:\[[^\]]*\]\s*)+<stdout>:|\s*\d+: |\[\d+\] )?")
_NUMBER = re.compile(r"\d{1,18}(\.\d{1,18})?", re.ASCII)
_OSU_TITLE = re.compile(r"# OSU (.+?) Test(?: v(\S+))?")
_IMB_TITLE = re.compile(r"#\s+(?:Intel ?\(R\) MPI Benchmarks?(?: Suite)? V?([^,]+),|cb (\S+), in the layout of IMB)")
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
_TRANSPORT = ("path", "local_path", "pml", "mtl", "provider", "ucx", "coll", "algorithm")


def read(path: str, lines: list[str], warnings: list[str]) -> list[Launch]:
    """`lines` ends with what follows the last line break, which is empty unless the log was cut off."""
    log = _Log(path, warnings)
    for log.number, line in enumerate(lines, 1):
        line = _COLOUR.sub("", line)
        prefix = _PREFIX.match(line)
        log.take(" ".join(line[prefix.end() if prefix else 0:].split()), ended=log.number < len(lines))
    return [launch for launch in log.launches if launch.rows or launch.invalid]


class _Log:
    def __init__(self, path: str, warnings: list[str]) -> None:
        self.path, self.warnings = path, warnings
        self.launches: list[Launch] = []
        self.number = 0
        self.suite = ""
        self.table: Record = {}  # the fields that its rows share
        self.columns: list[str] = []
        self.windows: list[int] = []  # the columns of osu_mbw_mr -V
        self.imb_types: dict[bool, str] = {}  # by whether the benchmark reduces
        self.reduction = ""  # if the launch names one
        self.tables_seen: set[str] = set()
        self.last_size = -1
        self.has_topology = False

    def take(self, line: str, ended: bool) -> None:
        if line[:1].isdigit():
            if self.columns:
                self._row(line.split(), ended)
        elif line.startswith(("Dimensions size", "Time took to create topology")):
            self.has_topology = True
        elif title := _OSU_TITLE.search(line):
            self._begin("osu", "OSU", title[2] or "")
            benchmark, ranks = benchmark_of(title[1], self.has_topology)
            self.table = {"benchmark": benchmark, "datatype": implied_datatype(benchmark), "ranks": ranks}
            self.has_topology = False
        elif title := _IMB_TITLE.search(line):
            self._begin("imb", "IMB", title[1] or f"cb{title[2]}")
        elif title := re.match(r"# Benchmarking (?:Multi-)?(\w+)", line):
            if self.suite != "imb":
                self._begin("imb", "IMB", "")
            name = title[1].lower()
            self.table = {"benchmark": name, "datatype": self.imb_types.get("reduce" in name, "")}
            self.columns = []
        elif not self.launches:
            return
        elif "DATA VALIDATION ERROR" in line or re.match(r"\w+: validation failed", line):
            self.launches[-1].invalid = True
        elif line.startswith("# cb:"):
            self._facts(line)
        elif self.suite == "osu":
            self._osu_line(line)
        else:
            self._imb_line(line)

    def _begin(self, suite: str, product: str, version: str) -> None:
        ours = version.partition("cb")[2]
        run: Record = {"program": "cb" if ours else product, "version": ours or version, "settings": {"suite": suite}}
        self.reduction = ""
        self.launches.append(Launch(self.path, self.number, f"{self.path}:{self.number}", run, from_log=True))
        self.suite, self.table, self.columns, self.windows, self.tables_seen = suite, {}, [], [], set()

    def _facts(self, line: str) -> None:
        run = self.launches[-1].run
        for key, value in re.findall(r" (\w+)=([^;]*);", line):
            if key in ("ranks", "nodes") and value.isdecimal() and _NUMBER.fullmatch(value):
                run[key] = int(value)
            elif key in ("mpi", "pairs"):
                run[key] = value
            elif key == "op":
                self.reduction = value
            elif key == "warning":
                run.setdefault("warnings", []).append(value)
            elif key in _TRANSPORT:
                run.setdefault("transport", {})[key] = value
            elif key in ("start", "root", "touch", "policy", "timer", "classic"):
                run["settings"][key] = value
        if self.suite == "osu":
            self.table["ranks"] = run.get("ranks")

    def _osu_line(self, line: str) -> None:
        if found := re.match(r"# Datatype: (\w+)", line):
            self.table["datatype"], self.last_size = found[1], -1
        elif found := re.match(r"# \[ pairs: (\d{1,18}) \] \[ window size: (\d{1,18}\b)?", line):
            self.table.update(pairs=int(found[1]), window=found[2] and int(found[2]),
                              ranks=self.table.get("ranks") or 2 * int(found[1]))
        elif line.startswith("# Message Rate Profile"):
            self.table["rates"], self.columns = True, []
        elif line.startswith("# Uni-directional Bandwidth"):
            self.table.pop("rates", None)
        elif re.fullmatch(r"#( \d{1,18}){2,}", line) and "pairs" in self.table and "rates" not in self.table:
            self.windows, self.last_size = [int(word) for word in line.split()[1:]], -1
            self.columns = ["bytes", *(f"window {window}" for window in self.windows)]
        elif re.match(r"# (Size |Avg Latency\(us\)|Overall\(us\))", line):
            self._heading(line[2:])

    def _imb_line(self, line: str) -> None:
        if found := re.match(r"# MPI_Datatype( for reductions)? : (\w+)", line):
            self.imb_types[bool(found[1])] = found[2]
        elif found := re.match(r"# MPI_Op : MPI_(\w+)", line):
            self.reduction = found[1].lower()
        elif found := re.match(r"# #processes = (\d{1,18})\b", line):
            self.table["ranks"] = int(found[1])
        elif found := re.match(r"# \( (\d{1,18}) groups of (\d{1,18}) process", line):
            self.table.update(groups=int(found[1]), ranks=int(found[2]))
        elif "#repetitions" in line and "benchmark" not in self.table:
            self._warn("a table without its '# Benchmarking' line was left out")
        elif "#repetitions" in line:
            # Without banners, only a table that comes again shows that another launch has begun.
            table = self.table
            if repr(table) in self.tables_seen and not self.launches[-1].run["version"]:
                self._begin("imb", "IMB", "")
            self.table = table
            self.tables_seen.add(repr(table))
            self._heading(line)
        elif "All processes entering MPI_Finalize" in line:
            self.columns = []

    def _heading(self, line: str) -> None:
        self.columns = [_COLUMNS.get(name, name) for name in _HEADING.findall(line)]
        self.last_size = -1

    def _warn(self, text: str) -> None:
        self.warnings.append(f"{self.path}:{self.number}: {text}")

    def _row(self, words: list[str], ended: bool) -> None:
        count = len(self.columns)
        if len(words) > 1 and re.match("time-out|out-of-mem|int-overflow", words[1]):
            self._warn(f"IMB gave up at {words[0]} bytes: {words[1].rstrip('.;')}")
            return
        if len(words) > 1 and words[1][0].isalpha() and words[1] not in ("nan", "inf", "Pass", "Fail"):
            return  # "2 more processes have sent help message"
        if len(words) >= count:
            # Another process may have written into the end of the line.
            words[count - 1] = re.sub(r"(?<=\.\d\d)[\[A-Za-z].*", "", words[count - 1])
        fields = self._cells(words)
        if fields is None and ended and not _NUMBER.fullmatch(words[0]):
            return  # a date, or an address
        last_is_whole = self.columns[-1] in ("iterations", "carried_bytes", "messages_per_s", "validation")
        if not ended and not (fields and (last_is_whole or re.search(r"\.\d\d$", words[count - 1]))):
            self._warn("the last row is cut off, and was left out")
        elif fields is None:
            self._warn("a damaged row was left out")
        elif self.suite == "osu" and fields.get("bytes", 0) <= self.last_size:
            self._warn("a row out of order was left out; do two jobs share this log?")
        else:
            self.last_size = fields.get("bytes", 0)
            self._add(fields)

    def _cells(self, words: list[str]) -> Record | None:
        count = len(self.columns)
        if len(words) < count or len(words) > count and _NUMBER.fullmatch(words[count]):
            return None
        fields: Record = {}
        for name, word in zip(self.columns, words):
            if name == "validation":
                fields[name] = "Fail" if word.lower().startswith("fail") else "Pass"
            elif name in _WHOLE:
                if not (word.isdigit() and _NUMBER.fullmatch(word)):
                    return None
                fields[name] = int(word)
            elif _NUMBER.fullmatch(word):
                fields[name] = float(word)
            elif word != "-" and name in ("avg_us", "max_us", "time_us", "mb_per_s"):
                return None
        return fields

    def _add(self, fields: Record) -> None:
        launch = self.launches[-1]
        fields.update({key: value for key, value in self.table.items() if value is not None})
        # IMB's banner names the operator for all its benchmarks.
        if self.reduction and (self.suite == "osu" or re.search("reduce|scan", fields["benchmark"])):
            fields["reduction"] = self.reduction
        if self.windows:
            for window in self.windows:
                launch.add_row({**fields, "window": window, "mb_per_s": fields.get(f"window {window}")}, self.suite)
            return
        # IMB judges a transfer by its slowest rank.
        time = fields.get("max_us" if self.suite == "imb" and "mb_per_s" in fields else "avg_us")
        if time is not None:
            fields.setdefault("time_us", time)
        launch.add_row(fields, self.suite)
