"""Draws results against message size or rank count, and the change of each side from the baseline."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib import ticker
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..compare import Estimate, Table, Verdict
from ..results import COMPLETION, Metric
from . import canvas

HEIGHT_INCHES = 4.0


def unit_of(metric: Metric) -> str:
    return "µs" if metric.unit == "us" else metric.unit


def _label(metric: Metric) -> str:
    better = "higher" if metric.higher_is_better else "lower"
    separator = ",\n" if len(metric.label) > len(COMPLETION.label) else ", "  # A long label would overrun the axis.
    return f"{metric.label.capitalize()} ({unit_of(metric)}){separator}{better} is better"


def _confidence_note(points: Sequence[Estimate]) -> str:
    if any(point.low is not None for point in points):
        return "Error bars are 95% confidence intervals over launches, for each point alone."
    return "There are too few launches for confidence intervals."


def _launches(counts: Sequence[int]) -> str:
    minimum, maximum = min(counts), max(counts)
    return f"{minimum} to {maximum} launches" if minimum < maximum else f"{maximum} launch{'es' * (maximum > 1)}"


def draw_curves(title: str, metric: Metric, sides: Sequence[tuple[str, Mapping[int, Estimate]]], sizes: bool) -> Figure:
    """Draws a curve for each side, against sizes or else rank counts. A side without points still uses up a colour."""
    every = [estimate for _, points in sides for estimate in points.values()]
    figure = canvas.new_figure(title, HEIGHT_INCHES, _confidence_note(every))
    axes = figure.subplots()
    legend = []
    for index, (name, points) in enumerate(sides):
        if not points:
            continue
        xs = sorted(points)
        line, = axes.plot(xs, [points[x].value for x in xs], color=canvas.colour(index), marker=canvas.marker(index),
                          markersize=4, linewidth=1.3)
        if bars := [(x, point.low, point.high) for x, point in points.items() if point.low is not None]:
            axes.vlines(*zip(*bars), color=canvas.colour(index), alpha=0.45, linewidth=2.5)
        legend.append((line, f"{canvas.plain(name)} ({_launches([point.launches for point in points.values()])})"))
    low, high = min(estimate.value for estimate in every), max(estimate.value for estimate in every)
    # A few launches can give a confidence interval of several decades, which would flatten the curves.
    top = min(max(estimate.high or estimate.value for estimate in every), 3 * high) * 1.1
    if high > 8 * low > 0:
        bottom = max(min(estimate.low or estimate.value for estimate in every), low / 3) / 1.1
        axes.set(yscale="log", ylim=(bottom, top))
        canvas.log_ticks(axes.yaxis, bottom, top)
    else:
        axes.set_ylim(0, top or 1)
    canvas.doubling_x(axes, [x for _, points in sides for x in points], sizes)
    axes.set_ylabel(_label(metric))
    axes.grid()
    canvas.add_legend(axes, legend)
    return figure


def draw_bars(title: str, metric: Metric, sides: Sequence[tuple[str, Estimate | None]]) -> Figure:
    """Draws a bar for each side. It serves a series with only one size, such as a barrier."""
    shown = [(index, name, point) for index, (name, point) in enumerate(sides) if point]
    figure = canvas.new_figure(title, 1.6 + 0.4 * len(shown), _confidence_note([point for _, _, point in shown]))
    axes = figure.subplots()
    for y, (index, _, point) in enumerate(shown):
        axes.barh(y, point.value, 0.6, color=canvas.colour(index), alpha=0.6)
        if point.low is not None and point.high is not None:
            axes.hlines(y, point.low, point.high, color="black")
    axes.set_yticks(range(len(shown)), [f"{canvas.plain(name, 30)} ({_launches([point.launches])})"
                                        for _, name, point in shown])
    axes.set_xlim(0, min(axes.get_xlim()[1], 3 * max(point.value for _, _, point in shown) or 1))
    axes.invert_yaxis()
    axes.set(xlabel=_label(metric), ylabel="Side (name)")
    axes.grid(axis="x")
    return figure


def draw_change(title: str, tables: Sequence[Table], sides: Sequence[str]) -> Figure:
    """Draws tables of one series and baseline. The scale is logarithmic, so half and double are equally far from 0."""
    metric, base = tables[0].metric, canvas.plain(tables[0].base, 30)
    changes = [change for table in tables for change in table.changes]
    tested = any(change.verdict is not Verdict.TOO_FEW for change in changes)
    figure = canvas.new_figure(title, HEIGHT_INCHES,
                               "Bars are 95% confidence intervals over launches, widened for the number of sizes."
                               if tested else "There are too few launches for confidence intervals or a verdict.")
    axes = figure.subplots()
    sizes = {change.bytes for change in changes}
    legend = []
    for place, table in enumerate(tables):
        index = sides.index(table.other)
        colour, marker = canvas.colour(index), canvas.marker(index)
        offset = 2 ** (0.4 * ((place + 0.5) / len(tables) - 0.5))  # This keeps the sides' bars from hiding each other.
        points = [(change.bytes * offset if len(sizes) > 1 else place, _ratio(change.percent))
                  for change in table.changes]
        axes.plot(*zip(*points), color=colour, linewidth=1)
        for point, change in zip(points, table.changes):
            if change.low is not None and change.high is not None:
                axes.vlines(point[0], _ratio(change.low), _ratio(change.high), color=colour, alpha=0.4, linewidth=2.5)
            confirmed = change.verdict in (Verdict.BETTER, Verdict.WORSE)
            axes.plot(*point, marker, color=colour, markerfacecolor=colour if confirmed else "white", markersize=5)
        legend.append((Line2D([], [], color=colour, marker=marker, markersize=5), table.other))
    legend.append((axes.axhline(1, color="black", linewidth=1), f"{base} (baseline)"))
    for face, words in ((canvas.GREY, "filled: confirmed"), ("white", "hollow: no verdict")):
        legend.append((Line2D([], [], color=canvas.GREY, marker="o", markerfacecolor=face, linestyle=""), words))

    def reach(percents: Sequence[float]) -> float:
        return max([1.05, *(max(_ratio(percent), 1 / _ratio(percent)) for percent in percents)])

    values = reach([change.percent for change in changes])
    ends = reach([end for change in changes for end in (change.low, change.high) if end is not None])
    limit = max(values, min(ends, 2 * values)) ** 1.25
    axes.set(yscale="log", ylim=(1 / limit, limit), ylabel=f"Change in {metric.label} (%)")
    axes.yaxis.set_major_locator(ticker.FixedLocator(_ratio_ticks(limit)))
    axes.yaxis.set_minor_locator(ticker.NullLocator())
    axes.yaxis.set_major_formatter(ticker.FuncFormatter(
        lambda ratio, _: "0" if ratio == 1 else f"{100 * (ratio - 1):+,.6g}".replace("-", "−")))

    other = canvas.plain(tables[0].other, 30) if len(tables) == 1 else "the other side"
    above, below = (other, base) if metric.higher_is_better else (base, other)
    axes.text(0.01, 0.985, f"▲ {above} is better", transform=axes.transAxes, va="top", fontweight="bold")
    axes.text(0.01, 0.015, f"▼ {below} is better", transform=axes.transAxes, va="bottom", fontweight="bold")
    if len(sizes) > 1:
        canvas.doubling_x(axes, list(sizes), sizes=True)
    else:
        names = [canvas.plain(table.other, 24) for table in tables]
        axes.set_xticks(range(len(tables)), names, rotation=25, ha="right")
        axes.set(xlim=(-0.5, len(tables) - 0.5), xlabel="Side (name)")
    axes.grid()
    canvas.add_legend(axes, legend)
    return figure


def _ratio(percent: float) -> float:
    return min(max(1 + percent / 100, 1e-6), 1e6)


def _ratio_ticks(limit: float) -> list[float]:
    if limit < 1.8:
        percents = ticker.MaxNLocator(10, steps=(1, 2, 5)).tick_values(100 / limit - 100, 100 * limit - 100)
        return [1 + round(percent) / 100 for percent in percents]
    if limit < 2.5:
        return [0.4, 0.5, 0.6, 0.7, 0.8, 1, 1.25, 1.5, 2]
    if limit < 4:
        return [0.25, 0.33, 0.5, 0.75, 1, 1.5, 2, 3, 4]
    if limit < 30:
        return [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20]
    return [10.0 ** power for power in range(-4, 8)]
