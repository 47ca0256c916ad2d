"""The page's section on the trend."""

from __future__ import annotations

from collections.abc import Iterator

from ..trend import wording
from ..trend.history import Trend
from ..trend.levels import LASTING_NIGHTS
from ..trend.nights import date_in
from . import gallery
from .inputs import Inputs
from .markup import Html, grid, image, row, tag, warning_list


def take_trend(inputs: Inputs) -> tuple[list[Html], str]:
    """Returns the section, which is empty unless the results span several nights, and a title for the page or "".

    If each side is one night, this removes all but the last from `inputs`. Comparing every night with the first would
    bury the trend.
    """
    trend = gallery.trend_of(inputs)
    if all(len(history.samples) < LASTING_NIGHTS for history in trend.histories):
        return [], ""
    night_of = {launch.run_id: number for number, night in enumerate(trend.nights) for launch in night.launches}
    spans = [{night_of[launch.run_id] for launch in side.launches if launch.rows and launch.run_id in night_of}
             for side in inputs.sides]
    if any(len(nights) > 1 for nights in spans):
        return [*_parts(inputs, trend), tag("p", tag("strong", "The rest of this page takes all nights together."))], ""
    dated = sum(date_in(side.name) is not None for side in inputs.sides)
    if dated < LASTING_NIGHTS and len(trend.nights) < 2 * LASTING_NIGHTS:
        return [], ""  # These are not nights, but a few set-ups that were measured on different days.
    parts = list(_parts(inputs, trend))
    last = max(night for nights in spans for night in nights)
    inputs.sides = [side for side, nights in zip(inputs.sides, spans) if last in nights]
    parts.append(tag("p", tag("strong", f"The rest of this page is about the night of {trend.nights[last].name}.")))
    return parts, wording.span(trend)


def _parts(inputs: Inputs, trend: Trend) -> Iterator[Html]:
    rows = []
    for place, history in enumerate(trend.histories):
        for number, found in enumerate(wording.findings(trend, history)):
            details = [tag("ul", *(tag("li", text) for text in found.details))] if found.details else []
            rows.append(row("" if number else tag("a", history.title(), href=f"#trend-{place}"),
                            tag("div", found.headline, *details), style=found.tone))
    yield grid(["Benchmark", f"Over {wording.span(trend)}"], rows)
    yield from warning_list(wording.troubles(trend))
    for place, history in enumerate(trend.histories):
        yield tag("h3", history.title(), id=f"trend-{place}")
        yield from map(image, gallery.trends(inputs, Trend(trend.nights, [history], [])))
        headings, *nights = wording.grid(trend, history)
        yield tag("details", tag("summary", "Results and set-up, night by night"),
                  grid(headings, (row(*cells) for cells in nights), "numbers"))
    yield tag("p", wording.METHOD)
