"""What OSU, IMB and cb print, amid whatever else a job wrote."""

import re
from collections.abc import Iterator

from . import imb_names, log_cells, log_headers, log_noise
from .model import BANDWIDTH, Launch, Record, Row, Series
from .osu_titles import accelerator_of, benchmark_of, implied_datatype

_OSU_TITLE = re.compile(r"# OSU (.{1,100}?) Test(?: v(\S+))?")
_IMB_TITLE = re.compile(r"#\s+(?:Intel ?\(R\) MPI Benchmarks?(?: Suite)? V?([^,]+),|cb (\S+), in the layout of IMB)")
_OSU_HEADING = re.compile(r"(?:.*# ?|^)((?:Size (?=.*(?:\(us\)|MB/s))|Avg Latency\(us\)|Overall\(us\))[^#]*)")
_WITHOUT_TABLE = ("init", "hello_world")


def read(path: str, lines: list[str], warnings: list[str]) -> list[Launch]:
    """`lines` ends with what follows the last line break, which is empty unless the log was cut off."""
    log = _Log(path, warnings)
    for log.number, line in log_noise.numbered(lines):
        log.take(log_noise.bare(line), ended=log.number < len(lines))
    log.end_table()
    warnings += [text for launch in log.launches for text in _zero_results(launch)]
    return [launch for launch in log.launches if launch.rows or launch.invalid or launch.reason]


def _zero_results(launch: Launch) -> Iterator[str]:
    """A result of 0.00 has no ratio to another result, so no comparison can use it."""
    tables: dict[Series, list[Row]] = {}
    for row in launch.rows:
        tables.setdefault(row.series, []).append(row)
    for series, rows in tables.items():
        # The bandwidth of empty messages is always 0.
        zeros = [row for row in rows if not row.value(row.metric.field) and (row.bytes or row.metric != BANDWIDTH)]
        if zeros:
            yield (f"{launch.place}: {series.title()}: the {zeros[0].metric.name} is 0.00 in {len(zeros)} of "
                   f"{len(rows)} rows, which cannot be compared and are excluded")


class _Log:
    def __init__(self, path: str, warnings: list[str]) -> None:
        self.path, self.warnings = path, warnings
        self.launches: list[Launch] = []
        self.number = 0
        self.suite = ""  # empty outside a launch
        self.preamble: Record = {}  # for the next title
        self.shared: Record = {}  # fields that the launch names, for the tables that have them
        self.table: Record = {}  # the fields that its rows share
        self.columns: list[str] = []
        self.windows: list[int] = []  # the columns of osu_mbw_mr -V
        self.imb_types: dict[bool, str] = {}  # by whether the benchmark reduces
        self.command: list[str] | None = None  # while in IMB's calling sequence
        self.tables_seen: set[str] = set()
        self.last_size = -1
        self.awaits_rows = False
        self.rows_end_whole: bool | None = None  # all of this table's so far; None before the first
        # A row that looks half-written, by its line: if no row follows, it was. None if it lacks cells.
        self.held: tuple[int, Record | None] | None = None

    def take(self, line: str, ended: bool) -> None:
        if self.columns and log_cells.starts_like_a_row(words := line.split()):
            if self._row(words, ended):
                return
        elif self.columns and log_cells.ends_like_a_row(self.columns, words):
            self._warn("a damaged row was left out")
        elif fields := log_headers.osu_preamble(line, self.preamble):
            self.preamble |= fields
            self.table |= fields if self.suite == "osu" and not self.columns else {}
        elif title := _OSU_TITLE.search(line):
            self._begin("osu", "OSU", title[2] or "")
            benchmark, ranks = benchmark_of(title[1], "topology" in self.preamble)
            self.table = {"benchmark": benchmark, "datatype": implied_datatype(benchmark), "ranks": ranks,
                          "accelerator": accelerator_of(title[1]), **self.preamble}
            self.preamble = {}
        elif title := _IMB_TITLE.search(line):
            self._begin("imb", "IMB", title[1] or f"cb{title[2]}")
            self.shared |= imb_names.part_of(line)
        elif title := re.match(r"# Benchmarking (?:Multi-)?(\w+)", line):
            self._imb_table(title[1].lower())
        elif re.fullmatch(r"# cb_\w+ \d\S*", line):
            # cb_check or --stats: nothing that follows is about the launch before.
            self.end_table()
            self.suite, self.columns = "", []
        elif self.suite:
            self._within_launch(line)
        if self.suite and (reason := log_noise.ending(line)):
            self._cut_short(reason)

    def end_table(self) -> None:
        if self.held and self.held[1] and not self.rows_end_whole:
            self._release()
        if self.held:
            self._cut_short("its last row is cut off")
        if self.awaits_rows and self.table.get("benchmark") not in _WITHOUT_TABLE:
            self._cut_short(f"the table of {self.table.get('benchmark', 'IMB')} has no rows")
        self.awaits_rows, self.rows_end_whole = False, None

    def _cut_short(self, reason: str) -> None:
        if self.held:
            self._warn("the last row is cut off, and was left out", self.held[0])
            self.held = None
        # The first message names the cause; the others follow from it.
        self.launches[-1].reason = self.launches[-1].reason or reason

    def _begin(self, suite: str, product: str, version: str) -> None:
        self.end_table()
        ours = version.partition("cb")[2]
        run: Record = {"program": "cb" if ours else product, "version": ours or version, "settings": {"suite": suite}}
        self.launches.append(Launch(self.path, self.number, f"{self.path}:{self.number}", run, from_log=True))
        self.suite, self.table, self.columns, self.windows, self.tables_seen = suite, {}, [], [], set()
        self.shared, self.command = {}, None

    def _within_launch(self, line: str) -> None:
        launch = self.launches[-1]
        if "DATA VALIDATION ERROR" in line or re.match(r"\w+: validation failed", line):
            launch.invalid = True
        elif line.startswith("# cb:"):
            self.shared |= log_headers.cb_facts(line, launch.run)
            self.awaits_rows |= " ranks=" in line
            if self.suite == "osu":
                self.table["ranks"] = launch.run.get("ranks")
        elif self.suite == "osu":
            self._osu_line(line)
        else:
            self._imb_line(line)

    def _osu_line(self, line: str) -> None:
        if heading := _OSU_HEADING.match(line[:1000]):
            self._heading(heading[1])
            if self.table["benchmark"] == "partitioned_latency" and "Overall" in heading[1]:
                self.table["benchmark"] = "partitioned_overlap"
        if found := re.search(r"# Datatype: (\w+)", line):
            self._next_table()
            self.table["datatype"] = found[1]
        elif found := re.match(r"# \[ pairs: (\d{1,18}) \] \[ window size: (\d{1,18}\b)?", line):
            self.table.update(pairs=int(found[1]), window=found[2] and int(found[2]),
                              ranks=self.table.get("ranks") or 2 * int(found[1]))
        elif line.startswith("# Message Rate Profile"):
            self.end_table()
            self.table["rates"], self.columns = True, []
        elif line.startswith("# Uni-directional Bandwidth"):
            self.table.pop("rates", None)
        elif re.fullmatch(r"#( \d{1,18}){2,}", line) and "pairs" in self.table and "rates" not in self.table:
            self._next_table()
            self.windows = [int(word) for word in line.split()[1:]]
            self.columns = ["bytes", *(f"window {window}" for window in self.windows)]
        elif fields := log_headers.osu_header(line):
            self._next_table()
            self.table |= fields
        elif not self.columns and not self.launches[-1].rows and self.table["benchmark"] not in _WITHOUT_TABLE:
            self._add_mode(log_headers.osu_mode(line))

    def _add_mode(self, mode: str) -> None:
        if mode and len(self.table.get("mode", "")) < 200:
            self.table["mode"] = ", ".join(filter(None, [self.table.get("mode"), mode]))

    def _imb_table(self, name: str) -> None:
        if self.suite != "imb":
            self._begin("imb", "IMB", "")
        self.awaits_rows &= bool(self.table)
        self.end_table()
        datatype = "MPI_INT" if name == "compare_and_swap" else self.imb_types.get(imb_names.reduces(name), "")
        self.table = {"benchmark": self.shared.get("prefix", "") + name, "datatype": datatype,
                      "memory": self.shared.get("memory"),
                      "window": self.shared.get("window") if name in ("uniband", "biband") else None}
        self._add_mode(self.shared.get("mode", ""))
        self.columns, self.awaits_rows = [], True

    def _imb_line(self, line: str) -> None:
        if line.startswith("# Calling sequence"):
            self.command, self.awaits_rows = [], True
        elif self.command is not None and re.match("# (Minimum message|Message lengths|MPI_Datatype)", line):
            self.shared |= log_headers.imb_command(" ".join(self.command), self.launches[-1].run)
            self.command = None
        elif self.command is not None and line.startswith("#"):
            self.command.append(line[1:].strip())
        if found := re.match(r"# MPI_Datatype( for reductions)? : (\w+)", line):
            self.imb_types[bool(found[1])] = found[2]
        elif found := re.match(r"# MPI_Op : MPI_(\w+)", line):
            self.shared["reduction"] = found[1].lower()
        elif found := re.match(r"# #processes = (\d{1,18})\b(?: \(threads: (\d+)\))?", line):
            self.table["ranks"] = int(found[1])
            self._add_mode(f"{found[2]} threads" if found[2] not in (None, "1") else "")
        elif found := re.match(r"# \( (\d{1,18}) groups of (\d{1,18}) process", line):
            self.table.update(groups=int(found[1]), ranks=int(found[2]))
        elif (found := re.match(r"# MODE: (\S+)", line)) and "benchmark" in self.table:
            self._imb_mode(aggregate=found[1] == "AGGREGATE")
        elif "#repetitions" in line and "benchmark" not in self.table:
            self._warn("a table without its '# Benchmarking' line was left out")
        elif "#repetitions" in line:
            # Without banners, only a table that comes again shows that another launch has begun.
            table = self.table
            if repr(table) in self.tables_seen and not self.launches[-1].run["version"]:
                self.awaits_rows = False
                self._begin("imb", "IMB", "")
            self.table = table
            self.tables_seen.add(repr(table))
            self._heading(line)
        elif "All processes entering MPI_Finalize" in line:
            self.awaits_rows &= bool(self.table)
            self.end_table()
            self.columns = []

    def _imb_mode(self, aggregate: bool) -> None:
        if "prefix" in self.shared:
            self.table["benchmark"] = self.table["benchmark"].removesuffix("_aggregate") + "_aggregate" * aggregate
        else:
            self.table.pop("non_aggregate", None)
            self.table |= {} if aggregate else {"non_aggregate": True}

    def _next_table(self) -> None:
        """For any line of a header, since releases differ in their order."""
        if not self.awaits_rows:
            self.end_table()
        self.last_size, self.awaits_rows = -1, True

    def _heading(self, line: str) -> None:
        self._next_table()
        self.columns = log_cells.columns_of(line)

    def _warn(self, text: str, number: int | None = None) -> None:
        self.warnings.append(f"{self.path}:{number or self.number}: {text}")

    def _row(self, words: list[str], ended: bool) -> bool:
        """Whether the line was a row and nothing else."""
        if len(words) > 1 and log_cells.IMB_GAVE_UP.match(words[1]):
            self._warn(f"IMB gave up at {words[0]} bytes: {words[1].rstrip('.;')}")
            self.awaits_rows = False
            return True
        columns = log_cells.widened(self.columns, words) if self.suite == "osu" else self.columns
        last = min(len(words), len(columns)) - 1
        # Another process may have written into the end of the line.
        words[last], glued = re.subn(r"(?<=[.,]\d\d)[^\d.,].*|(?<=\d)(?![eE][-+\d])[\[A-Za-z].*", "", words[last])
        fields = log_cells.fields_of(columns, words)
        # Even in a row that is cut off.
        self.launches[-1].invalid |= bool(fields and fields.get("validation") == "Fail")
        rate = self.suite == "imb" and columns[-1] == "messages_per_s"  # has no decimals
        whole = rate or log_cells.ends_whole(columns[-1], words[last])
        if fields and rate and (glued or not ended):
            fields.pop("messages_per_s", None)
        # A lone number is as likely to be the job's "echo $?".
        lacks_cells = len(words) > 1 and (len(words) < len(columns) or words[last].endswith((".", ",")))
        if not ended and not (fields and whole):
            self._release()
            self.held = self.number, None
        elif fields is None and not lacks_cells:
            self._warn("a damaged row was left out")
        elif fields and self.suite == "osu" and fields.get("bytes", 0) <= self.last_size:
            self._warn("a row out of order was left out; do two jobs share this log?")
        else:
            self._release()
            self.last_size = fields.get("bytes", 0) if fields else self.last_size
            if fields and whole:
                self.rows_end_whole = self.rows_end_whole is not False
                self._add(fields)
            else:
                self.held = self.number, None if glued else fields
        self.awaits_rows &= not self.held
        return not glued and len(words) <= len(columns)

    def _release(self) -> None:
        if self.held:
            (number, fields), self.held = self.held, None
            if fields is None:
                self._warn("a damaged row was left out", number)
            else:
                self.rows_end_whole = False
                self._add(fields)

    def _add(self, fields: Record) -> None:
        launch, self.awaits_rows = self.launches[-1], False
        fields.update({key: value for key, value in self.table.items() if value is not None})
        # IMB's banner names the operator for all its benchmarks.
        if "reduction" in self.shared and (self.suite == "osu" or imb_names.reduces(fields["benchmark"])):
            fields["reduction"] = self.shared["reduction"]
        if self.windows:
            rates = {window: fields.pop(f"window {window}", None) for window in self.windows}
            for window, rate in rates.items():
                launch.add_row({**fields, "window": window, "mb_per_s": rate}, self.suite)
            return
        if self.suite == "imb":
            imb_names.complete(fields)
        if (time := fields.get("avg_us")) is not None:
            fields.setdefault("time_us", time)
        launch.add_row(fields, self.suite)
