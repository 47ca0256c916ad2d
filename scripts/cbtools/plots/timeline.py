"""Draws when each rank entered and left one iteration."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..errors import UserError
from . import canvas
from .samples import Iterations

# More rank numbers than this would overlap on the axis.
MAX_LABELS = 16


def draw_timeline(title: str, sides: Sequence[tuple[str, Iterations]], number: int | None) -> Figure:
    """Draws a panel for each side, all on one time scale. `number` chooses the iteration."""
    heights = [min(3.4, 0.9 + 0.2 * len(iterations.hosts)) for _, iterations in sides]
    note = "A bar runs from a rank's entry into the call to its exit."
    if number is None:
        note += " The iteration shown has the median completion time of its launch."
    figure = canvas.new_figure(title, 1.1 + sum(heights), note)
    panels = figure.subplots(len(sides), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (name, iterations) in zip(panels, sides):
        _draw_iteration(axes, name, iterations, _row_of(name, iterations, number))
    panels[0].set_xlim(left=0)
    return figure


def _row_of(name: str, iterations: Iterations, number: int | None) -> int:
    if number is None:
        return int(np.argsort(iterations.completion_us, kind="stable")[(iterations.numbers.size - 1) // 2])
    if number not in iterations.numbers:
        raise UserError(f"--round={number}: {name} has no such iteration; "
                        f"its iterations lie between {iterations.numbers[0]} and {iterations.numbers[-1]}")
    return int(np.searchsorted(iterations.numbers, number))


def _draw_iteration(axes: Axes, name: str, iterations: Iterations, row: int) -> None:
    entries, exits, ranks = iterations.entry_us[row], iterations.exit_us[row], list(iterations.hosts)
    hosts = {host: index for index, host in enumerate(dict.fromkeys(iterations.hosts.values()))}
    half = 0.36 if len(ranks) <= 64 else 0.5
    bars = [[(entry, y - half), (leave, y - half), (leave, y + half), (entry, y + half)]
            for y, (entry, leave) in enumerate(zip(entries, exits))]
    colours = [canvas.colour(hosts[host]) for host in iterations.hosts.values()]
    axes.add_collection(PolyCollection(bars, facecolors=colours, edgecolors=colours, linewidths=0.3))
    axes.autoscale_view()
    axes.set_ylim(len(ranks) - 0.4, -0.6)
    ticks = range(0, len(ranks), -(-len(ranks) // MAX_LABELS))
    axes.set_yticks(ticks, [str(ranks[tick]) for tick in ticks])
    axes.set_ylabel("Rank (number)")
    axes.set_xlabel("Time since the first entry (µs)")
    axes.tick_params(labelbottom=True)
    axes.grid(axis="x")

    legend = [(Patch(color=canvas.colour(index)), canvas.plain(host, 26)) for host, index in hosts.items()]
    if len(hosts) > len(canvas.COLOURS):
        legend = [(Patch(color="none"), f"{len(hosts)} nodes; the colour changes with the node")]
    legend.append((axes.axvline(entries.max(), color="black", linestyle=":", linewidth=1), "last entry"))
    if (root := int(iterations.roots[row])) in iterations.hosts:
        column = ranks.index(root)
        star, = axes.plot((entries[column] + exits[column]) / 2, column, "*", markersize=10, color="white",
                          markeredgecolor="black", markeredgewidth=0.7, clip_on=False)
        legend.append((star, f"root (rank {root})"))
    canvas.add_legend(axes, legend)
    axes.set_title(f"{canvas.plain(name, 30)}: iteration {iterations.numbers[row]}, "
                   f"start={canvas.plain(iterations.start)}, "
                   f"skew {canvas.number(entries.max())} µs, completion {canvas.number(exits.max())} µs",
                   loc="left", fontsize=9)
