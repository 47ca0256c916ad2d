"""Works out what a series of cb_check launches says about a cluster today.

A fault stays open for each of its nodes until a later check passes that would have found it. For example, if rack A
fails at 9:00 and rack B passes at 10:00, the cluster has still failed. If A passes at 11:00, it has passed.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .model import Launch, Record, Side

TESTS = ("pair", "retest", "rail_pair", "rail_retest")
# The worst comes first. A check that has no verdict and found no fault is unfinished.
RESULTS = ("fail", "unconfirmed", "unfinished", "pass")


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


@dataclass(eq=False)
class Check:
    side: str
    launch: Launch

    @property
    def date(self) -> str:
        return str(self.launch.run.get("date") or "")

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
        return bad_hosts(self.launch)


@dataclass
class Problem:
    """A finding, or a check that did not pass and has no finding to say why."""

    check: Check
    result: str
    finding: Record  # empty if there is none
    hosts: set[str]  # those for which it is still open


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

    def is_open(self, check: Check) -> bool:
        return any(problem.check is check for problem in self.problems)


def standing_of(sides: Sequence[Side]) -> Standing:
    checks = [Check(side.name, launch) for side in sides for launch in side.launches if is_check(launch)]
    standing = Standing(sorted(checks, key=lambda check: check.date))
    for check in standing.checks:
        new = _problems_of(check)
        found_again: dict[str, set[str]] = {}
        for problem in new:
            found_again.setdefault(_kind(problem), set()).update(problem.hosts)
        for problem in standing.problems:
            if _have_one_setup(problem.check, check):
                problem.hosts -= _passed_hosts(problem, check) | found_again.get(_kind(problem), set())
        standing.problems = [problem for problem in standing.problems if problem.hosts] + new
    # A node that failed need not also be listed as undecided.
    failed = standing.bad_hosts
    standing.problems = [problem for problem in standing.problems
                         if problem.result == "fail" or not (failed and problem.hosts <= failed)]
    return standing


def _problems_of(check: Check) -> list[Problem]:
    problems = [Problem(check, result_of_finding(finding), finding,
                        set(hosts_of_finding(check.launch, finding) or check.hosts))
                for finding in check.launch.of_type("finding")]
    # An inferred switch has no name by which to find its nodes, but the verdict lists them.
    for problem in problems:
        if problem.finding.get("scope") in ("uplink", "switch") and problem.hosts & check.bad_hosts:
            problem.hosts &= check.bad_hosts
    if not check.verdict:
        problems.append(Problem(check, "unfinished", {}, set(check.hosts)))
    elif check.result != "pass" and all(problem.result != check.result for problem in problems):
        problems.append(Problem(check, check.result, {}, set(check.bad_hosts or check.hosts)))
    return problems


def _kind(problem: Problem) -> str:
    """A problem replaces an earlier one of its kind on the same nodes, so a fault of many nights is listed once."""
    keys = ["fault", "scope", "rail", "switch"] + ["host_a", "host_b"] * (problem.finding.get("scope") == "link")
    return str([problem.result, *(problem.finding.get(key) for key in keys)])


def _have_one_setup(one: Check, other: Check) -> bool:
    """Sides may be different set-ups, such as two MPI libraries, unless they are merely the files of one folder."""
    places = [(os.path.dirname(os.path.abspath(check.launch.path)), check.launch.labels.get("config"))
              for check in (one, other)]
    return one.side == other.side or places[0] == places[1]


def _passed_hosts(problem: Problem, later: Check) -> set[str]:
    """Returns the nodes of the problem that a later check clears."""
    if later.result != "pass" or not _asks_as_much(later, problem):
        return set()
    scope = problem.finding.get("scope")
    if scope == "link":
        tested = any({test.get("host_a"), test.get("host_b")} == problem.hosts for test in later.tests)
        return problem.hosts if tested else set()
    if scope == "uplink" and later.hosts <= problem.hosts:
        return set()  # No traffic left the switch.
    # A node that never answered may be known only as "rank 5". It is taken to be back if the job has grown again.
    nameless = {host for host in problem.hosts if " " in host} if later.hosts > problem.check.hosts else set()
    return later.hosts | nameless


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
    if finding.get("peers") and problem.check.verdict.get("compared") and later.verdict.get("compared") is False:
        return False
    if fault in ("path", "unconfirmed") and not set(texts_in(before, "expect")) <= set(texts_in(now, "expect")):
        return False
    if fault in ("sag", "outage") and not later.launch.of_type("load"):
        return False
    rail = _number(finding, "rail")
    return not rail or any(test.get("rail") == rail for test in later.tests)


def _number(record: Record, key: str) -> float:
    value = record.get(key)
    return value if isinstance(value, (int, float)) else 0
