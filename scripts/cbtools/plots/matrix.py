"""cb_check's figures for every pair of nodes, as heat maps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..results import Launch, Record
from . import canvas

MOST_LABELS = 24
MOST_WRITTEN = 8


@dataclass(frozen=True)
class Matrix:
    """Indexed by sender and receiver; NaN where nothing was measured."""

    hosts: list[str]
    mb_per_s: NDArray[np.float64]
    latency_us: NDArray[np.float64]


def matrix_of(launch: Launch) -> Matrix | None:
    """Each pair's best over the sweep and the retests, as in the verdict: noise only ever slows a link."""
    tests = launch.of_type("pair", "retest")
    if not tests:
        return None
    ends = [(str(test.get("host_a")), str(test.get("host_b"))) for test in tests]
    hosts = list(dict.fromkeys([*launch.hosts, *(host for pair in ends for host in pair)]))
    index = {host: place for place, host in enumerate(hosts)}
    bandwidth, latency = np.full((2, len(hosts), len(hosts)), np.nan)
    for test, (host_a, host_b) in zip(tests, ends):
        a, b = index[host_a], index[host_b]
        bandwidth[a, b] = np.fmax(bandwidth[a, b], _figure(test, "a_to_b_mb_per_s"))
        bandwidth[b, a] = np.fmax(bandwidth[b, a], _figure(test, "b_to_a_mb_per_s"))
        latency[a, b] = latency[b, a] = np.fmin(latency[a, b], _figure(test, "latency_us"))
    return Matrix(hosts, bandwidth, latency)


def _figure(test: Record, name: str) -> float:
    value = test.get(name)
    return float(value) if isinstance(value, (int, float)) and 0 <= value < 1e300 else math.nan


def draw_matrix(title: str, sides: Sequence[tuple[str, Matrix]]) -> Figure:
    """A row of two maps for each side, on shared scales."""
    figure = canvas.new_figure(title, 0.7 + 4.2 * len(sides), "Each pair's best over all its tests. Darker is worse; "
                               "grey was not tested. A slow node darkens its row or column.")
    panels = figure.subplots(len(sides), 2, squeeze=False)
    maps = (("Bandwidth (MB/s), higher is better", "viridis", [matrix.mb_per_s for _, matrix in sides]),
            ("Latency (µs), lower is better", "viridis_r", [matrix.latency_us for _, matrix in sides]))
    for column, (label, colours, grids) in zip(panels.T, maps):
        # From zero, so that a healthy fabric looks even.
        most = max(np.nanmax(grid, initial=0) for grid in grids) or 1
        for axes, (name, matrix), grid in zip(column, sides, grids):
            _draw_map(axes, matrix.hosts, grid, colours, most)
            axes.set_title(canvas.plain(name, 36) if len(sides) > 1 else "")
            figure.colorbar(axes.images[0], ax=axes, location="top", label=label, shrink=0.85)
    return figure


def _draw_map(axes: Axes, hosts: list[str], grid: NDArray[np.float64], colours: str, most: float) -> None:
    image = axes.imshow(grid, cmap=matplotlib.colormaps[colours].with_extremes(bad="#dddddd"), vmin=0, vmax=most,
                        interpolation="nearest", aspect="auto")
    ticks = range(0, len(hosts), -(-len(hosts) // MOST_LABELS))
    names = [canvas.plain(hosts[tick], 19) for tick in ticks]
    axes.set_xticks(ticks, names, rotation=90, fontsize=7)
    axes.set_yticks(ticks, names, fontsize=7)
    axes.set(xlabel="Receiver (host)", ylabel="Sender (host)")
    if len(hosts) <= MOST_WRITTEN:
        for row, column in np.argwhere(~np.isnan(grid)):
            green = image.to_rgba(grid[row, column])[1]
            axes.text(column, row, canvas.number(grid[row, column]), ha="center", va="center",
                      fontsize=8 if len(hosts) < 6 else 6, color="black" if green > 0.55 else "white")
