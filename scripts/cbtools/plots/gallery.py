"""Lists the pictures of each kind that the inputs give. Nothing is drawn until `Picture.draw` is called."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.figure import Figure

from ..compare import Estimate, Table, arrivals, congestion, size_text
from ..results import Metric, Series
from ..trend.history import Trend, follow
from ..trend.losses import add_lost
from ..trend.wording import shown_sizes
from .arrivals import draw_arrivals
from .congestion import draw_congestion, tests_of
from .curves import draw_bars, draw_change, draw_curves
from .distribution import draw_distribution
from .inputs import Inputs
from .matrix import Matrix, draw_matrix, matrix_of
from .nights import draw_trend
from .pingpong import Curve, curves_of, draw_pingpong
from .placement import Place, draw_placement, places_of
from .samples import Iterations
from .timeline import draw_timeline


@dataclass(frozen=True)
class Picture:
    title: str
    painter: Callable[[str], Figure]  # Takes the title.
    series: Series | None = None

    def draw(self) -> Figure:
        return self.painter(self.title)


def _at(series: Series, size: int) -> str:
    return series.title() + (f", {size_text(size)}" if size or "barrier" not in series.benchmark.lower() else "")


def _exceptions_text(inputs: Inputs, series: Series, prefix: str) -> str:
    """Returns the end of a title, which says how a side differs from the series that it was matched with."""
    exceptions = []
    for side in inputs.sides:
        own = inputs.measured(side.name, series)
        if own != series:
            named = series.title().split(", ")
            details = [detail for detail in own.title().split(", ") if detail not in named]
            exceptions.append(f"{side.name} has {', '.join(details) or 'the plain test'}")
    return f"{prefix} but {'; '.join(exceptions)}" if exceptions else ""


def _chosen_size(inputs: Inputs, weights: Mapping[int, int], largest: bool = False) -> int | None:
    """Returns the size of --size, or else the smallest (or largest) of the sizes that have the most data."""
    if inputs.choice.size is not None:
        return inputs.choice.size if inputs.choice.size in weights else None
    return max(sorted(weights, reverse=largest), key=weights.__getitem__) if weights else None


def all_series(inputs: Inputs) -> list[tuple[Series, Metric]]:
    found = {(series, metric) for side in inputs.estimates for series, (metric, points) in side.items() if points}
    return sorted(found, key=lambda item: (item[0].order(), item[1]))


def _points(inputs: Inputs, series: Series, metric: Metric) -> list[dict[int, Estimate]]:
    return [side[series][1] if series in side and side[series][0] == metric else {} for side in inputs.estimates]


def _size_picture(series: Series, metric: Metric, curves: list[tuple[str, dict[int, Estimate]]],
                  ending: str) -> Picture:
    size, *others = {size for _, points in curves for size in points}
    if others:
        return Picture(series.title() + ending, partial(draw_curves, metric=metric, sides=curves, sizes=True), series)
    bars = [(name, points.get(size)) for name, points in curves]
    return Picture(_at(series, size) + ending, partial(draw_bars, metric=metric, sides=bars), series)


def by_size(inputs: Inputs) -> Iterator[Picture]:
    """Yields a picture for each series. Series that differ only in their layer share one, under the first's name."""
    families: dict[tuple[Series, Metric], list[Series]] = defaultdict(list)
    for series, metric in all_series(inputs):
        families[series._replace(layer=""), metric].append(series)
    for (family, metric), members in families.items():
        curves = [(side.name, series.layer or "mpi", points) for series in members
                  for side, points in zip(inputs.sides, _points(inputs, series, metric))]
        if len(members) == 1:
            yield _size_picture(members[0], metric, [(side, points) for side, _, points in curves],
                                _exceptions_text(inputs, members[0], ":"))
        else:
            named = [(f"{side}, {layer}" if len(inputs.sides) > 1 else layer, points) for side, layer, points in curves]
            yield replace(_size_picture(family, metric, named, ": by layer"), series=members[0])


def by_ranks(inputs: Inputs, largest: bool = False) -> Iterator[Picture]:
    """Uses each side's own series. A series that was matched with another rank count would put its point there."""
    families: dict[tuple[Series, Metric], dict[int, dict[str, dict[int, Estimate]]]] = defaultdict(dict)
    for series, metric in all_series(inputs):
        for side, points in zip(inputs.sides, _points(inputs, series, metric)):
            own = inputs.measured(side.name, series)
            if own.ranks and points:
                families[own._replace(ranks=None), metric].setdefault(own.ranks, {})[side.name] = points
    for (family, metric), counts in families.items():
        sizes = [{size for points in sides.values() for size in points} for sides in counts.values()]
        weights = {size: sum(size in have for have in sizes) for size in set().union(*sizes)}
        size = _chosen_size(inputs, weights, largest)
        if size is not None and weights[size] > 1:
            curves = [(side.name, {ranks: at[side.name][size] for ranks, at in counts.items()
                                   if size in at.get(side.name, ())}) for side in inputs.sides]
            yield Picture(_at(family, size), partial(draw_curves, metric=metric, sides=curves, sizes=False))


def changes(inputs: Inputs) -> Iterator[Picture]:
    if inputs.comparison is None:
        return
    groups: dict[tuple[Series, Metric], list[Table]] = defaultdict(list)
    for table in inputs.comparison.tables:
        if table.changes:
            groups[table.series, table.metric].append(table)
    for (series, _), tables in groups.items():
        yield Picture(f"{series.title()}: change from {tables[0].base}{_exceptions_text(inputs, series, ',')}",
                      partial(draw_change, tables=tables, sides=inputs.comparison.sides), series)


def by_arrival(inputs: Inputs) -> Iterator[Picture]:
    for table in arrivals.tables(inputs.sides, inputs.wanted):
        yield from arrival_picture(inputs, table)


def arrival_picture(inputs: Inputs, table: arrivals.ArrivalTable) -> Iterator[Picture]:
    size = table.most_sensitive_size if inputs.choice.size is None else inputs.choice.size
    if size in table.sizes:
        yield Picture(f"{_at(table.series, size)}: by arrival pattern", partial(draw_arrivals, table=table, size=size))


def trend_of(inputs: Inputs) -> Trend:
    return follow(add_lost(inputs.sides, inputs.paths), inputs.wanted)


def trends(inputs: Inputs, trend: Trend | None = None) -> Iterator[Picture]:
    trend = trend or trend_of(inputs)
    for history in trend.histories:
        chosen = inputs.choice.size
        sizes = shown_sizes(history) if chosen is None else [size for size in history.sizes() if size == chosen]
        if sizes and len(trend.nights) > 1:
            yield Picture(f"{history.title()}: night by night",
                          partial(draw_trend, trend=trend, history=history, sizes=sizes))


def pingpongs(inputs: Inputs) -> Iterator[Picture]:
    """Yields a picture for each side and mapping. If no side has both kinds of curve, the sides share one picture."""
    curves = [curve for side in inputs.sides for curve in curves_of(side)]
    for apart in True, False:
        groups: dict[tuple[str, str], list[Curve]] = defaultdict(list)
        for curve in curves:
            groups[curve.side * (apart and len(inputs.sides) > 1), curve.series.mapping].append(curve)
        whole = {key: group for key, group in groups.items() if len({curve.windowed for curve in group}) == 2}
        for (side, mapping), group in whole.items():
            details = filter(None, ["One message against a window", side, mapping and f"by {mapping}"])
            yield Picture(", ".join(details), partial(draw_pingpong, curves=group))
        if whole:
            return


def _sampled(inputs: Inputs) -> Iterator[tuple[str, dict[str, list[Iterations]]]]:
    """Yields a title for each series that has samples, and each side's launches at the chosen size."""
    found: dict[Series, dict[int, dict[str, list[Iterations]]]] = defaultdict(lambda: defaultdict(dict))
    for sampled in inputs.samples:
        iterations = sampled.iterations
        window = int(iterations.window) if iterations.window.isdecimal() else None
        series = Series(iterations.benchmark, "", iterations.datatype, iterations.ranks, window, sampled.mapping,
                        arrival=iterations.arrival, layer=iterations.layer)
        found[series][iterations.size].setdefault(sampled.side, []).append(iterations)
    for series in sorted(found, key=Series.order):
        size = _chosen_size(inputs, {size: len(sides) for size, sides in found[series].items()})
        if size is not None:
            yield _at(series, size), found[series][size]


def timelines(inputs: Inputs) -> Iterator[Picture]:
    for title, sides in _sampled(inputs):
        last = [(name, launches[-1]) for name, launches in sides.items()]
        yield Picture(f"{title}: one iteration", partial(draw_timeline, sides=last, number=inputs.choice.iteration))


def distributions(inputs: Inputs) -> Iterator[Picture]:
    for title, sides in _sampled(inputs):
        yield Picture(f"{title}: all iterations", partial(draw_distribution, sides=list(sides.items())))


def matrices(inputs: Inputs) -> Iterator[Picture]:
    last = [(side.name, next(filter(None, map(matrix_of, reversed(side.launches))), None)) for side in inputs.sides]
    if sides := [(name, matrix) for name, matrix in last if matrix]:
        yield matrix_picture(sides)


def matrix_picture(checks: list[tuple[str, Matrix]]) -> Picture:
    return Picture("cb_check: every pair of nodes", partial(draw_matrix, sides=checks))


def under_load(inputs: Inputs) -> Iterator[Picture]:
    sides = [(side.name, runs) for side in inputs.sides if (runs := congestion.runs_of(side))]
    if tests_of(sides):
        yield Picture("cb_congestion: quiet and under load", partial(draw_congestion, sides=sides))


def placements(inputs: Inputs) -> Iterator[Picture]:
    """Shows each side's last launch of every rank count and mapping. Sides that were placed alike share a panel."""
    last = {(len(launch.binding), launch.labels.get("mapping", ""), side.name): launch
            for side in inputs.sides for launch in side.launches if launch.binding}
    groups: dict[tuple[int, str], dict[tuple[Place, ...], list[str]]] = defaultdict(dict)
    for (ranks, mapping, name), launch in last.items():
        groups[ranks, mapping].setdefault(places_of(launch), []).append(name)
    for ranks, mapping in sorted(groups):
        sides = [(", ".join(names), places) for places, names in groups[ranks, mapping].items()]
        yield Picture(f"Placement of {ranks} ranks" + (f" by {mapping}" if mapping else ""),
                      partial(draw_placement, sides=sides))


# For each kind, the function that lists its pictures, and what it needs, for the message if there are none.
KINDS: dict[str, tuple[Callable[[Inputs], Iterator[Picture]], str]] = {
    "size": (by_size, "a benchmark's results"),
    "ranks": (by_ranks, "one benchmark and size at two or more rank counts"),
    "change": (changes, "two sides with a benchmark, rank count and size in common"),
    "arrivals": (by_arrival, "one collective under two or more arrival patterns, as from cb_sweep --arrivals"),
    "trend": (trends, "one benchmark's results of two or more nights; logs need a date in their path"),
    "pingpong": (pingpongs, "latency or PingPong, and bw, Uniband or mbw_mr, each on two ranks"),
    "timeline": (timelines, "a file that a benchmark wrote with --samples=PATH"),
    "distribution": (distributions, "a file that a benchmark wrote with --samples=PATH"),
    "matrix": (matrices, "a file that cb_check wrote with --json=PATH"),
    "congestion": (under_load, "a file that cb_congestion wrote with --json=PATH"),
    "placement": (placements, "a file that one of cb's programs wrote with --json=PATH"),
}
