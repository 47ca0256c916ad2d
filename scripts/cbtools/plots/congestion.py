"""Draws the distributions of cb_congestion's times, quiet and loaded, on one picture."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..compare import size_text
from ..results.congestion import Congestion
from . import canvas
from .distribution import TICK_US

Sides = Sequence[tuple[str, Sequence[Congestion]]]

NOTE = ("Each curve shows what share of all victims' iterations took at least that long. It crosses the dotted line at "
        "the 99th percentile. The further a loaded curve lies to the right of its quiet one, the more the load hurt.")


def _style(side: int, loaded: bool) -> Line2D:
    return Line2D([], [], color=canvas.colour(side), linestyle="-" if loaded else "--", linewidth=1.4)


def _draw_test(axes: Axes, test: str, size: int, sides: Sides) -> None:
    curves = []
    for index, (_, runs) in enumerate(sides):
        for loaded in False, True:
            if bins := sorted(item for run in runs for item in run.distributions.get((test, size, loaded), [])):
                times, parts = np.array(bins).T
                times, shares = times.clip(TICK_US), 100 * parts[::-1].cumsum()[::-1] / parts.sum()
                curves.append((times, shares, _style(index, loaded)))
    floor = min([0.5, *(shares[-1] / 2 for _, shares, _ in curves)])
    for times, shares, style in curves:
        # Each curve falls to the axis at its longest time, so that a single bin is visible too.
        axes.step([*times, times[-1]], [*shares, floor], where="pre", color=style.get_color(),
                  linestyle=style.get_linestyle(), linewidth=style.get_linewidth())
    low, high = min(times[0] for times, _, _ in curves) / 1.1, max(times[-1] for times, _, _ in curves) * 1.1
    withheld = [name for name, runs in sides
                if any(impact.withheld for run in runs for key, impact in run.impacts.items() if key.test == test)]
    title = f"{test}, {size_text(size)}" + (f": not the fabric's in {', '.join(withheld)}" if withheld else "")
    axes.axhline(1, color=canvas.GREY, linestyle=":", linewidth=0.8)
    axes.set(xscale="log", yscale="log", xlim=(low, high), ylim=(floor, 130), title=canvas.plain(title, 80),
             xlabel="Time (µs)", ylabel="At least this slow (%)")
    canvas.log_ticks(axes.xaxis, low, high)
    canvas.log_ticks(axes.yaxis, floor, 130)
    axes.grid()


def tests_of(sides: Sides) -> list[tuple[str, int]]:
    return list(dict.fromkeys((test, size) for _, runs in sides for run in runs
                              for (test, size, _), bins in run.distributions.items() if bins))


def draw_congestion(title: str, sides: Sides) -> Figure:
    """Draws a panel for each test. The launches of a side are pooled."""
    tests = tests_of(sides)
    figure = canvas.new_figure(title, 0.9 + 2.1 * len(tests), NOTE)
    panels = figure.subplots(len(tests), squeeze=False)[:, 0]
    for axes, (test, size) in zip(panels, tests):
        _draw_test(axes, test, size, sides)
    legend = [(_style(index, loaded), f"{canvas.plain(name, 18)}, {'loaded' if loaded else 'quiet'}")
              for index, (name, _) in enumerate(sides) for loaded in (False, True)]
    canvas.add_legend(panels[0], legend)
    return figure
