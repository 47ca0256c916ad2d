"""Follows each node through a series of checks, each of which may have had other nodes.

A node is bad while a failure is open for it, undecided while any other problem is, and otherwise healthy once it has
passed a check. results/checks.py says how long a problem stays open.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from ..results.checks import ASPECTS, RESULTS, Check, Problem, Speed, Standing
from ..results.host_lists import in_order

DAY_S = 86400
# A node that has not been checked for this long is overdue, unless the user says otherwise.
OVERDUE_DAYS = 3

BAD, UNDECIDED, HEALTHY, UNCHECKED = STATES = ("bad", "undecided", "healthy", "unchecked")


def date_of(time: float, form: str = "%Y-%m-%d") -> str:
    return datetime.fromtimestamp(time, UTC).strftime(form)


class Change(NamedTuple):
    aspect: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.aspect} from {self.old} to {self.new}"


class Visit(NamedTuple):
    """A check of a node, and the state in which it left the node."""

    time: float
    state: str
    reason: str  # why it is not healthy
    changes: tuple[Change, ...]  # in its set-up, since the check before


@dataclass(slots=True)
class Node:
    host: str
    visits: list[Visit] = field(default_factory=list)  # the oldest first
    speeds: tuple[Speed, ...] = ()  # in its newest check
    inventory: tuple[str, ...] = ()  # the newest known value of each of ASPECTS
    passed_since: bool = False  # its newest check passed it, but could not have found the problem that is open
    next_failure: Visit | None = None  # if the first check after the chosen time failed it

    @property
    def state(self) -> str:
        return self.visits[-1].state if self.visits else UNCHECKED

    @property
    def reason(self) -> str:
        return self.visits[-1].reason if self.visits else ""

    @property
    def checked(self) -> float:
        """When its newest check began, or 0."""
        return self.visits[-1].time if self.visits else 0

    @property
    def since(self) -> float:
        """When the check began that put it in its present state."""
        since = 0.0
        for visit in reversed(self.visits):
            if visit.state != self.state:
                break
            since = visit.time
        return since


@dataclass
class Cluster:
    nodes: list[Node]  # in the order of their names
    time: float  # at which the nodes are in these states
    overdue_days: float = OVERDUE_DAYS

    def is_overdue(self, checked: float, time: float) -> bool:
        return time - checked > self.overdue_days * DAY_S

    def having(self, state: str) -> list[Node]:
        """Returns the nodes in a state. A healthy node whose check is overdue counts as unchecked."""
        return [node for node in self.nodes if self.state_of(node) == state]

    def state_of(self, node: Node) -> str:
        return UNCHECKED if node.state == HEALTHY and self.is_overdue(node.checked, self.time) else node.state


def follow(checks: Iterable[Check], until: float | None = None, hosts: Sequence[str] | None = None) -> Cluster:
    """Returns the states at a time, by default that of the newest check. Checks without a date are left out.

    With `hosts`, only those nodes are returned, whether or not they were ever checked.
    """
    dated = sorted((check for check in checks if check.time), key=lambda check: check.time)
    until = max((check.time for check in dated), default=0) if until is None else until
    nodes: dict[str, Node] = {}
    standing = Standing([])
    for check in dated:
        if check.time <= until:
            _visit(nodes, standing, check)
    _look_ahead(nodes, [check for check in dated if check.time > until])
    if hosts is not None:
        nodes = _choose(nodes, hosts)
    return Cluster([nodes[host] for host in in_order(nodes)], until)


def _visit(nodes: dict[str, Node], standing: Standing, check: Check) -> None:
    hosts = standing.add(check)
    # The gravest problem of each node counts, and of those the newest.
    states: dict[str, tuple[str, str]] = {}
    for problem in sorted(standing.problems, key=lambda problem: -RESULTS.index(problem.result)):
        if concerned := problem.hosts & hosts:
            states |= dict.fromkeys(concerned, (BAD if problem.result == "fail" else UNDECIDED, _reason(problem)))
    # Most nodes have the same visit, and share one copy of it.
    visits: dict[Visit, Visit] = {}
    for host in hosts:
        node = nodes.get(host) or nodes.setdefault(host, Node(host))
        state, reason = states.get(host, (HEALTHY, ""))
        visit = Visit(check.time, state, reason, _update_inventory(node, check))
        node.visits.append(visits.setdefault(visit, visit))
        node.speeds = check.speeds.get(host, ())
        node.passed_since = host in states and host in check.passed_hosts
        # A node that was known only by its rank has its name back.
        if " " in host and host not in states:
            del nodes[host]


def _update_inventory(node: Node, check: Check) -> tuple[Change, ...]:
    """Returns what has changed. The binding is left out, since it belongs to the launch and not to the node."""
    old, new = node.inventory, check.inventories.get(node.host, node.inventory)
    if old == new or not old:
        node.inventory = new
        return ()
    node.inventory = tuple(now or before for before, now in zip(old, new))
    return tuple(Change(*change) for change in zip(ASPECTS, old, node.inventory)
                 if change[1] and change[1] != change[2] and change[0] != "binding")


def _reason(problem: Problem) -> str:
    """Returns the first sentence of the finding, without the name of the node that it is about."""
    if not problem.finding:
        return "its check gave no verdict on it" if problem.check.verdict else "its check has not finished"
    text = str(problem.finding.get("text") or problem.finding.get("fault"))
    subject = re.escape(f"node {problem.finding.get('host')}")
    return re.sub(rf"^{subject}:? | \(the median of \d+ retests\)", "", re.split(r"\. (?=[A-Z])", text)[0])


def _look_ahead(nodes: dict[str, Node], later: list[Check]) -> None:
    """A fault that the next check found may have been there already."""
    waiting = set(nodes)
    for check in later:
        for problem in check.problems():
            for host in problem.hosts & waiting if problem.result == "fail" else ():
                nodes[host].next_failure = Visit(check.time, BAD, _reason(problem), ())
                waiting.discard(host)
        waiting -= check.passed_hosts


def _choose(nodes: dict[str, Node], hosts: Sequence[str]) -> dict[str, Node]:
    """Outside Slurm, a check names a node by its host name, which may have a domain."""
    newest = {name: node for node in sorted(nodes.values(), key=lambda node: node.checked)
              for name in (node.host, node.host.partition(".")[0])}
    return {host: replace(newest.get(host) or Node(host), host=host) for host in hosts}
