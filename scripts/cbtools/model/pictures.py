"""Draws predictions beside measurements, and the placement of the ranks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..compare import size_text
from ..plots import canvas
from ..plots.files import save
from .machine import Machine
from .points import TIME_KINDS, Point, by_algorithm, error_of
from .trees import Case

# More curves in a panel, or nodes in a picture, could not be told apart.
MAX_CURVES = 4
MAX_NODES = 16


def draw(plot: Path | None, placement: Path | None, points: Sequence[Point], machine: Machine | None) -> Iterator[Path]:
    """Draws the pictures that were asked for, and yields each file once it is written."""
    if plot:
        groups = defaultdict(list)
        for point in sorted(points, key=Point.order):
            groups[point.case.operation + _by(point.case)].append(point)
        yield from save(plot, list(groups), (draw_times(title, group) for title, group in groups.items()))
    if placement:
        largest = {point.case.mapping: point.case
                   for point in sorted(points, key=lambda point: len(point.case.locations))}
        cases = [largest[name] for name in sorted(largest)]
        yield from save(placement, ["placement"], [draw_placement(cases, machine)])


def _by(case: Case) -> str:
    return f", by {case.mapping}" if case.mapping else ""


def draw_times(title: str, points: Sequence[Point]) -> Figure:
    """Draws the times against the rank count for a few sizes, or against the size if there is only one rank count."""
    by_size = len({len(point.case.locations) for point in points}) == 1
    sizes = sorted({point.size for point in points})
    if by_size:
        title, names = f"{title}, {len(points[0].case.locations)} ranks", {size: "" for size in sizes}
    else:
        shown = min(len(sizes), MAX_CURVES)
        names = {size: size_text(size) for size in (sizes[index * (len(sizes) - 1) // max(1, shown - 1)]
                                                    for index in range(shown))}
    colours = {name: canvas.colour(index) for index, name in enumerate(dict.fromkeys(names.values()))}
    measured = any(point.measured for point in points)
    note = "Lines are predictions." + " Dots are measurements; the error is the median over all sizes." * measured
    note += " Dashed lines rest on an assumed cost." * any(point.assumed for point in points)
    figure = canvas.new_figure(title, 5.4, note)
    groups = by_algorithm(points)
    panels = figure.subplots(len(TIME_KINDS), len(groups), sharex=True, sharey=True, squeeze=False)
    for row, (field, words) in zip(panels, TIME_KINDS.items()):
        row[0].set_ylabel(f"{words.capitalize()} (µs)")
        for axes, ((_, algorithm), group) in zip(row, groups.items()):
            error = error_of(group, field)
            axes.set_title(algorithm + (f": {error.median:.1f}% off" if error else ""))
            for name, colour in colours.items():
                _draw_curve(axes, [point for point in group if names.get(point.size) == name], field, by_size, colour)
            axes.set_yscale("log")
            axes.grid()
    canvas.log_ticks(panels[0, 0].yaxis, *panels[0, 0].get_ylim())
    for axes in panels[-1]:
        _scale_x(axes, [_x(point, by_size) for point in points], by_size)
    if not by_size:
        canvas.add_legend(panels[0, -1], [(Line2D([], [], color=colours[name]), name) for name in reversed(colours)])
    return figure


def _x(point: Point, by_size: bool) -> int:
    return point.size if by_size else len(point.case.locations)


def _draw_curve(axes: Axes, points: Sequence[Point], field: str, by_size: bool, colour: str) -> None:
    xs = [_x(point, by_size) for point in points]
    axes.plot(xs, [getattr(point.predicted, field) for point in points], color=colour, linewidth=1.2,
              marker="_" if len(set(xs)) < 3 else "", linestyle="--" if any(point.assumed for point in points) else "-")
    if dots := [(x, value) for x, point in zip(xs, points) if (value := getattr(point.measured, field, None))]:
        axes.plot(*zip(*dots), "o", color=colour, markersize=3.5 if len(dots) < 25 else 1.8, markeredgewidth=0)


def _scale_x(axes: Axes, values: Sequence[int], sizes: bool) -> None:
    """Sets up the x axis with fewer ticks than usual, since the panels are narrow."""
    canvas.doubling_x(axes, values, sizes)
    axes.minorticks_off()
    ticks, labels = list(axes.get_xticks()), [label.get_text() for label in axes.get_xticklabels()]
    step = -(-len(ticks) // (3 if sizes else 4))
    if not sizes and len(set(values)) > 16:
        axes.set_xscale("linear")
        axes.set_xlim(0, max(values) * 1.03)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(3, integer=True))
    else:
        axes.set_xticks(ticks[::step], labels[::step])


def draw_placement(cases: Sequence[Case], machine: Machine | None) -> Figure:
    heights = [0.9 + 0.26 * min(MAX_NODES, len({location.node for location in case.locations})) for case in cases]
    figure = canvas.new_figure("Placement", 0.9 + sum(heights),
                               "A box is a rank. Thick lines separate sockets, and thin lines caches. "
                               "Ranks that are not bound to one core stand in their order on the node.")
    for axes, case in zip(figure.subplots(len(cases), squeeze=False, height_ratios=heights)[:, 0], cases):
        _draw_ranks(axes, case, machine)
    return figure


def _draw_ranks(axes: Axes, case: Case, machine: Machine | None) -> None:
    by_node = defaultdict(list)
    for rank, location in enumerate(case.locations):
        by_node[location.node].append((rank, location))
    cores = {(location.node, location.core) for location in case.locations if location.core is not None}
    bound = len(cores) == len(case.locations)
    nodes = sorted(by_node)[:MAX_NODES]
    cells = sorted((y, location.core or 0 if bound else place, rank, location)
                   for y, node in enumerate(nodes) for place, (rank, location) in enumerate(by_node[node]))
    width = max(1 + max(x for _, x, _, _ in cells), machine.cores if machine and bound else 0)
    highest = max(rank for _, _, rank, _ in cells)
    boxes = PolyCollection([[(x - 0.5, y - 0.4), (x + 0.5, y - 0.4), (x + 0.5, y + 0.4), (x - 0.5, y + 0.4)]
                            for y, x, _, _ in cells], array=[rank for _, _, rank, _ in cells], cmap="viridis",
                           linewidths=0, antialiased=False)
    axes.add_collection(boxes)
    for (y, _, _, location), (next_y, next_x, _, following) in zip(cells, cells[1:]):
        if y == next_y and (location.socket, location.cache) != (following.socket, following.cache):
            axes.vlines(next_x - 0.5, y - 0.4, y + 0.4,
                        color="black" if location.socket != following.socket else "white",
                        linewidth=2.5 if location.socket != following.socket else 0.7)
    if width <= 32:
        for y, x, rank, _ in cells:
            axes.text(x, y, str(rank), ha="center", va="center", fontsize=8 if width <= 16 else 6,
                      color="white" if rank < 0.6 * highest else "black")
    else:
        axes.figure.colorbar(boxes, ax=axes, label="Rank", pad=0.01, aspect=8, ticks=[0, highest])
    axes.set(xlim=(-0.5, width - 0.5), ylim=(len(nodes) - 0.5, -0.5), ylabel="Node (number)",
             xlabel="Core (number)" if bound else "Place on the node (number)")
    axes.set_yticks(range(len(nodes)), [str(node) for node in nodes])
    axes.xaxis.set_major_locator(ticker.MaxNLocator(16, integer=True, steps=(1, 2, 4, 8), min_n_ticks=1))
    title = f"{len(case.locations)} ranks on {len(by_node)} node{'s' * (len(by_node) > 1)}{canvas.plain(_by(case))}"
    axes.set_title(title + f"; the first {MAX_NODES} nodes are shown" * (len(by_node) > MAX_NODES), loc="left")
