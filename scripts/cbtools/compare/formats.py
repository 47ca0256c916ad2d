"""A comparison as text, Markdown or CSV. Names come from files, so each format keeps them as plain text."""

import csv
import io
import re
import textwrap

from ..results.text import printable
from .model import Change, Comparison, Table
from .statistics import METHOD
from .wording import size_text, summary

_CSV_HEADING = ("benchmark suite datatype ranks window mapping variant bytes metric unit base other base_launches "
                "other_launches base_value other_value change_pct low_pct high_pct p_value verdict words").split()


def figure_text(value: float) -> str:
    return f"{value:.3f}" if value < 1 else f"{value:.2f}"


def _percent(value: float) -> str:
    return f"{value:+.1f}%" if value < 1e5 else f"{value:+.0e}%"


def _cells(change: Change) -> list[str]:
    interval = " to ".join(_percent(end) for end in (change.low, change.high) if end is not None) or "-"
    return [size_text(change.bytes), figure_text(change.base.value), figure_text(change.other.value),
            f"{change.base.launches}, {change.other.launches}", _percent(change.percent), interval, change.words]


def _grid(table: Table) -> list[list[str]]:
    unit = table.metric.unit
    return [["Size", f"{table.base} ({unit})", f"{table.other} ({unit})", "Launches", "Change", "Interval", "Verdict"],
            *map(_cells, table.changes)]


def _sides(comparison: Comparison) -> list[list[str]]:
    return [["Side", f"{comparison.sides[0]} (baseline)", *comparison.sides[1:]],
            ["launches", *map(str, comparison.launches)],
            *([difference.what, *difference.values] for difference in comparison.differences)]


def _title(table: Table) -> str:
    better = "more" if table.metric.higher_is_better else "less"
    return f"{table.series.title()}: {table.other} against {table.base} ({table.metric.name}; {better} is better)"


def aligned(grid: list[list[str]], numbers: int) -> list[str]:
    """The first `numbers` columns go to the right."""
    grid = [[printable(cell) for cell in row] for row in grid]
    widths = [max(map(len, column)) for column in zip(*grid)]
    return ["  ".join(cell.rjust(width) if index < numbers else cell.ljust(width)
                      for index, (cell, width) in enumerate(zip(row, widths))).rstrip() for row in grid]


def as_text(comparison: Comparison) -> str:
    lines = aligned(_sides(comparison), 0)
    lines += [""] * bool(comparison.warnings) + [f"warning: {text}" for text in comparison.warnings]
    for table in comparison.tables:
        lines += ["", _title(table), *(f"warning: {text}" for text in table.notes), *aligned(_grid(table), 6),
                  summary(table)]
    return "".join(printable(line) + "\n" for line in [*lines, "", *textwrap.wrap(METHOD, 100)])


def _escaped(text: str) -> str:
    text = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", text)


def _markdown_table(grid: list[list[str]], numbers: int) -> list[str]:
    rows = [[_escaped(cell) for cell in row] for row in grid]
    rows.insert(1, ["--:" if index < numbers else "---" for index in range(len(grid[0]))])
    return [f"| {' | '.join(row)} |" for row in rows]


def _markdown_warnings(warnings: list[str]) -> list[str]:
    return [f"- **Warning:** {_escaped(text)}" for text in warnings] + [""] * bool(warnings)


def as_markdown(comparison: Comparison) -> str:
    lines = [*_markdown_table(_sides(comparison), 0), "", *_markdown_warnings(comparison.warnings)]
    for table in comparison.tables:
        lines += [f"### {_escaped(_title(table))}", "", _escaped(summary(table)), "", *_markdown_warnings(table.notes),
                  *_markdown_table(_grid(table), 6), ""]
    return "\n".join([*lines, METHOD, ""])


def csv_cell(value: str | float | None) -> str:
    if isinstance(value, str):
        # A spreadsheet would run it as a formula.
        return re.sub(r"^(?=\s*[-=+@])", "'", printable(value))
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.6g}"


def as_csv(comparison: Comparison) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_CSV_HEADING)
    for table in comparison.tables:
        for change in table.changes:
            cells: list[str | float | None] = [
                *table.series, change.bytes, table.metric.field, table.metric.unit, table.base, table.other,
                change.base.launches, change.other.launches, change.base.value, change.other.value, change.percent,
                change.low, change.high, change.p_value, change.verdict.value, change.words]
            writer.writerow(map(csv_cell, cells))
    return out.getvalue()


FORMATS = {"text": as_text, "markdown": as_markdown, "csv": as_csv}
