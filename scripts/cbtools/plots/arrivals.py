"""A heat map of the sides, which are usually algorithms, against the arrival patterns."""

from __future__ import annotations

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..compare import ranking
from ..compare.arrivals import ArrivalTable
from . import canvas

# The scale is the same in every picture, so that a loss of 5% never looks like a loss of 400%.
DARKEST_RATIO = 8
# From this ratio on, a cell is too dark for black text.
WHITE_TEXT_RATIO = 3.5
COLOURS = LinearSegmentedColormap.from_list("", ["#e0f1fa", "#fddbc7", "#d6604d", "#67001f"])


def draw_arrivals(title: str, table: ArrivalTable, size: int) -> Figure:
    places = table.places(size)
    columns = [*table.ratios(size).values(), table.worst_cases(size)]
    ratios = np.array(columns, dtype=float).T
    figure = canvas.new_figure(
        title, 2.2 + 0.5 * len(table.sides),
        f"A cell gives the {table.time_name}, and its ratio to the best side's under the same pattern. A frame marks a "
        "side that is confirmed better than all others. The last column is each side's greatest ratio.")
    axes = figure.subplots()
    image = axes.imshow(ratios, cmap=COLOURS.with_extremes(bad="white"), norm=LogNorm(1, DARKEST_RATIO), aspect="auto")
    times = [[f"{canvas.number(place.estimate.value)} µs\n" if place else "" for place in row]
             for row in places.values()]
    for (y, x), ratio in np.ndenumerate(ratios):
        text = "-" if np.isnan(ratio) else f"{times[x][y] if x < len(times) else ''}{ratio:.2f}×"
        axes.text(x, y, text, ha="center", va="center", fontsize=9 if len(columns) <= 8 else 6,
                  color="white" if ratio > WHITE_TEXT_RATIO else "black")
    for x, pattern in enumerate(places):
        best = ranking.winner(table.rankings[pattern], size)
        if best and sum(map(bool, places[pattern])) > 1:
            axes.add_patch(Rectangle((x - 0.45, table.sides.index(best) - 0.43), 0.9, 0.86, fill=False, linewidth=1.6))
    axes.axvline(len(places) - 0.5, color="white", linewidth=4, zorder=0.5)
    slanted = {"rotation": 30, "ha": "right"} if len(columns) > 4 else {}
    axes.set_xticks(range(len(columns)), [*(canvas.plain(pattern, 24) for pattern in places), "worst case"], **slanted)
    axes.set_yticks(range(len(table.sides)), [canvas.plain(side, 32) for side in table.sides])
    axes.set(xlabel="Arrival pattern (delay in µs)", ylabel="Side (name)")
    bar = figure.colorbar(image, ax=axes, label="Time over the best (ratio)", extend="max")
    bar.set_ticks([1, 2, 4, DARKEST_RATIO], labels=["1", "2", "4", str(DARKEST_RATIO)])
    bar.minorticks_off()
    return figure
