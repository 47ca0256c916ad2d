"""Draws which ranks ran on which nodes, sockets and cores."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..results import Launch
from . import canvas

# More nodes, or more rows with rank numbers written in them, would not be legible.
MAX_NODES = 16
MAX_LANES_WRITTEN = 24
Runs = tuple[tuple[int, int], ...]  # "0-3,8" is ((0, 3), (8, 8))


@dataclass(frozen=True)
class Place:
    rank: int
    host: str
    cores: Runs  # CPUs, in a file that records no cores.
    sockets: Runs
    by_core: bool


def _runs(text: object) -> Runs:
    """Reads a list such as "0-3,8". cb ends a list that is too long with "...", and that last item is ignored."""
    matches = (re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", item) for item in str(text).split(","))
    return tuple((int(match[1]), int(match[2] or match[1])) for match in matches if match)


def places_of(launch: Launch) -> tuple[Place, ...]:
    places = []
    for rank, entry in enumerate(launch.binding):
        node, cores = entry.get("node"), _runs(entry.get("cores"))
        host = launch.hosts[node] if isinstance(node, int) and 0 <= node < len(launch.hosts) else f"node {node}"
        places.append(Place(rank, host, cores or _runs(entry.get("cpus")), _runs(entry.get("sockets")), bool(cores)))
    return tuple(places)


def _lanes(places: Sequence[Place]) -> list[list[Place]]:
    """Arranges a node's ranks in rows, so that ranks that may use the same core are in different rows."""
    lanes: list[tuple[set[int], list[Place]]] = []
    for place in places:
        cores = {core for first, last in place.cores for core in range(first, last + 1)} or {-1}
        lane = next((lane for lane in lanes if lane[0].isdisjoint(cores)), None)
        if lane is None:
            lanes.append((cores, [place]))
        else:
            lane[0].update(cores)
            lane[1].append(place)
    return [members for _, members in lanes]


def draw_placement(title: str, sides: Sequence[tuple[str, Sequence[Place]]]) -> Figure:
    layouts = []
    for _, places in sides:
        by_host = defaultdict(list)
        for place in places:
            by_host[place.host].append(place)
        layouts.append({host: _lanes(by_host[host]) for host in list(by_host)[:MAX_NODES]})
    heights = [min(6.0, 1.0 + 0.26 * sum(map(len, layout.values()))) for layout in layouts]
    figure = canvas.new_figure(title, 0.9 + sum(heights), "A box is a rank, and spans the cores that it may use. "
                               "Boxes above each other in one node may share a core.")
    panels = figure.subplots(len(sides), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (name, places), layout in zip(panels, sides, layouts):
        nodes = len({place.host for place in places})
        _draw_nodes(axes, layout)
        axes.set_xlabel("Core (number of its first CPU)" if places[0].by_core else "CPU (number)")
        axes.set_title(f"{canvas.plain(name)}: {len(places)} ranks on {nodes} node{'s' * (nodes > 1)}"
                       + (f"; the first {MAX_NODES} are shown" if nodes > MAX_NODES else ""), loc="left")
    return figure


def _socket(place: Place) -> tuple[str, str]:
    """Returns the legend's text and the colour for a rank's socket."""
    if len(place.sockets) == 1 and place.sockets[0][0] == place.sockets[0][1]:
        return f"socket {place.sockets[0][0]}", canvas.colour(place.sockets[0][0])
    return ("several sockets", "#777777") if place.sockets else ("socket not recorded", "#cccccc")


def _draw_nodes(axes: Axes, layout: dict[str, list[list[Place]]]) -> None:
    lanes = [lane for node in layout.values() for lane in node]
    width = 1 + max((last for lane in lanes for place in lane for _, last in place.cores), default=0)
    boxes, colours, legend = [], [], {}
    for y, lane in enumerate(lanes):
        for place in lane:
            words, colour = _socket(place) if place.cores else ("binding not recorded", "#eeeeee")
            legend[words] = Patch(color=colour, alpha=0.45)
            for first, last in place.cores or ((0, width - 1),):
                left, right = first - 0.46, last + 0.46
                boxes.append([(left, y - 0.4), (right, y - 0.4), (right, y + 0.4), (left, y + 0.4)])
                colours.append(colour)
                share = (last - first + 1) / width
                if len(lanes) <= MAX_LANES_WRITTEN and share >= 1 / 64:
                    axes.text((first + last) / 2, y, f"rank {place.rank}" if share >= 1 / 8 else str(place.rank),
                              ha="center", va="center", fontsize=8 if share >= 1 / 16 else 5.5,
                              rotation=0 if share >= 1 / 24 else 90)
    axes.add_collection(PolyCollection(boxes, facecolors=colours, alpha=0.45, linewidths=0))
    top, ticks = -0.5, []
    for node in layout.values():
        axes.axhline(top, color=canvas.GREY, linewidth=0.6)
        ticks.append(top + len(node) / 2)
        top += len(node)
    axes.set_yticks(ticks, [canvas.plain(host, 25) for host in layout])
    axes.set(xlim=(-0.5, width - 0.5), ylim=(top, -0.52), ylabel="Node (host)")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(16, integer=True, steps=(1, 2, 4, 8), min_n_ticks=1))
    canvas.add_legend(axes, [(legend[words], words) for words in sorted(legend)])
