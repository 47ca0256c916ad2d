"""Draws one benchmark's results over the nights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..compare import size_text
from ..trend.history import History, Trend
from ..trend.nights import gaps
from ..trend.wording import is_worse
from . import canvas
from .curves import unit_of

BLUE, RED, GREEN, _, AMBER = canvas.COLOURS[:5]
# More dates on the axis, or steps in the caption, would not fit.
MAX_TICKS = 10
MAX_CAPTIONS = 3
Legend = dict[str, Any]


def draw_trend(title: str, trend: Trend, history: History, sizes: Sequence[int]) -> Figure:
    """Draws a panel for each size, and below them a strip that shows what happened on each night."""
    better = "Higher" if history.metric.higher_is_better else "Lower"
    figure = canvas.new_figure(title, 2.2 + 1.35 * len(sizes),
                               f"{better} is better. A point is the median of a night's launches, and its bar spans "
                               "them all." + _captions(trend, history))
    *panels, strip = figure.subplots(len(sizes) + 1, sharex=True, height_ratios=[*[1] * len(sizes), 0.4])
    xs = _places(trend)
    legend: Legend = {}
    for axes, size in zip(panels, sizes):
        _draw_size(axes, history, size, xs, legend)
    _draw_events(strip, trend, history, xs)
    first, last = math.floor(xs[0]), math.floor(xs[-1])
    ticks = range(first, last + 1, math.ceil((last - first + 1) / MAX_TICKS))
    strip.set_xticks(ticks, [date.fromordinal(tick).isoformat() for tick in ticks], rotation=30, ha="right")
    strip.set(xlim=(xs[0] - 0.8, xs[-1] + 0.8), xlabel="Night (date)")
    figure.align_ylabels(panels)
    canvas.add_legend(panels[0], [(handle, words) for words, handle in legend.items()])
    if len(panels) > 1:
        # Otherwise the first panel would grow to the legend's height.
        panels[0].get_legend().set_in_layout(False)
        figure.get_layout_engine().set(rect=(0, 0, 0.79, 1))
    return figure


def _captions(trend: Trend, history: History) -> str:
    """Describes the latest steps, and what changed in the set-up with each."""
    text = ""
    for step in history.findings.steps[-MAX_CAPTIONS:]:
        changed = dict.fromkeys(item.what for night in step.candidates for item in history.altered.get(night, []))
        text += f" Step on {trend.nights[step.night].name}"
        text += f", with a change in: {canvas.plain(', '.join(changed), 90)}." if changed else "."
    return text


def _places(trend: Trend) -> list[float]:
    """Returns each night's position on the x axis, in days. Nights that share a date stand side by side."""
    xs: list[float] = []
    for night in trend.nights:
        xs.append(max([night.day.toordinal(), *(x + 0.25 for x in xs[-1:])]))
    return xs


def _draw_size(axes: Axes, history: History, size: int, xs: list[float], legend: Legend) -> None:
    found = history.findings
    medians = {night: value for night in history.samples if (value := history.result(night, size))}
    launches = [history.samples[night].values[size] for night in medians]
    places = [xs[night] for night in medians]
    dot = 4 if len(xs) < 70 else 2
    axes.vlines(places, [min(night) for night in launches], [max(night) for night in launches],
                color=BLUE, alpha=0.3, linewidth=dot / 2)
    legend["a night"], = axes.plot(places, list(medians.values()), "o", color=BLUE, markersize=dot)
    if levels := found.levels.get(size):
        legend["level"], = axes.plot(places, [levels[night] for night in medians], color="black", linewidth=1,
                                     drawstyle="steps-mid", zorder=1)
    if odd := [night for night in medians if size in found.odd.get(night, ())]:
        legend["odd night"], = axes.plot([xs[night] for night in odd], [medians[night] for night in odd], "o",
                                         markerfacecolor="none", color=canvas.GREY, markersize=9)
    for step in (step for step in found.steps if size in step.levels):
        worse, (old, new) = is_worse(history, step), step.levels[size]
        colour = AMBER if not step.lasting else RED if worse else GREEN
        style = ":" if not step.lasting else "-" if worse else "--"
        words = f"lasting step: {'worse' if worse else 'better'}" if step.lasting else "not yet known to last"
        axes.axvline(xs[step.night], color=colour, linestyle=style, linewidth=1.3, zorder=0.9)
        legend[words] = Line2D([], [], color=colour, linestyle=style)
        axes.text(xs[step.night], 1, f"{100 * (new / old - 1):+.0f}%".replace("-", "−"), ha="center", va="bottom",
                  fontsize=8, fontweight="bold", color=colour, transform=axes.get_xaxis_transform())
    # The range comes from the medians, so that an outlier cannot flatten them. Its margin keeps noise from looking
    # large.
    axes.set_ylim(min(medians.values()) / 1.15, max(medians.values()) * 1.15)
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axes.set_ylabel(f"{history.metric.name.capitalize()} ({unit_of(history.metric)})\nat {size_text(size)}")
    axes.grid()


def _draw_events(axes: Axes, trend: Trend, history: History, xs: list[float]) -> None:
    absent = [(first + timedelta(days)).toordinal() for first, last in gaps(trend.nights)
              for days in range((last - first).days + 1)]
    rows = (("set-up changed", [xs[night] for night in history.altered], "D", "black"),
            ("failed or missing", [*absent, *(xs[night] for night in history.problems)], "X", RED))
    for y, (_, places, marker, colour) in enumerate(rows):
        axes.plot(places, [y] * len(places), marker, color=colour, markersize=5 + y)
    axes.set_yticks(range(len(rows)), [row[0] for row in rows], fontsize=8)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid()
