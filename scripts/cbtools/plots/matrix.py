"""Draws cb_check's bandwidth and latency for every pair of nodes, as heat maps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..results import Launch, Record
from ..results.checks import TESTS, bad_hosts, texts_in
from . import canvas

# These limits keep the picture legible: host names on an axis, nodes whose values are written in the cells, cells along
# a side, and lines between switches.
MAX_LABELS = 24
MAX_WRITTEN = 8
MAX_CELLS = 128
MAX_SWITCH_LINES = 48
GOOD, BAD = "#c6dfee", "#b2182b"
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Matrix:
    """The links that were tested, once for each direction and rail. Hosts are ordered by their leaf switch."""

    hosts: list[str]
    leaves: Indices  # by host
    bad: set[str]
    senders: Indices
    receivers: Indices
    mb_per_s: Floats
    latency_us: Floats

    @property
    def hosts_per_cell(self) -> int:
        return -(-len(self.hosts) // MAX_CELLS)

    def relative_speed(self, speeds: Floats) -> Floats:
        """Returns each link's speed over the usual speed of its kind: within a leaf switch, or between two."""
        within = self.leaves[self.senders] == self.leaves[self.receivers]
        usual = np.ones(len(speeds))
        for kind in within, ~within:
            # If many nodes failed, most links may be slow, so the best ones set the standard. Between leaves the best
            # links were merely lucky to have an uplink to themselves.
            if (known := speeds[kind & (speeds > 0) & np.isfinite(speeds)]).size:
                many_failed = kind is within and len(self.bad) * 4 > len(self.hosts)
                usual[kind] = np.quantile(known, 0.98 if many_failed else 0.6)
        return speeds / usual

    def minimum_grid(self, values: Floats) -> Floats:
        """Returns a grid in which each cell has the minimum of its links, or NaN if none was tested."""
        size = -(-len(self.hosts) // self.hosts_per_cell)
        grid = np.full((size, size), np.nan)
        np.fmin.at(grid, (self.senders // self.hosts_per_cell, self.receivers // self.hosts_per_cell), values)
        return grid


def matrix_of(launch: Launch) -> Matrix | None:
    """Takes each pair's best result over the sweep and the retests, as the verdict does. Noise only slows a link."""
    best: dict[tuple[str, str, str], tuple[float, float]] = {}
    for test in launch.of_type(*TESTS):
        a, b = str(test.get("host_a")), str(test.get("host_b"))
        rail = f"{test['type'].startswith('rail_')} {test.get('rail')}"  # A CSV file has only the type.
        for link, name in ((a, b, rail), "a_to_b_mb_per_s"), ((b, a, rail), "b_to_a_mb_per_s"):
            mb_per_s, latency_us = best.get(link, (math.nan, math.nan))
            best[link] = np.fmax(mb_per_s, number_in(test, name)), np.fmin(latency_us, number_in(test, "latency_us"))
    if not best:
        return None
    leaves = [record for record in launch.of_type("switch") if not record.get("level") and not record.get("rail")]
    leaf_of = {host: leaf for leaf, record in enumerate(leaves) for host in texts_in(record, "hosts")}
    hosts = sorted(dict.fromkeys([*launch.hosts, *(host for link in best for host in link[:2])]),
                   key=lambda host: leaf_of.get(host, 0))
    index = {host: place for place, host in enumerate(hosts)}
    senders, receivers = np.array([(index[a], index[b]) for a, b, _ in best]).T
    values = np.array(list(best.values()))
    return Matrix(hosts, np.array([leaf_of.get(host, 0) for host in hosts]), bad_hosts(launch), senders, receivers,
                  values[:, 0], values[:, 1])


def number_in(record: Record, name: str) -> float:
    """Returns the number in a record's field, or NaN if it is missing or invalid."""
    value = record.get(name)
    return float(value) if isinstance(value, (int, float)) and 0 <= value < 1e300 else math.nan


def draw_matrix(title: str, sides: Sequence[tuple[str, Matrix]]) -> Figure:
    """Draws a row for each side, with a map of bandwidth and a map of latency."""
    figure = canvas.new_figure(
        title, 0.9 + 4.2 * len(sides), "Each pair's best test, beside the usual link within a switch or between "
        "switches. Pale blue is healthy, red is slow and white was not tested. A cell shows the worst of its links. "
        "Lines separate the switches, and nodes that failed are labelled in red. A link that shared an uplink in its "
        "test can look slow without having failed.")
    for (name, matrix), panels in zip(sides, figure.subplots(len(sides), 2, squeeze=False)):
        with np.errstate(divide="ignore"):
            maps = (("Bandwidth (% of usual; numbers in MB/s)", matrix.mb_per_s, 1, 0.9),
                    ("Latency (times usual; numbers in µs)", 1 / matrix.latency_us, -1, 0.6))
        for axes, (label, speeds, power, healthy) in zip(panels, maps):
            colours = LinearSegmentedColormap.from_list("", [
                (0, "#67001f"), (healthy - 0.3, BAD), (healthy - 0.05, "#f4a582"), (healthy, GOOD), (1, GOOD)])
            relative_speed = matrix.minimum_grid(matrix.relative_speed(speeds))
            span = relative_speed.shape[0] * matrix.hosts_per_cell - 0.5
            image = axes.imshow(relative_speed, cmap=colours.with_extremes(bad="white"), vmin=0, vmax=1, aspect="auto",
                                interpolation="nearest", extent=(-0.5, span, span, -0.5))
            _label(axes, matrix)
            if len(matrix.hosts) <= MAX_WRITTEN:
                _write_values(axes, matrix.minimum_grid(speeds) ** power, relative_speed < healthy - 0.2)
            axes.set_title(canvas.plain(name, 36) if len(sides) > 1 else "")
            bar = figure.colorbar(image, ax=axes, location="top", shrink=0.85,
                                  label=label if len(matrix.hosts) <= MAX_WRITTEN else f"{label.split(';')[0]})")
            ticks = {0: "0", 0.25: "25", 0.5: "50", 0.75: "75", 1: "100"} if power > 0 else {
                0.1: "10", 1 / 3: "3", 0.5: "2", 1: "1"}
            bar.set_ticks(list(ticks), labels=list(ticks.values()))
    return figure


def _labelled_hosts(matrix: Matrix) -> dict[int, str]:
    """Chooses the hosts to label, failed ones first. A failed host without room is counted in the label before it."""
    room = max(len(matrix.hosts) / (MAX_LABELS + 6), 1)
    runs: dict[int, int] = {}
    first = -math.inf
    for place, host in enumerate(matrix.hosts):
        if host in matrix.bad:
            first = place if place - first >= room else first
            runs[int(first)] = runs.get(int(first), 0) + 1
    labels = {place: canvas.plain(matrix.hosts[place], 19) + f" +{count - 1}" * (count > 1)
              for place, count in runs.items()}
    for place in range(0, len(matrix.hosts), -(-len(matrix.hosts) // MAX_LABELS)):
        if all(abs(place - other) >= room for other in runs):
            labels[place] = canvas.plain(matrix.hosts[place], 19)
    return labels


def _label(axes: Axes, matrix: Matrix) -> None:
    labels = _labelled_hosts(matrix)
    axes.set_xticks(list(labels), list(labels.values()), rotation=90, fontsize=7)
    axes.set_yticks(list(labels), list(labels.values()), fontsize=7)
    for texts in axes.get_xticklabels(), axes.get_yticklabels():
        for place, text in zip(labels, texts):
            if matrix.hosts[place] in matrix.bad:
                text.set(color=BAD, fontweight="bold")
    end = len(matrix.hosts) - 0.5
    borders = np.flatnonzero(np.diff(matrix.leaves)) + 0.5
    for draw in axes.vlines, axes.hlines:
        draw(borders[::-(-len(borders) // MAX_SWITCH_LINES) or 1], -0.5, end, color=canvas.GREY, linewidth=0.3)
    axes.set(xlabel="Receiver (host)", ylabel="Sender (host)", xlim=(-0.5, end), ylim=(end, -0.5))


def _write_values(axes: Axes, values: Floats, dark: NDArray[np.bool_]) -> None:
    for row, column in np.argwhere(~np.isnan(values)):
        axes.text(column, row, canvas.number(values[row, column]), ha="center", va="center",
                  fontsize=8 if len(values) < 6 else 6, color="white" if dark[row, column] else "black")
