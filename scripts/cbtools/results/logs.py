"""Reads the tables that OSU, IMB and cb print, among whatever else a job wrote.

The reader takes one line at a time, after log_noise.py has removed time stamps and other prefixes. An OSU title or an
IMB banner starts a launch. The header lines below it describe the next table (log_headers.py), a heading gives that
table's columns, and each line that then starts with a number is a row (log_cells.py). Other lines are ignored, unless
they say that the job ended early.

The hard part is a row that the end of a job cut off. "16 123.75" cut to "16 12" still looks like a row, but has a wrong
time. Both suites print two decimals, so a row without them is held back as pending. It counts if another row follows,
or if no earlier row of its table had decimals either. Otherwise it is excluded with a warning.
"""

import re
from collections.abc import Iterator

from . import imb_names, log_cells, log_headers, log_noise
from .model import BANDWIDTH, Launch, Record, Row, Series
from .osu_titles import accelerator_of, benchmark_of, implied_datatype

_OSU_TITLE = re.compile(r"# OSU (.{1,100}?) Test(?: v(\S+))?")
_IMB_TITLE = re.compile(r"#\s+(?:Intel ?\(R\) MPI Benchmarks?(?: Suite)? V?([^,]+),|cb (\S+), in the layout of IMB)")
_OSU_HEADING = re.compile(r"(?:.*# ?|^)((?:Size (?=.*(?:\(us\)|MB/s))|Avg Latency\(us\)|Overall\(us\))[^#]*)")
_WITHOUT_TABLE = ("init", "hello_world")
# Real headings and modes are far shorter. The limits keep a huge or repeated line from slowing the reader.
_MAX_HEADING_LENGTH = 1000
_MAX_MODE_LENGTH = 200


def read(path: str, lines: list[str], warnings: list[str]) -> list[Launch]:
    """Returns the log's launches. The last of `lines` follows the last line break, so is empty in a complete log."""
    log = _Log(path, warnings)
    for log.number, line in log_noise.numbered(lines):
        log.read_line(log_noise.bare(line), ended=log.number < len(lines))
    log.end_table()
    warnings += [text for launch in log.launches for text in _zero_results(launch)]
    return [launch for launch in log.launches if launch.rows or launch.invalid or launch.reason]


def _zero_results(launch: Launch) -> Iterator[str]:
    """Yields a warning for each table with results of 0.00, which have no ratio to another result."""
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
    """The reader's state within one log."""

    def __init__(self, path: str, warnings: list[str]) -> None:
        self.path, self.warnings = path, warnings
        self.launches: list[Launch] = []
        self.number = 0  # of the current line
        self.suite = ""  # empty outside a launch
        self.preamble: Record = {}  # fields from lines that OSU prints above its next title
        self.launch_fields: Record = {}  # fields from the launch's header, for the tables to which they apply
        self.table: Record = {}  # fields that all rows of the current table share
        self.columns: list[str] = []
        self.windows: list[int] = []  # osu_mbw_mr -V prints a column for each of these window sizes
        self.imb_types: dict[bool, str] = {}  # IMB's datatype for reductions (True) and for transfers (False)
        self.command: list[str] | None = None  # the lines of IMB's calling sequence, while it is being read
        self.tables_seen: set[str] = set()
        self.last_size = -1
        self.awaits_rows = False  # whether a table has been announced and has no row yet
        self.rows_end_whole: bool | None = None  # whether all of this table's rows had decimals; None if it has no row
        # The line number and fields of a row that may be cut off. The fields are None if the row is unusable anyway.
        self.pending: tuple[int, Record | None] | None = None

    def read_line(self, line: str, ended: bool) -> None:
        """Reads one line. `ended` says whether a line break followed it."""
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
            self.launch_fields |= imb_names.part_of(line)
        elif title := re.match(r"# Benchmarking (?:Multi-)?(\w+)", line):
            self._imb_table(title[1].lower())
        elif re.fullmatch(r"# cb_\w+ \d\S*", line):
            # This starts the output of cb_check or --stats, which is not read, and ends the previous launch.
            self.end_table()
            self.suite, self.columns = "", []
        elif self.suite:
            self._within_launch(line)
        if self.suite and (reason := log_noise.ending(line)):
            self._cut_short(reason)

    def end_table(self) -> None:
        if self.pending and self.pending[1] and not self.rows_end_whole:
            self._resolve_pending()
        if self.pending:
            self._cut_short("its last row is cut off")
        if self.awaits_rows and self.table.get("benchmark") not in _WITHOUT_TABLE:
            self._cut_short(f"the table of {self.table.get('benchmark', 'IMB')} has no rows")
        self.awaits_rows, self.rows_end_whole = False, None

    def _cut_short(self, reason: str) -> None:
        if self.pending:
            self._warn("the last row is cut off, and was left out", self.pending[0])
            self.pending = None
        # The first message names the cause. Later messages are its consequences.
        self.launches[-1].reason = self.launches[-1].reason or reason

    def _begin(self, suite: str, product: str, version: str) -> None:
        self.end_table()
        cb_version = version.partition("cb")[2]
        run: Record = {"program": "cb" if cb_version else product, "version": cb_version or version,
                       "settings": {"suite": suite}}
        self.launches.append(Launch(self.path, self.number, f"{self.path}:{self.number}", run, from_log=True))
        self.suite, self.table, self.columns, self.windows, self.tables_seen = suite, {}, [], [], set()
        self.launch_fields, self.command = {}, None

    def _within_launch(self, line: str) -> None:
        launch = self.launches[-1]
        if "DATA VALIDATION ERROR" in line or re.match(r"\w+: validation failed", line):
            launch.invalid = True
        elif line.startswith("# cb:"):
            self.launch_fields |= log_headers.cb_facts(line, launch.run)
            self.awaits_rows |= " ranks=" in line
            if self.suite == "osu":
                self.table["ranks"] = launch.run.get("ranks")
        elif self.suite == "osu":
            self._osu_line(line)
        else:
            self._imb_line(line)

    def _osu_line(self, line: str) -> None:
        if heading := _OSU_HEADING.match(line[:_MAX_HEADING_LENGTH]):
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
        if mode and len(self.table.get("mode", "")) < _MAX_MODE_LENGTH:
            self.table["mode"] = ", ".join(filter(None, [self.table.get("mode"), mode]))

    def _imb_table(self, name: str) -> None:
        if self.suite != "imb":
            self._begin("imb", "IMB", "")
        self.awaits_rows &= bool(self.table)
        self.end_table()
        datatype = "MPI_INT" if name == "compare_and_swap" else self.imb_types.get(imb_names.reduces(name), "")
        self.table = {"benchmark": self.launch_fields.get("prefix", "") + name, "datatype": datatype,
                      "memory": self.launch_fields.get("memory"),
                      "window": self.launch_fields.get("window") if name in ("uniband", "biband") else None}
        self._add_mode(self.launch_fields.get("mode", ""))
        self.columns, self.awaits_rows = [], True

    def _imb_line(self, line: str) -> None:
        if line.startswith("# Calling sequence"):
            self.command, self.awaits_rows = [], True
        elif self.command is not None and re.match("# (Minimum message|Message lengths|MPI_Datatype)", line):
            self.launch_fields |= log_headers.imb_command(" ".join(self.command), self.launches[-1].run)
            self.command = None
        elif self.command is not None and line.startswith("#"):
            self.command.append(line[1:].strip())
        if found := re.match(r"# MPI_Datatype( for reductions)? : (\w+)", line):
            self.imb_types[bool(found[1])] = found[2]
        elif found := re.match(r"# MPI_Op : MPI_(\w+)", line):
            self.launch_fields["reduction"] = found[1].lower()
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
        if "prefix" in self.launch_fields:
            self.table["benchmark"] = self.table["benchmark"].removesuffix("_aggregate") + "_aggregate" * aggregate
        else:
            self.table.pop("non_aggregate", None)
            self.table |= {} if aggregate else {"non_aggregate": True}

    def _next_table(self) -> None:
        """Starts a table, unless one has just started. Any header line may come first, depending on OSU's version."""
        if not self.awaits_rows:
            self.end_table()
        self.last_size, self.awaits_rows = -1, True

    def _heading(self, line: str) -> None:
        self._next_table()
        self.columns = log_cells.columns_of(line)

    def _warn(self, text: str, number: int | None = None) -> None:
        self.warnings.append(f"{self.path}:{number or self.number}: {text}")

    def _row(self, words: list[str], ended: bool) -> bool:
        """Reads a row. Returns False if the line also holds other text, which may say that the job ended."""
        if len(words) > 1 and log_cells.IMB_GAVE_UP.match(words[1]):
            self._warn(f"IMB gave up at {words[0]} bytes: {words[1].rstrip('.;')}")
            self.awaits_rows = False
            return True
        columns = log_cells.widened(self.columns, words) if self.suite == "osu" else self.columns
        last = min(len(words), len(columns)) - 1
        # Another process may have written into the end of the line.
        words[last], glued = re.subn(r"(?<=[.,]\d\d)[^\d.,].*|(?<=\d)(?![eE][-+\d])[\[A-Za-z].*", "", words[last])
        fields = log_cells.fields_of(columns, words)
        # A failed validation counts even if its row is cut off.
        self.launches[-1].invalid |= bool(fields and fields.get("validation") == "Fail")
        # IMB's message rate has no decimals, so a cut in it cannot be seen. It is dropped wherever a cut is possible.
        ends_in_rate = self.suite == "imb" and columns[-1] == "messages_per_s"
        whole = ends_in_rate or log_cells.ends_whole(columns[-1], words[last])
        if fields and ends_in_rate and (glued or not ended):
            fields.pop("messages_per_s", None)
        # A lone number may be the job's "echo $?", so it is not taken for a row that was cut off.
        lacks_cells = len(words) > 1 and (len(words) < len(columns) or words[last].endswith((".", ",")))
        if not ended and not (fields and whole):
            self._resolve_pending()
            self.pending = self.number, None
        elif fields is None and not lacks_cells:
            self._warn("a damaged row was left out")
        elif fields and self.suite == "osu" and fields.get("bytes", 0) <= self.last_size:
            self._warn("a row out of order was left out; do two jobs share this log?")
        else:
            self._resolve_pending()
            self.last_size = fields.get("bytes", 0) if fields else self.last_size
            if fields and whole:
                self.rows_end_whole = self.rows_end_whole is not False
                self._add(fields)
            else:
                self.pending = self.number, None if glued else fields
        self.awaits_rows &= not self.pending
        return not glued and len(words) <= len(columns)

    def _resolve_pending(self) -> None:
        """Accepts the pending row, which was not cut off after all, or warns if it is damaged."""
        if self.pending:
            (number, fields), self.pending = self.pending, None
            if fields is None:
                self._warn("a damaged row was left out", number)
            else:
                self.rows_end_whole = False
                self._add(fields)

    def _add(self, fields: Record) -> None:
        launch, self.awaits_rows = self.launches[-1], False
        fields.update({key: value for key, value in self.table.items() if value is not None})
        # IMB's banner names the operator for all its benchmarks.
        if "reduction" in self.launch_fields and (self.suite == "osu" or imb_names.reduces(fields["benchmark"])):
            fields["reduction"] = self.launch_fields["reduction"]
        fields.update({key: self.launch_fields[key] for key in ("arrival", "layer") if key in self.launch_fields})
        if self.windows:
            rates = {window: fields.pop(f"window {window}", None) for window in self.windows}
            for window, rate in rates.items():
                launch.add_row({**fields, "window": window, "mb_per_s": rate}, self.suite)
            return
        if self.suite == "imb":
            imb_names.add_time(fields)
        if (time := fields.get("avg_us")) is not None:
            fields.setdefault("time_us", time)
        launch.add_row(fields, self.suite)
