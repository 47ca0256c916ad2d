"""Separates launches by their number of nodes. A rule knows only the rank count, so it must win on each number."""

from collections.abc import Iterator

from ..compare.samples import rows_by_series
from ..results import Launch, Row, Series


def tables(launches: list[Launch]) -> Iterator[tuple[Launch, Series, list[Row]]]:
    """Yields each launch's series and rows. A series that ran on several numbers of nodes becomes one for each."""
    found = [(launch, series, rows) for launch in launches for series, rows in rows_by_series(launch).items()]
    nodes: dict[Series, set[object]] = {}
    for launch, series, _ in found:
        nodes.setdefault(series, set()).add(launch.run.get("nodes"))
    for launch, series, rows in found:
        if len(nodes[series]) > 1:
            place = f"nodes {launch.run.get('nodes') or 'unknown'}"
            series = series._replace(variant=", ".join(filter(None, [series.variant, place])))
        yield launch, series, rows
