"""Draws the distribution of the iterations' times."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from . import canvas
from .samples import Iterations

# This many bins show two peaks clearly, and are still filled by a few hundred iterations.
BINS = 60
TICK_US = 0.001  # A coarse timer can give 0, which a logarithmic axis cannot show.


def draw_distribution(title: str, sides: Sequence[tuple[str, Sequence[Iterations]]]) -> Figure:
    """Draws a histogram, and below it the share of iterations that are at least so slow, which shows the tail."""
    times = [np.sort(np.concatenate([iterations.mean_us for iterations in launches])).clip(TICK_US)
             for _, launches in sides]
    low, high = min(side[0] for side in times) / 1.05, max(side[-1] for side in times) * 1.05
    edges = np.geomspace(low, high, BINS + 1)
    figure = canvas.new_figure(title, 5.2, "Iterations of all launches. An iteration's time is the mean over ranks, "
                               "for a whole call, round trip or window.")
    bulk, tail = figure.subplots(2, sharex=True)
    legend = []
    for index, ((name, _), side) in enumerate(zip(sides, times)):
        shares = 100 * np.histogram(side, edges)[0] / side.size
        bulk.stairs(shares, edges, color=canvas.colour(index), fill=True, alpha=0.15)
        line = bulk.stairs(shares, edges, color=canvas.colour(index), linewidth=1.4)
        # Only 600 points are drawn, evenly spaced on the logarithmic axis, so that a million iterations make a small
        # file.
        slower = np.unique(np.geomspace(1, side.size, 600).round().astype(int))
        tail.step(side[-slower], 100 * slower / side.size, where="post", color=canvas.colour(index))
        median, p99 = np.percentile(side, (50, 99))
        legend.append((line, f"{canvas.plain(name, 26)}\n{side.size} iterations\nmedian {canvas.number(median)} µs\n"
                             f"P99 {canvas.number(p99)} µs"))
    tail.set(xscale="log", yscale="log", xlim=(low, high), ylabel="Iterations at least this slow (%)")
    bulk.set_ylabel("Iterations in the bin (%)")
    canvas.log_ticks(tail.xaxis, low, high)
    canvas.log_ticks(tail.yaxis, 100 / max(side.size for side in times), 100)
    for axes in (bulk, tail):
        axes.set_xlabel("Time of an iteration (µs)")
        axes.tick_params(labelbottom=True)
        axes.grid()
    canvas.add_legend(bulk, legend)
    return figure
