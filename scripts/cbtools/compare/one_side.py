"""`cb_report summary`: the mean, confidence interval and range of one side's results over its launches."""

import json
from dataclasses import asdict, dataclass
from statistics import median
from typing import NamedTuple

from ..results import Metric, Series, Side
from . import facts, formats, gaps, setups
from .comparison import sample_warnings
from .model import Estimate
from .samples import collect, estimate
from .wording import size_text, value_text

METHOD = ("Each launch is one observation. The result is the geometric mean over launches, without the outliers that "
          "the warnings name. 95% CI is its confidence interval. Min, Median and Max are of all launches.")
_CSV_HEADING = ("benchmark suite datatype ranks window mapping variant bytes metric unit side launches value low high "
                "least median most arrival layer").split()


class SizeSummary(NamedTuple):
    bytes: int
    mean: Estimate
    minimum: float
    median: float
    maximum: float


class Table(NamedTuple):
    series: Series
    metric: Metric
    sizes: list[SizeSummary]
    notes: list[str]


@dataclass
class Overview:
    name: str
    launches: int
    set_up: dict[str, str]
    warnings: list[str]
    tables: list[Table]


def overview(side: Side, wanted: Metric | None = None) -> Overview:
    samples = collect(side.launches, wanted)
    tables = [Table(series, sample.metric,
                    [SizeSummary(size, estimate(sample.summary(size)), min(values), median(values), max(values))
                     for size, values in sorted(sample.values.items())],
                    setups.mixtures(sample, side.name) + sample_warnings(sample, side.name, wanted))
              for series, sample in samples.items()]
    remarks = sorted({f"{side.name}: {text}" for launch in side.launches for text in launch.run.get("warnings") or []})
    return Overview(side.name, len({id(launch) for sample in samples.values() for launch in sample.launches}),
                    setups.described(side.launches, facts.stack, facts.hosts, facts.labels),
                    gaps.lost_launches(side) + remarks, tables)


def _section(table: Table) -> formats.Section:
    def cells(row: SizeSummary) -> list[str]:
        bounds = " to ".join(value_text(end) for end in (row.mean.low, row.mean.high) if end is not None) or "-"
        return [size_text(row.bytes), value_text(row.mean.value), bounds, *map(value_text, row[2:]),
                str(row.mean.launches)]

    heading = ["Size", f"{table.metric.name.capitalize()} ({table.metric.unit})", "95% CI", "Min", "Median", "Max",
               "Launches"]
    title = table.series.title() + (f" ({table.metric.detail})" if table.metric.detail else "")
    return formats.Section(title, table.notes, [heading, *map(cells, table.sizes)], len(heading), "")


def document(found: Overview) -> formats.Document:
    head = [["Side", found.name], ["launches", str(found.launches)], *([*item] for item in found.set_up.items())]
    return formats.Document(head, found.warnings, list(map(_section, found.tables)), METHOD)


def as_csv(found: Overview) -> str:
    return formats.csv_text(_CSV_HEADING, (
        [*formats.series_cells(table.series), row.bytes, table.metric.field, table.metric.unit, found.name,
         row.mean.launches, row.mean.value, row.mean.low, row.mean.high, *row[2:], table.series.arrival,
         table.series.layer]
        for table in found.tables for row in table.sizes))


def as_json(found: Overview) -> str:
    tables = [{**table.series._asdict(), "metric": table.metric.field, "unit": table.metric.unit,
               "warnings": table.notes,
               "sizes": [{"bytes": row.bytes, **asdict(row.mean), "least": row.minimum, "median": row.median,
                          "most": row.maximum} for row in table.sizes]} for table in found.tables]
    return json.dumps({"side": found.name, "launches": found.launches, "set_up": found.set_up,
                       "warnings": found.warnings, "tables": tables}, indent=1) + "\n"
