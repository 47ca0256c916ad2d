"""Writes costs, predictions and errors as text or CSV."""

import csv
import io
from collections.abc import Sequence

from ..compare.formats import aligned, csv_cell
from ..compare.wording import size_text, value_text
from .costs import Cost, Costs
from .machine import DISTANCES
from .points import TIME_KINDS, Point, by_algorithm, error_of

Cell = str | float | None
_ASSUMED = "* rests on an assumed cost; see the warnings"


def _text(title: str, grid: list[list[str]], *notes: str) -> str:
    return "\n".join([title, *aligned(grid, len(grid[0])), *notes, ""])


def _csv(heading: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([heading, *([csv_cell(cell) for cell in row] for row in rows)])
    return out.getvalue()


def _cost_rows(costs: Costs) -> list[tuple[str, int, list[float | None]]]:
    """Returns the costs by distance and size, with None for a cost that was not fitted."""
    rows = []
    for name, curve in costs.messages.items():
        for size in sorted(curve):
            assumed = costs.assumed(name, size, Cost._fields[1:])
            rows.append((name, size, [None if field in assumed else value
                                      for field, value in zip(Cost._fields, costs.at(name, size))]))
    return rows


def costs_text(costs: Costs) -> str:
    grid = [["Distance", "Size", *(field.replace("_", "-").capitalize() for field in Cost._fields)]]
    grid += [[DISTANCES[name], size_text(size), *("-" if value is None else value_text(value) for value in values)]
             for name, size, values in _cost_rows(costs)]
    missing = [words for name, words in DISTANCES.items() if name not in costs.messages]
    return _text("Costs of a message (us; Held is a share; - was not fitted)", grid,
                 *[f"Not measured: {'; '.join(missing)}"] * bool(missing))


def costs_csv(costs: Costs) -> str:
    heading = ["distance", "bytes", *(field if field == "held" else f"{field}_us" for field in Cost._fields)]
    return _csv(heading, [[name, size, *values] for name, size, values in _cost_rows(costs)])


def _nodes(point: Point) -> int:
    return len({location.node for location in point.case.locations})


def predictions_text(points: Sequence[Point]) -> str:
    tables = []
    for operation in sorted({point.case.operation for point in points}):
        rows: dict[tuple[str, int, int], dict[str, Point]] = {}
        for point in sorted(points, key=Point.order):
            if point.case.operation == operation:
                rows.setdefault(point.order()[2:], {})[point.case.algorithm] = point
        grid = [["Map by", "Ranks", "Nodes", "Size", *(name.capitalize() for name in next(iter(rows.values())))]]
        for (mapping, ranks, size), row in rows.items():
            grid.append([mapping, str(ranks), str(_nodes(next(iter(row.values())))), size_text(size),
                         *(f"{value_text(point.predicted.completion)} ({value_text(point.predicted.mean)})"
                           + "*" * point.assumed for point in row.values())])
        assumed = any(point.assumed for row in rows.values() for point in row.values())
        tables.append(_text(f"Predicted {operation}: completion (mean over ranks), in us", grid, *[_ASSUMED] * assumed))
    return "\n".join(tables)


def errors_text(title: str, points: Sequence[Point]) -> str:
    groups = {f"{operation} {algorithm}": group for (operation, algorithm), group in by_algorithm(points).items()}
    grid = [["Algorithm", "Points", "Completion", "P90", "Bias", "Mean over ranks", "P90", "Bias"]]
    for name, group in [*groups.items(), *[("all", list(points))] * (len(groups) > 1)]:
        grid.append([name + "*" * any(point.assumed for point in group), str(len(group))])
        for kind in TIME_KINDS:
            error = error_of(group, kind)
            grid[-1] += [f"{error.median:.1f}%", f"{error.p90:.1f}%", f"{error.bias:+.1f}%"] if error else ["-"] * 3
    return _text(title, grid, *[_ASSUMED] * any(point.assumed for point in points))


def points_csv(points: Sequence[Point]) -> str:
    heading = ["operation", "algorithm", "mapping", "ranks", "nodes", "bytes", "assumed"]
    for kind in TIME_KINDS:
        heading += [f"{kind}_us", f"measured_{kind}_us", f"{kind}_error_pct"]
    return _csv(heading, [
        [point.case.operation, point.case.algorithm, point.case.mapping, len(point.case.locations), _nodes(point),
         point.size, "yes" if point.assumed else "no",
         *(cell for kind in TIME_KINDS
           for cell in (getattr(point.predicted, kind), getattr(point.measured, kind, None), point.error(kind)))]
        for point in sorted(points, key=Point.order)])
