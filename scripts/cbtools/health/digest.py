"""Puts the state of the nodes in words, short enough for an e-mail however large the cluster is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..results.host_lists import fold
from ..results.text import printable
from .nodes import BAD, DAY_S, HEALTHY, UNCHECKED, UNDECIDED, Cluster, Node, date_of

_MAX_LINES = 10
_MAX_LIST = 300
_MINUTE = "%Y-%m-%d %H:%M"


class Section(NamedTuple):
    heading: str
    state: str  # that its nodes are in, or ""
    lines: list[tuple[list[str], str]]  # hosts, and what is said about all of them


def _days(count: float) -> str:
    return f"{count:g} day" + "s" * (count != 1)


def short_list(hosts: Iterable[str]) -> str:
    """Cuts a host list that is too long, in a way that Slurm would not take for a whole one."""
    text = fold(hosts)
    return text if len(text) <= _MAX_LIST else text[:text.rfind(",", 0, _MAX_LIST) + 1] + "..."


def headline(cluster: Cluster) -> str:
    words = {BAD: "bad", UNDECIDED: "undecided", UNCHECKED: "not checked", HEALTHY: "healthy"}
    counts = [f"{count:,} {word}" for state, word in words.items() if (count := len(cluster.having(state)))]
    total = len(cluster.nodes)
    return f"{total:,} node{'s' * (total != 1)} at {date_of(cluster.time, _MINUTE)} UTC: {', '.join(counts)}"


def _section(heading: str, state: str, said: Iterable[tuple[Node, str]]) -> Section:
    """Nodes of which the same is said share a line."""
    hosts: dict[str, dict[str, None]] = {}
    for node, text in said:
        hosts.setdefault(text, {})[node.host] = None
    return Section(heading, state, [(list(names), text) for text, names in hosts.items()])


def _trouble(node: Node) -> tuple[Node, str]:
    weaker = f"; it passed on {date_of(node.checked)}, but in a check that could not have found this"
    return node, f"since {date_of(node.since)}: {node.reason}" + weaker * node.passed_since


def _recovery(node: Node, start: float) -> Iterator[tuple[Node, str]]:
    """Says nothing unless the node was bad at some time after `start`, and no longer is."""
    for index in reversed(range(1, len(node.visits)) if node.state != BAD else ()):
        before, visit = node.visits[index - 1:index + 1]
        if visit.time <= start:
            return
        if before.state == BAD:
            yield node, f"on {date_of(visit.time)}, from: {before.reason}"
            return


def sections(cluster: Cluster, days: float) -> list[Section]:
    """Returns the sections that have something to say. What happened in the last `days` is news."""
    start = cluster.time - days * DAY_S
    bad = sorted(cluster.having(BAD), key=lambda node: date_of(node.since))
    unchecked = sorted(cluster.having(UNCHECKED), key=lambda node: node.checked)
    return [section for section in (
        _section("Newly bad", BAD, (_trouble(node) for node in bad if node.since > start)),
        _section("Still bad", BAD, (_trouble(node) for node in bad if node.since <= start)),
        _section("Recovered", HEALTHY, (said for node in cluster.nodes for said in _recovery(node, start))),
        _section("Undecided", UNDECIDED, map(_trouble, cluster.having(UNDECIDED))),
        _section(f"Not checked for {_days(cluster.overdue_days)}", UNCHECKED,
                 ((node, f"last on {date_of(node.checked)}" if node.visits else "never") for node in unchecked)),
        _section("Changed set-up", "", ((node, str(change)) for node in cluster.nodes for visit in node.visits
                                        if visit.time > start for change in visit.changes)),
        _section("Failed the next check", "",
                 ((node, f"on {date_of(node.next_failure.time)}: {node.next_failure.reason}")
                  for node in cluster.nodes if node.next_failure and node.state != BAD)),
    ) if section.lines]


def as_text(cluster: Cluster, days: float) -> str:
    lines = [headline(cluster)]
    for section in sections(cluster, days):
        lines += ["", section.heading]
        lines += [f"  {short_list(hosts)}  {text}" for hosts, text in section.lines[:_MAX_LINES]]
        if rest := {host for hosts, _ in section.lines[_MAX_LINES:] for host in hosts}:
            lines.append(f"  and {len(rest):,} more: {short_list(rest)}")
    return "".join(printable(line) + "\n" for line in lines)


def as_table(cluster: Cluster) -> str:
    """Returns a line for each node, with tabs between its columns. The longest unchecked comes first."""
    def time(value: float) -> str:
        return date_of(value, "%Y-%m-%dT%H:%M:%SZ") if value else "-"

    rows = [["host", "state", "since", "checked", "mb_per_s", "latency_us", "reason"]]
    for node in sorted(cluster.nodes, key=lambda node: node.checked):
        bandwidth = min((speed.mb_per_s for speed in node.speeds if speed.mb_per_s), default=0)
        latency = max((speed.latency_us for speed in node.speeds), default=0)
        rows.append([node.host, cluster.state_of(node), time(node.since), time(node.checked),
                     *(f"{value:.6g}" if value else "-" for value in (bandwidth, latency)), node.reason or "-"])
    return "".join("\t".join(map(printable, row)) + "\n" for row in rows)
