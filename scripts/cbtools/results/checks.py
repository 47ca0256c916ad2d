"""Works out what a series of cb_check launches says about a cluster today.

A fault stays open for each of its nodes until a later check passes that would have found it. For example, if rack A
fails at 9:00 and rack B passes at 10:00, the cluster has still failed. If A passes at 11:00, it has passed.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .host_lists import expand
from .model import Launch, Record, Side

TESTS = ("pair", "retest", "rail_pair", "rail_retest")
ASPECTS = ("devices", "firmware", "mtu", "pcie", "memlock", "binding", "mpi", "provider", "gpu")
# The worst comes first. A check that has no verdict and found no fault is unfinished.
RESULTS = ("fail", "unconfirmed", "unfinished", "pass")
# What cb_check takes for --tolerance and --latency-tolerance.
DEFAULT_TOLERANCE_PCT, DEFAULT_LATENCY_FACTOR = 10, 3


def is_check(launch: Launch) -> bool:
    return launch.run.get("program") == "cb_check" or bool(launch.of_type("pair", "retest", "verdict"))


def texts_in(record: Record, key: str) -> list[str]:
    """Returns the items of a field that is a list, and nothing for any other field."""
    items = record.get(key)
    return [str(item) for item in items] if isinstance(items, list) else []


def result_of_finding(finding: Record) -> str:
    """Returns "fail" or "unconfirmed". In the earliest files a finding has no `result`."""
    return "unconfirmed" if (finding.get("result") or finding.get("fault")) == "unconfirmed" else "fail"


def hosts_of_finding(launch: Launch, finding: Record) -> list[str]:
    """Returns the node, the ends of the link or the nodes under the switch. The whole fabric has none."""
    if finding.get("host"):
        return [str(finding["host"])]
    if finding.get("scope") == "link":
        return [str(finding[end]) for end in ("host_a", "host_b") if finding.get(end)]
    return next((texts_in(switch, "hosts") for switch in launch.of_type("switch")
                 if switch.get("name") and switch["name"] == finding.get("switch")), [])


def bad_hosts(launch: Launch) -> set[str]:
    """Returns the nodes that failed. A check that was cut short has no verdict to list them, but has its findings."""
    if verdicts := [record for record in launch.of_type("verdict") if "bad_hosts" in record]:
        named = {str(finding["host"]) for finding in launch.of_type("finding")
                 if finding.get("host") and result_of_finding(finding) == "fail"}
        return named | set(texts_in(verdicts[-1], "bad_hosts"))
    return {host for finding in launch.of_type("finding") if result_of_finding(finding) == "fail"
            for host in hosts_of_finding(launch, finding)}


class Speed(NamedTuple):
    """A node's best link on one rail. The bandwidth is that of its slower direction, and 0 is unknown."""

    rail: int
    mb_per_s: float
    latency_us: float


@dataclass(eq=False)
class Check:
    side: str
    launch: Launch

    @property
    def date(self) -> str:
        return str(self.launch.run.get("date") or "")

    @cached_property
    def time(self) -> float:
        return self.launch.time

    @cached_property
    def verdict(self) -> Record:
        """The verdict record, which is empty if the check ended before it."""
        return (self.launch.of_type("verdict") or [{}])[-1]

    @cached_property
    def result(self) -> str:
        if self.verdict.get("result") in RESULTS:
            return str(self.verdict["result"])
        return "fail" if "fail" in map(result_of_finding, self.launch.of_type("finding")) else "unfinished"

    @cached_property
    def tests(self) -> list[Record]:
        return self.launch.of_type(*TESTS)

    @cached_property
    def hosts(self) -> set[str]:
        return set(self.launch.hosts) or {str(test.get(end)) for test in self.tests for end in ("host_a", "host_b")}

    @cached_property
    def bad_hosts(self) -> set[str]:
        return bad_hosts(self.launch) - self.references

    @cached_property
    def references(self) -> frozenset[str]:
        """The nodes that were taken to be good. The check says nothing about them."""
        with contextlib.suppress(ValueError):
            return frozenset(texts_in(self.verdict, "reference_hosts")
                             + expand(str(self.launch.settings.get("reference") or "")))
        return frozenset()

    @cached_property
    def passed_hosts(self) -> set[str]:
        """The nodes that it found healthy, even if others failed. cb_check --baseline reads the same list."""
        if "passed_hosts" in self.verdict:
            passed = set(map(sys.intern, texts_in(self.verdict, "passed_hosts")))
            return self.hosts if passed == self.hosts else passed
        if self.result == "pass":
            return self.hosts
        # The files of earlier releases have no such list. A node that hangs ended those checks early.
        findings = self.launch.of_type("finding")
        if not self.verdict or not findings or any(each.get("fault") in ("unreachable", "hang") for each in findings):
            return set()
        return set(self.speeds).difference(
            self.bad_hosts, *(hosts_of_finding(self.launch, finding) or self.hosts for finding in findings))

    @cached_property
    def speeds(self) -> dict[str, tuple[Speed, ...]]:
        speeds: dict[str, tuple[Speed, ...]] = {}
        for record in self.launch.of_type("node_speed"):
            host = sys.intern(str(record.get("host")))
            slower = min(_number(record, "send_mb_per_s"), _number(record, "receive_mb_per_s"))
            speeds[host] = (*speeds.get(host, ()),
                            Speed(int(_number(record, "rail")), slower, _number(record, "latency_us")))
        return speeds

    @cached_property
    def inventories(self) -> dict[str, tuple[str, ...]]:
        """Each node's value of each of ASPECTS, or "" if it is unknown. Nodes that are alike share one copy."""
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}
        found = ((record, tuple([str(record.get(aspect) or "") for aspect in ASPECTS]))
                 for record in self.launch.of_type("node"))
        return {sys.intern(str(record.get("host"))): shared.setdefault(values, values) for record, values in found}

    @cached_property
    def rails(self) -> set[float]:
        return {_number(record, "rail") for record in self.launch.of_type("node_speed", *TESTS)}

    def has_tested(self, ends: set[str]) -> bool:
        return any({str(test.get("host_a")), str(test.get("host_b"))} == ends for test in self.tests)

    def problems(self) -> list[Problem]:
        problems = [Problem(self, result_of_finding(finding), finding,
                            set(hosts_of_finding(self.launch, finding) or self.hosts))
                    for finding in self.launch.of_type("finding")]
        # An inferred switch has no name by which to find its nodes, but the verdict lists them.
        for problem in problems:
            if problem.finding.get("scope") in ("uplink", "switch") and problem.hosts & self.bad_hosts:
                problem.hosts &= self.bad_hosts
        if not self.verdict:
            problems.append(Problem(self, "unfinished", {}, set(self.hosts)))
        elif self.result != "pass" and all(problem.result != self.result for problem in problems):
            problems.append(Problem(self, self.result, {}, set(self.bad_hosts or self.hosts)))
        elif "passed_hosts" in self.verdict:
            unjudged = self.hosts.difference(self.passed_hosts, *(problem.hosts for problem in problems))
            problems += [Problem(self, "unfinished", {}, unjudged)] * bool(unjudged - self.references)
        for problem in problems:
            problem.hosts -= self.references
        return problems


@dataclass
class Problem:
    """A finding, or a check that did not pass and has no finding to say why."""

    check: Check
    result: str
    finding: Record  # empty if there is none
    hosts: set[str]  # those for which it is still open

    @cached_property
    def kind(self) -> str:
        """A problem replaces an earlier one of its kind on its nodes, so a fault of many nights is listed once."""
        keys = ["fault", "scope", "rail", "switch", "aspect"]
        keys += ["host_a", "host_b"] * (self.finding.get("scope") == "link")
        return str([self.result, *(self.finding.get(key) for key in keys)])


@dataclass
class Standing:
    checks: list[Check]  # the oldest first
    problems: list[Problem] = field(default_factory=list)  # those that are still open

    @property
    def result(self) -> str:
        return min((problem.result for problem in self.problems), key=RESULTS.index, default="pass")

    @property
    def bad_hosts(self) -> set[str]:
        return {host for problem in self.problems if problem.result == "fail"
                for host in problem.hosts & problem.check.bad_hosts}

    @cached_property
    def current(self) -> list[Check]:
        """The checks that still say something, the worst first and otherwise the newest first.

        They are those with an open problem, the last check of each node, and the last check of each side.
        """
        chosen = {problem.check for problem in self.problems}
        chosen.update({host: check for check in self.checks for host in check.hosts}.values())
        chosen.update({check.side: check for check in self.checks}.values())
        return sorted((check for check in reversed(self.checks) if check in chosen),
                      key=lambda check: RESULTS.index(check.result if self.is_open(check) else "pass"))

    def add(self, check: Check) -> set[str]:
        """Takes in the next check, and returns the nodes that it says something about."""
        new = check.problems()
        found_again: dict[str, set[str]] = {}
        for problem in new:
            found_again.setdefault(problem.kind, set()).update(problem.hosts)
        concerned = check.passed_hosts.union(*found_again.values())
        for problem in self.problems:
            if _have_one_setup(problem.check, check):
                cleared = _cleared_hosts(problem, check)
                concerned |= cleared
                problem.hosts -= cleared | problem.hosts & found_again.get(problem.kind, set())
        self.problems = [problem for problem in self.problems if problem.hosts] + new
        self.checks.append(check)
        return concerned - check.references

    def is_open(self, check: Check) -> bool:
        return any(problem.check is check for problem in self.problems)


def standing_of(sides: Sequence[Side]) -> Standing:
    checks = [Check(side.name, launch) for side in sides for launch in side.launches if is_check(launch)]
    standing = Standing([])
    for check in sorted(checks, key=lambda check: check.date):
        standing.add(check)
    # A node that failed need not also be listed as undecided.
    failed = standing.bad_hosts
    standing.problems = [problem for problem in standing.problems
                         if problem.result == "fail" or not (failed and problem.hosts <= failed)]
    return standing


def _have_one_setup(one: Check, other: Check) -> bool:
    """Sides may be different set-ups, such as two MPI libraries, unless they are merely the files of one folder."""
    if one.side == other.side:
        return True
    places = [(os.path.dirname(os.path.abspath(check.launch.path)), check.launch.labels.get("config"))
              for check in (one, other)]
    return places[0] == places[1]


def _cleared_hosts(problem: Problem, later: Check) -> set[str]:
    """Returns the nodes of the problem that a later check clears."""
    passed = problem.hosts & later.passed_hosts
    # A node that never answered may be known only as "rank 5". It is taken to be back if the job has grown again.
    if later.result == "pass" and later.hosts > problem.check.hosts:
        passed |= {host for host in problem.hosts if " " in host}
    if not passed or not _asks_as_much(later, problem):
        return set()
    scope = problem.finding.get("scope")
    # If one end of a link was a reference, the fault is the other's.
    if scope == "link" and len(problem.hosts) == 2:
        both_pass = problem.hosts <= passed | later.references
        return set(problem.hosts) if both_pass and later.has_tested(problem.hosts) else set()
    if scope == "uplink" and (later.hosts <= problem.hosts or later.verdict.get("uplinks_judged") == 0):
        return set()
    return {host for host in passed if scope != "node" or _has_caught_up(host, later, problem.finding)}


def _has_caught_up(host: str, later: Check, finding: Record) -> bool:
    """Returns whether a node is as fast as the peers that it fell short of. Slow nodes pass among themselves too."""
    peers, settings = _number(finding, "peers"), later.launch.settings
    for speed in later.speeds.get(host, ()):
        if peers and speed.rail == _number(finding, "rail"):
            if finding.get("fault") == "bandwidth" and speed.mb_per_s:
                return speed.mb_per_s >= peers * (1 - (_number(settings, "tolerance") or DEFAULT_TOLERANCE_PCT) / 100)
            if finding.get("fault") == "latency":
                return speed.latency_us <= peers * (_number(settings, "latency_tolerance") or DEFAULT_LATENCY_FACTOR)
    return True


def _asks_as_much(later: Check, problem: Problem) -> bool:
    """Returns whether the later check applied the standard that the finding missed."""
    finding, before, now = problem.finding, problem.check.launch.settings, later.launch.settings
    fault = finding.get("fault")
    if finding.get("limit") or fault == "rate":
        if fault == "latency":
            return 0 < _number(now, "max_latency") <= _number(before, "max_latency")
        if any(_number(now, key) < _number(before, key) for key in ("min_bw", "min_bw_pct")):
            return False
    tolerance = "latency_tolerance" if fault == "latency" else "tolerance"
    if (finding.get("peers") or finding.get("baseline")) and _number(now, tolerance) > _number(before, tolerance) > 0:
        return False
    if finding.get("baseline") and not now.get("baseline"):
        return False
    had_no_peers = later.verdict.get("compared") is False and not later.references
    if finding.get("peers") and problem.check.verdict.get("compared") and had_no_peers:
        return False
    if fault == "setup" and finding.get("aspect") not in texts_in(now, "require_same"):
        return False
    if fault in ("path", "unconfirmed") and not set(texts_in(before, "expect")) <= set(texts_in(now, "expect")):
        return False
    if fault in ("sag", "outage") and not later.launch.of_type("load"):
        return False
    rail = _number(finding, "rail")
    return not rail or rail in later.rails


def _number(record: Record, key: str) -> float:
    value = record.get(key)
    return value if isinstance(value, (int, float)) and 0 < value < 1e100 else 0
