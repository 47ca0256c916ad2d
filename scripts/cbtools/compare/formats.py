"""Writes a comparison as text, Markdown or CSV. Names come from users' files, so each format escapes them."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..results import Metric, Series
from ..results.text import printable
from . import ranking
from .model import Change, Comparison, Ranking, Table
from .statistics import METHOD
from .wording import percent_text, size_text, summary, value_text

_CSV_HEADING = ("benchmark suite datatype ranks window mapping variant bytes metric unit base other base_launches "
                "other_launches base_value other_value change_pct low_pct high_pct p_value verdict words "
                "arrival layer").split()

Grid = list[list[str]]


class Section(NamedTuple):
    title: str
    notes: list[str]
    grid: Grid
    numbers: int  # how many columns, from the left, are aligned to the right
    summary: str


class Document(NamedTuple):
    head: Grid
    warnings: list[str]
    sections: list[Section]
    method: str


def _cells(change: Change) -> list[str]:
    bounds = " to ".join(percent_text(end) for end in (change.low, change.high) if end is not None) or "-"
    return [size_text(change.bytes), value_text(change.base.value), value_text(change.other.value),
            f"{change.base.launches}, {change.other.launches}", percent_text(change.percent), bounds, change.words]


def _metric_text(metric: Metric) -> str:
    return f"({metric.label}; {'more' if metric.higher_is_better else 'less'} is better)"


def section(table: Table) -> Section:
    unit = table.metric.unit
    heading = ["Size", f"{table.base} ({unit})", f"{table.other} ({unit})", "Launches", "Change", "95% CI", "Verdict"]
    paired = " The launches are compared pass by pass." * any(change.paired for change in table.changes)
    return Section(f"{table.series.title()}: {table.other} against {table.base} {_metric_text(table.metric)}",
                   table.notes, [heading, *map(_cells, table.changes)], 6, summary(table) + paired)


def _ranked(found: Ranking) -> Section:
    return Section(f"{found.series.title()}: {len(found.sides)} sides ranked {_metric_text(found.metric)}", found.notes,
                   ranking.grid(found), len(found.sides) + 1, ranking.summary(found))


def document(comparison: Comparison) -> Document:
    head = [["Side", f"{comparison.sides[0]} (baseline)", *comparison.sides[1:]],
            ["launches", *map(str, comparison.launches)],
            *([difference.what, *difference.values] for difference in comparison.differences)]
    return Document(head, comparison.warnings, [*map(_ranked, comparison.rankings), *map(section, comparison.unranked)],
                    f"{METHOD} {ranking.LEGEND}" if comparison.rankings else METHOD)


def aligned(grid: Grid, numbers: int) -> list[str]:
    """Returns the grid as lines of text, with the first `numbers` columns aligned to the right."""
    grid = [[printable(cell) for cell in row] for row in grid]
    widths = [max(map(len, column)) for column in zip(*grid)]
    return ["  ".join(cell.rjust(width) if index < numbers else cell.ljust(width)
                      for index, (cell, width) in enumerate(zip(row, widths))).rstrip() for row in grid]


def section_lines(part: Section) -> list[str]:
    return [part.title, *(f"warning: {text}" for text in part.notes), *aligned(part.grid, part.numbers),
            *filter(None, [part.summary])]


def as_text(found: Document) -> str:
    lines = aligned(found.head, 0)
    lines += [""] * bool(found.warnings) + [f"warning: {text}" for text in found.warnings]
    for part in found.sections:
        lines += ["", *section_lines(part)]
    return "".join(printable(line) + "\n" for line in [*lines, "", *textwrap.wrap(found.method, 100)])


def _escaped(text: str) -> str:
    text = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", text)


def _markdown_table(grid: Grid, numbers: int) -> list[str]:
    rows = [[_escaped(cell) for cell in row] for row in grid]
    rows.insert(1, ["--:" if index < numbers else "---" for index in range(len(grid[0]))])
    return [f"| {' | '.join(row)} |" for row in rows]


def _markdown_warnings(warnings: list[str]) -> list[str]:
    return [f"- **Warning:** {_escaped(text)}" for text in warnings] + [""] * bool(warnings)


def as_markdown(found: Document) -> str:
    lines = [*_markdown_table(found.head, 0), "", *_markdown_warnings(found.warnings)]
    for part in found.sections:
        lines += [f"### {_escaped(part.title)}", "", *[_escaped(part.summary), ""] * bool(part.summary),
                  *_markdown_warnings(part.notes), *_markdown_table(part.grid, part.numbers), ""]
    return "\n".join([*lines, found.method, ""])


def csv_cell(value: str | float | None) -> str:
    if isinstance(value, str):
        # A spreadsheet would run text that begins with one of these characters as a formula.
        return re.sub(r"^(?=\s*[-=+@])", "'", printable(value))
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.6g}"


def csv_text(heading: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(heading)
    writer.writerows(map(csv_cell, row) for row in rows)
    return out.getvalue()


def series_cells(series: Series) -> list[str | int | None]:
    """Returns the first cells of a CSV row. The arrival pattern and the layer go last, since new columns must."""
    return [series.benchmark, series.suite, series.datatype, series.ranks, series.window, series.mapping,
            series.variant]


def as_csv(comparison: Comparison) -> str:
    return csv_text(_CSV_HEADING, (
        [*series_cells(table.series), change.bytes, table.metric.field, table.metric.unit, table.base,
         table.other, change.base.launches, change.other.launches, change.base.value, change.other.value,
         change.percent, change.low, change.high, change.p_value, change.verdict.value, change.words,
         table.series.arrival, table.series.layer]
        for table in comparison.tables for change in table.changes))
