"""The page's section on the state of the nodes: the digest, and a table of nodes against days."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..health import digest
from ..health.nodes import BAD, DAY_S, HEALTHY, UNCHECKED, UNDECIDED, Cluster, Node, date_of
from ..results.host_lists import fold
from .markup import Html, document, folded_table, row, tag

MAX_DAYS = 56
# Beyond this many nodes, several share a row.
MAX_ROWS = 40
TONES = {BAD: "worse", UNDECIDED: "warning", UNCHECKED: "warning", HEALTHY: "better"}


class Look(NamedTuple):
    style: str
    mark: str  # so that the table can be read without colours
    meaning: str


# The gravest comes first. It is the one that shows if a cell covers several checks or nodes.
FAILED, STILL_BAD, NO_VERDICT, STILL_UNDECIDED, OVERDUE, PASSED, STILL_HEALTHY, UNKNOWN = LOOKS = (
    Look("failed", "×", "bad"), Look("was-failed", "×", "bad, and not checked that day"),
    Look("undecided", "?", "undecided"), Look("was-undecided", "?", "undecided, and not checked that day"),
    Look("overdue", "–", "overdue for a check"),
    Look("passed", "", "healthy"), Look("was-passed", "", "healthy, and not checked that day"),
    Look("", "", "before its first check"))
CHANGE_MARK = "◆"


class Cell(NamedTuple):
    rank: int  # in LOOKS
    reason: str = ""
    changes: tuple[str, ...] = ()


def nodes_page(cluster: Cluster, recent_days: float) -> str:
    title = "The state of the nodes"
    return document(title, [tag("h1", title), *nodes_section(cluster, recent_days)])


def nodes_section(cluster: Cluster, recent_days: float = 1) -> Iterator[Html]:
    worst = next(state for state in TONES if cluster.having(state))
    yield tag("p", digest.headline(cluster), class_=f"verdict {TONES[worst]}")
    yield from folded_table(["", "Nodes", ""], [
        row(section.heading, digest.short_list(hosts), text, style=TONES.get(section.state, ""))
        for section in digest.sections(cluster, recent_days) for hosts, text in section.lines], "digest")
    today = int(cluster.time // DAY_S)
    first = min((int(node.visits[0].time // DAY_S) for node in cluster.nodes if node.visits), default=today)
    days = range(max(first, today - MAX_DAYS + 1), today + 1)
    rows = [([node.host], _cells(cluster, node, days)) for node in cluster.nodes]
    if len(rows) <= MAX_ROWS:
        yield tag("h3", "Day by day")
        yield _table(rows, days)
    else:
        yield from _tables_of_many(rows, days)
    keys = [(look.style, look.mark, look.meaning) for look in LOOKS] + [("passed", CHANGE_MARK, "its set-up changed")]
    yield tag("p", *(tag("span", tag("b", mark, class_=style), meaning) for style, mark, meaning in keys),
              class_="days key")
    yield tag("p", "A day shows its worst check. Point at a cell to see the reason.")


Rows = list[tuple[list[str], list[Cell]]]


def _tables_of_many(rows: Rows, days: range) -> Iterator[Html]:
    # Nodes with the same history, such as those of one switch, share a row.
    alike: dict[tuple[int, ...], Rows] = {}
    for each in rows:
        if any(cell.rank <= LOOKS.index(STILL_BAD) for cell in each[1]):
            alike.setdefault(tuple(min(cell.rank, LOOKS.index(PASSED)) for cell in each[1]), []).append(each)
    if alike:
        histories = sorted(alike, key=lambda ranks: [rank > LOOKS.index(STILL_BAD) for rank in reversed(ranks)])
        troubled = [_merged(alike[history]) for history in histories]
        yield tag("h3", "Nodes that were bad, the latest first")
        yield _table(troubled[:MAX_ROWS], days)
        if rest := troubled[MAX_ROWS:]:
            yield tag("details", tag("summary", f"{len(rest)} more"), _table(rest, days))
    size = -(-len(rows) // MAX_ROWS)
    yield tag("h3", f"All nodes, with the worst of every {size}")
    yield _table([_merged(rows[start:start + size]) for start in range(0, len(rows), size)], days)


def _merged(rows: Rows) -> tuple[list[str], list[Cell]]:
    hosts = [host for names, _ in rows for host in names]
    merged = []
    for cells in zip(*(cells for _, cells in rows)):
        worst = min(cells)
        concerned = fold(host for host, cell in zip(hosts, cells) if cell[:2] == worst[:2])
        reason = worst.reason if worst.rank >= LOOKS.index(PASSED) else f"{concerned} {worst.reason}".strip()
        merged.append(Cell(worst.rank, reason, tuple(dict.fromkeys(text for cell in cells for text in cell.changes))))
    return hosts, merged


def _cells(cluster: Cluster, node: Node, days: range) -> list[Cell]:
    checked = {BAD: FAILED, UNDECIDED: NO_VERDICT, HEALTHY: PASSED}
    carried = {BAD: STILL_BAD, UNDECIDED: STILL_UNDECIDED, HEALTHY: STILL_HEALTHY}
    by_day = {day: list(visits) for day, visits in groupby(node.visits, lambda visit: int(visit.time // DAY_S))}
    last = next((visit for visit in reversed(node.visits) if visit.time < days[0] * DAY_S), None)
    cells = []
    for day in days:
        if visits := by_day.get(day):
            last = visits[-1]
            rank, reason = min((LOOKS.index(checked[visit.state]), visit.reason) for visit in visits)
            cells.append(Cell(rank, reason, tuple(str(change) for visit in visits for change in visit.changes)))
        elif not last:
            cells.append(Cell(LOOKS.index(UNKNOWN if node.visits else OVERDUE)))
        elif last.state == HEALTHY and cluster.is_overdue(last.time, min((day + 1) * DAY_S - 1, cluster.time)):
            cells.append(Cell(LOOKS.index(OVERDUE)))
        else:
            cells.append(Cell(LOOKS.index(carried[last.state]), last.reason))
    return cells


def _table(rows: Rows, days: range) -> Html:
    def cell_of(day: int, cell: Cell) -> Html:
        look = LOOKS[cell.rank]
        words = [date_of(day * DAY_S), look.meaning, cell.reason, *cell.changes]
        changed = cell.changes and look not in (FAILED, STILL_BAD)
        return tag("td", CHANGE_MARK if changed else look.mark, class_=look.style, title="\n".join(filter(None, words)))

    lines = (tag("tr", tag("th", fold(hosts), title=fold(hosts)), *map(cell_of, days, cells)) for hosts, cells in rows)
    return tag("div", tag("table", *_headings(days), *lines, class_="days"), class_="wide")


def _headings(days: Sequence[int]) -> Iterator[Html]:
    months = [(month, len(list(same))) for month, same in groupby(date_of(day * DAY_S, "%Y-%m") for day in days)]
    # A month of very few days has no room for its name.
    yield tag("tr", tag("th"), *(tag("th", month * (count > 2 or len(months) == 1), colspan=str(count), class_="month")
                                 for month, count in months))
    yield tag("tr", tag("th"), *(tag("th", date_of(day * DAY_S, "%d").lstrip("0"), class_="day") for day in days))
