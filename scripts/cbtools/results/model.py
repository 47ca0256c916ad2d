"""The data types into which all result files and logs are read."""

import contextlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from .bus import correct_bandwidths
from .variants import variant_of

Record = dict[str, Any]

# What a launch records about its nodes: how ranks are bound, the CPU frequency governor, and cross-memory attach.
CONDITIONS = ("binding", "governor", "cma")

# The effects of the settings in logs, and in result files whose run record has no "effects".
_FIRST_EFFECTS = (dict.fromkeys(("policy", "timer", "iterations", "warmup"), "precision")
                  | dict.fromkeys(("suite", "pairs", "shuffle", "multi", "expect", "timeout_s"), "none"))


class Series(NamedTuple):
    """Identifies one table of a benchmark, over all its sizes. Results of different series are never pooled."""

    benchmark: str  # as cb's records name it: "bcast", "pingpong"
    suite: str  # "osu" or "imb"
    datatype: str  # "" if the source does not say
    ranks: int | None
    window: int | None
    mapping: str  # the launch's label of that name, or ""
    variant: str = ""  # whatever else makes it another test, such as "2 groups" or "under fence"
    arrival: str = ""  # the arrival pattern, such as "last:200"; "" if all ranks enter together
    layer: str = ""  # the raw layer, such as "ofi:tcp"; "" for MPI

    def title(self) -> str:
        details = [self.datatype, f"{self.ranks} ranks" if self.ranks else "",
                   f"window {self.window}" if self.window else "", f"by {self.mapping}" if self.mapping else "",
                   self.variant, f"arrival {self.arrival}" if self.arrival else "",
                   f"layer {self.layer}" if self.layer else ""]
        return ", ".join(filter(None, [self.benchmark + (" (IMB)" if self.suite == "imb" else ""), *details]))

    def order(self) -> tuple[str, str, str, int, int, str, str, str, str]:
        return (self.benchmark, self.suite, self.datatype, self.ranks or 0, self.window or 0, self.mapping,
                self.variant, self.arrival, self.layer)


class Metric(NamedTuple):
    """The kind of result by which a series is compared, such as time or bandwidth."""

    field: str  # the field of a row that holds it
    name: str
    unit: str
    higher_is_better: bool
    detail: str = ""  # which of a collective's times this is, where the name does not say

    @property
    def label(self) -> str:
        """The name for titles and axes, such as "time, maximum over ranks"."""
        return f"{self.name}, {self.detail}" if self.detail else self.name


TIME = Metric("time_us", "time", "us", False)
BANDWIDTH = Metric("mb_per_s", "bandwidth", "MB/s", True)
COMPLETION = Metric("completion_us", "completion time", "us", False)
BUS = Metric("bus_mb_per_s", "bus bandwidth", "MB/s", True)
AFTER_LAST_ENTRY = Metric("after_last_entry_us", "time after the last entry", "us", False)
MAX_OVER_RANKS = Metric("max_us", "time", "us", False, "maximum over ranks")
MEAN_OVER_RANKS = Metric("time_us", "time", "us", False, "mean over ranks")
MESSAGE_RATE = Metric("messages_per_s", "message rate", "messages/s", True)


@dataclass(slots=True)
class Row:
    series: Series
    bytes: int  # 0 for a barrier
    fields: Record  # named as in docs/reference/output.md; what was not measured is left out

    def value(self, name: str) -> float | None:
        """Returns the number in this field, or None if it was not measured."""
        found = self.fields.get(name)
        return float(found) if isinstance(found, (float, int)) and 0 <= found < 1e300 else None

    @property
    def metric(self) -> Metric:
        """The metric of the printed table: bandwidth for tests with a window of messages in flight, otherwise time."""
        streams = self.series.window is not None or self.fields.get("time_us") is None
        return BANDWIDTH if streams and self.fields.get("mb_per_s") is not None else TIME


@dataclass(slots=True)
class Launch:
    """One start of one program. In the statistics, a launch is one observation."""

    path: str
    line: int  # the line of the file at which it begins
    run_id: str
    run: Record  # cb's run record; from a log, the same keys as far as the log tells
    rows: list[Row] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)  # its records other than rows: pair, retest, clock, ...
    status: int | None = None  # None if it was killed, or is a log
    reason: str = ""  # why it ended early; of a log, only if the log shows that it did
    from_log: bool = False
    from_csv: bool = False  # a CSV file does not say how its launch ended
    invalid: bool = False  # it failed validation, so none of its results count
    sweep_pass: str = ""  # shared by the launches that a sweep ran back to back, one for each configuration
    looks: int = 1  # how many interim looks at the results its sweep may have taken before it stopped

    @property
    def labels(self) -> dict[str, str]:
        return self.run.get("labels") or {}

    @property
    def settings(self) -> Record:
        return self.run.get("settings") or {}

    @property
    def effects(self) -> dict[str, str]:
        """The settings that do not change a result, each with its effect: "precision" or "none"."""
        found = self.run.get("effects")
        return found if isinstance(found, dict) else _FIRST_EFFECTS

    @property
    def transport(self) -> Record:
        return self.run.get("transport") or {}

    @property
    def requested(self) -> dict[str, str]:
        return self.run.get("requested") or {}

    @property
    def hosts(self) -> list[str]:
        return self.run.get("hosts") or []

    @property
    def binding(self) -> list[Record]:
        return self.run.get("binding") or []

    @property
    def conditions(self) -> Record:
        """The values of CONDITIONS, as far as the launch recorded them."""
        return self.run.get("conditions") or {}

    @property
    def time(self) -> float:
        """When it began, as Unix time, or 0 if the file does not say."""
        with contextlib.suppress(ValueError, OverflowError):
            began = datetime.fromisoformat(str(self.run.get("date")))
            return max(began.replace(tzinfo=began.tzinfo or UTC).timestamp(), 0) * (began.year < 9999)
        return 0

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def add_row(self, fields: Record, suite: str) -> None:
        series = Series(fields["benchmark"], suite, fields.get("datatype", ""), fields.get("ranks"),
                        fields.get("window"), self.labels.get("mapping", ""), variant_of(fields, suite),
                        fields.get("arrival", ""), "" if fields.get("layer") == "mpi" else fields.get("layer", ""))
        correct_bandwidths(fields, suite)
        self.rows.append(Row(series, fields.get("bytes", 0), fields))
        if fields.get("validation") == "Fail" or fields.get("stop") == "invalid" or fields.get("defects"):
            self.invalid = True

    def of_type(self, *types: str) -> list[Record]:
        return [record for record in self.records if record["type"] in types]


@dataclass
class Results:
    launches: list[Launch] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # for the user: "FILE:LINE: what was lost"
    samples: list[str] = field(default_factory=list)  # paths of the --samples files met on the way; not read
    unassigned: list[Launch] = field(default_factory=list)  # launches that belong to none of the sides


@dataclass
class Side:
    """The launches of one set-up."""

    name: str
    launches: list[Launch]
    guessed_baseline: bool = False  # whether this side is the first only by the order of the names
