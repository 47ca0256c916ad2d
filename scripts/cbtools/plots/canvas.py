"""What all pictures share: their style, axes with units, safe handling of names, and the file formats."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..compare import size_text
from ..results.text import printable

matplotlib.rcdefaults()  # A user's matplotlibrc could hand labels to TeX.
matplotlib.rcParams.update({
    "text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "cb", "pdf.fonttype": 42,
    "font.size": 9, "font.sans-serif": ["DejaVu Sans", "Verdana"], "axes.titlesize": 10, "figure.titlesize": 11,
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "axes.formatter.useoffset": False, "grid.color": "#e4e4e4", "legend.frameon": False,
})

WIDTH_INCHES = 8.0
# Okabe and Ito's colours, which the colour-blind can tell apart. Markers tell sides apart in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv<>Ph*X"
GREY = "#666666"
NO_DATES = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def plain(text: str, longest: int = 48) -> str:
    """Returns the text as one printable line, since SVG allows no control characters. A long name loses its middle."""
    text = printable(text)
    half = (longest - 1) // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[-half:]}"


def number(value: float) -> str:
    """Formats a number with three significant digits and no exponent."""
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    text = f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def new_figure(title: str, height_inches: float, note: str = "") -> Figure:
    """Makes a figure. The note below it says how to read the picture, so that it can be passed on alone."""
    figure = Figure(figsize=(WIDTH_INCHES, height_inches), layout="constrained")
    figure.suptitle(textwrap.fill(plain(title, 240), 80), fontweight="bold")
    if note:
        figure.supxlabel(textwrap.fill(plain(note, 600), 125), fontsize=8, color=GREY)
    return figure


def add_legend(axes: Axes, entries: Sequence[tuple[Any, str]]) -> None:
    """Puts a legend to the right of the axes, where it hides nothing."""
    legend = axes.legend([handle for handle, _ in entries], ["-"] * len(entries), loc="upper left",
                         bbox_to_anchor=(1.01, 1), borderaxespad=0, fontsize=8)
    # The labels are set afterwards, because Matplotlib drops one that begins with an underscore.
    for text, (_, label) in zip(legend.get_texts(), entries):
        text.set_text("\n".join(textwrap.fill(plain(line, 80), 26) for line in label.split("\n")))


def doubling_x(axes: Axes, values: Sequence[int], sizes: bool) -> None:
    """Makes the x axis a logarithmic axis of sizes or rank counts, with room for 0 and ticks at measured values."""
    distinct = sorted(set(values))
    smallest = min((value for value in distinct if value > 0), default=1)
    axes.set_xscale("symlog", base=2, linthresh=smallest, linscale=0.5)
    places = [math.log2(value / smallest) if value else -1.0 for value in distinct]
    span = places[-1] - places[0]
    ticks, last = [], -math.inf
    for value, place in zip(distinct, places):
        if place - last >= span / (7.5 if sizes else 14):
            ticks.append(value)
            last = place
    axes.set_xticks(ticks, [size_text(tick) if sizes else str(tick) for tick in ticks])
    margin = 2 ** max(0.3, span * 0.03)
    axes.set_xlim(distinct[0] / margin if distinct[0] else -smallest / 2, max(distinct[-1], smallest) * margin)
    axes.set_xlabel("Message size (bytes)" if sizes else "Ranks (count)")


def log_ticks(axis: Any, low: float, high: float) -> None:
    """Labels a logarithmic axis with plain numbers. Matplotlib's own labels are formulas, which are switched off."""
    if high < 4 * low:
        axis.set_major_locator(ticker.MaxNLocator(6))
    else:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,), numticks=20))
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_locator(ticker.NullLocator())


def render(figure: Figure, file_format: str) -> bytes:
    """Returns the picture's file. It holds no date, so the same data give the same bytes."""
    out = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(out, format=file_format, dpi=130, metadata=NO_DATES[file_format])
    return out.getvalue()
