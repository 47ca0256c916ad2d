"""Separates launches by their number of nodes and their fabric. A rule knows neither, so it must win on each."""

from collections.abc import Iterator

from ..compare import facts
from ..compare.samples import rows_by_series
from ..results import Launch, Row, Series


def tables(launches: list[Launch]) -> Iterator[tuple[Launch, Series, list[Row]]]:
    """Yields each launch's series and rows. A series that ran in several placements becomes one for each."""
    found = [(launch, series, rows, _placement(launch, rows))
             for launch in launches for series, rows in rows_by_series(launch).items()]
    values: dict[tuple[Series, str], set[str]] = {}
    for _, series, _, placement in found:
        for key, value in placement.items():
            values.setdefault((series, key), set()).add(value)
    for launch, series, rows, placement in found:
        differing = [f"{key} {value}" for key, value in placement.items() if len(values[series, key]) > 1]
        yield launch, series._replace(variant=", ".join(filter(None, [series.variant, *differing]))), rows


def _placement(launch: Launch, rows: list[Row]) -> dict[str, str]:
    set_up = facts.set_up(launch, rows)
    return {key: set_up.get(key, "unknown") for key in ("nodes", "fabric")}
