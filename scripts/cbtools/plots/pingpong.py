"""Draws the bandwidth of one message at a time, and of a window of messages, on one axis."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from ..compare import Estimate, collect, estimates, size_text
from ..results import BANDWIDTH, TIME, Series, Side
from . import canvas

# All of these send in one direction at a time, so the link's rate limits them alike.
_ONE_MESSAGE = ("latency", "pingpong")
_WINDOWED = ("bw", "uniband", "mbw_mr")


@dataclass(frozen=True)
class Curve:
    side: str
    series: Series
    paths: str  # what carried the data, if that is recorded
    points: dict[int, Estimate]  # in MB/s

    @property
    def windowed(self) -> bool:
        return self.series.benchmark in _WINDOWED


def curves_of(side: Side) -> Iterator[Curve]:
    """Yields the curves of a single pair of ranks. A sum over several pairs would not be comparable."""
    for series, (metric, points) in estimates(collect(side.launches)).items():
        if series.ranks not in (2, None) or "group" in series.variant or series.layer:
            continue
        if series.benchmark in _ONE_MESSAGE and metric == TIME:
            points = {size: _rate(size, time) for size, time in points.items() if size}
        elif series.benchmark not in _WINDOWED or metric != BANDWIDTH:
            continue
        paths = {re.sub(r"\(\w+\)", "", str(path)) for launch in side.launches
                 if (path := launch.transport.get("path") or launch.transport.get("local_path"))
                 and any(row.series == series for row in launch.rows)}
        if points:
            yield Curve(side.name, series, " or ".join(sorted(paths)), points)


def _rate(size: int, time: Estimate) -> Estimate:
    """Converts a time to a bandwidth. One byte per microsecond is 1 MB/s."""
    return Estimate(size / time.value, size / time.high if time.high else None, size / time.low if time.low else None,
                    time.launches)


def _gain(curves: Sequence[Curve]) -> str:
    """Says how much the window gains. It returns "" for more than two curves, where it would not be clear which."""
    one, window, *others = sorted(curves, key=lambda curve: curve.windowed)
    ratios = {size: window.points[size].value / one.points[size].value
              for size in one.points.keys() & window.points.keys()}
    if others or not ratios:
        return ""
    sizes = sorted({min(ratios), max(ratios)})
    return " The window gives " + " and ".join(
        f"{ratios[size]:.{1 if ratios[size] >= 1 else 2}f} times as much at {size_text(size)}" for size in sizes) + "."


def draw_pingpong(title: str, curves: Sequence[Curve]) -> Figure:
    """`curves` must have at least one curve with a window and one without."""
    every = [point for curve in curves for point in curve.points.values()]
    bars = " Bars are 95% confidence intervals over launches." * any(point.low for point in every)
    paths = {curve.paths for curve in curves if curve.paths}
    figure = canvas.new_figure(
        title, 6.2, "One message: its size over half a round trip, so every message pays the whole "
        "latency. A window: many messages are in flight, and their latencies overlap." + _gain(curves) + bars
        + " The data took different paths, so the window is not all that differs." * (len(paths) > 1))
    linear, logarithmic = figure.subplots(2, height_ratios=(3, 2))
    legend = []
    for index, curve in enumerate(sorted(curves, key=lambda curve: not curve.windowed)):
        xs, colour = sorted(curve.points), canvas.colour(index)
        for axes in linear, logarithmic:
            line, = axes.plot(xs, [curve.points[x].value for x in xs], color=colour, marker=canvas.marker(index),
                              markersize=4, linewidth=1.3, linestyle="-" if curve.windowed else "--")
            if ends := [(x, point.low, point.high) for x, point in curve.points.items() if point.low and point.high]:
                axes.vlines(*zip(*ends), color=colour, alpha=0.45, linewidth=2.5)
        window = curve.series.window
        sort = "one message" if not curve.windowed else f"a window of {window}" if window else "a window"
        source = [curve.series._replace(ranks=None, window=None, mapping="").title(),
                  curve.side * (len({each.side for each in curves}) > 1), curve.paths * (len(paths) > 1)]
        legend.append((line, f"{sort}:\n{', '.join(filter(None, source))}"))
    low, high = min(point.value for point in every), max(point.value for point in every)
    linear.set_ylim(0, high * 1.2)
    logarithmic.set(yscale="log", ylim=(low / 2, high * 2))
    logarithmic.set_title("The same on a logarithmic scale, for the small sizes", loc="left", fontsize=9)
    canvas.log_ticks(logarithmic.yaxis, low / 2, high * 2)
    for axes in linear, logarithmic:
        canvas.doubling_x(axes, [size for curve in curves for size in curve.points], sizes=True)
        axes.set_ylabel("Bandwidth (MB/s)")
        axes.grid()
    canvas.add_legend(linear, legend)
    return figure
