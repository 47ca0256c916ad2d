"""The page's section on cb_check: the verdict, and the evidence that one needs in order to accept a cluster."""

from __future__ import annotations

import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..results import Launch, Record, Side
from . import canvas
from .markup import Html, grid, row, tag, warning_list
from .matrix import bad_hosts, number_in

ASPECTS = ("devices", "firmware", "mtu", "pcie", "memlock", "binding", "mpi", "provider")
TESTS = ("pair", "retest", "rail_pair", "rail_retest")
# The further rows of a table are folded away.
MAX_ROWS = 20


def last_checks(sides: Sequence[Side]) -> list[tuple[str, Launch]]:
    """Returns each side's last check, which is also the one that the heat maps show."""
    return [(side.name, launch) for side in sides
            for launch in [launch for launch in side.launches if launch.of_type("pair", "retest")][-1:]]


def verdict_of(name: str, launch: Launch) -> Iterator[Html]:
    verdict = (launch.of_type("verdict") or [{}])[-1]
    lacking = "a CSV file has no verdict" if launch.from_csv else "no verdict; it ended early"
    result = str(verdict.get("result", ""))
    style = {"fail": "worse", "unconfirmed": "warning", "": "warning"}.get(result, "better")
    yield tag("p", f"{name}: {result.upper() or lacking}", class_=f"verdict {style}")
    if verdict.get("bad_nodes"):
        yield tag("p", "Nodes that failed: ", tag("code", str(verdict["bad_nodes"])))
    findings = [row(str(record.get("result") or "").upper(), str(record.get("text")))
                for record in launch.of_type("finding")]
    yield from _table(["", "Finding"], findings)
    yield from warning_list(f"{_some(hosts)}: {text}" for text, hosts in _hosts_by(launch.of_type("warning"), "text"))
    yield tag("h3", "The check")
    yield tag("table", *(tag("tr", tag("th", what), tag("td", text)) for what, text in _facts(launch, verdict) if text))
    if inventory := list(_inventory(launch.of_type("node"))):
        yield tag("h3", "Inventory")
        yield grid(["", "Most nodes", "The others"], inventory)
    if counters := sorted(launch.of_type("counter"), key=lambda record: -number_in(record, "growth")):
        yield tag("h3", "Error counters that grew")
        yield from _table(["Node", "Port", "Counter", "Growth"],
                          [row(*(str(record.get(key)) for key in ("host", "port", "name", "growth")))
                           for record in counters])
    yield from _ranking(launch)
    yield from _load(launch)


def _table(headings: list[str], rows: list[Html], style: str = "") -> Iterator[Html]:
    if rows:
        yield grid(headings, rows[:MAX_ROWS], style)
    if rest := rows[MAX_ROWS:]:
        yield tag("details", tag("summary", f"{len(rest)} more"), grid(headings, rest, style))


def _some(hosts: Sequence[str]) -> str:
    return ", ".join(hosts[:8]) + f" and {len(hosts) - 8} more" * (len(hosts) > 8)


def _hosts_by(records: list[Record], key: str) -> list[tuple[str, list[str]]]:
    """Groups the hosts by their value of `key`, with the commonest value first."""
    hosts = defaultdict(list)
    for record in records:
        hosts[str(record.get(key) or "unknown")].append(str(record.get("host")))
    return sorted(hosts.items(), key=lambda item: -len(item[1]))


def _number(record: Record, key: str, unit: str = "") -> str:
    value = number_in(record, key)
    return "" if math.isnan(value) else canvas.number(value) + unit


def _criteria(launch: Launch) -> str:
    settings, expected = launch.settings, launch.settings.get("expect")
    if not settings:
        return ""
    parts = [f"Bandwidth within {_number(settings, 'tolerance') or 25}% of the peers'",
             f"latency within {_number(settings, 'latency_tolerance') or 3} times theirs"]
    if len(launch.hosts) == 2:
        parts = ["Two nodes have no peers to compare with"]
    parts += [text.format(value) for key, text in (
        ("min_bw", "at least {} MB/s"), ("min_bw_pct", "at least {}% of the link's rate"),
        ("max_latency", "at most {} µs"), ("load", "steady under {} s of load")) if (value := _number(settings, key))]
    if settings.get("baseline"):
        parts.append(f"no slower than {settings['baseline']}")
    if isinstance(expected, list) and expected:
        parts.append(f"the path meets {', '.join(map(str, expected))}")
    return "; ".join([*parts, "no wrong byte", "no error counter that keeps growing"]) + "."


def _facts(launch: Launch, verdict: Record) -> Iterator[tuple[str, str]]:
    tests, command = launch.of_type(*TESTS), launch.run.get("command")
    swept = [test for test in tests if test["type"].endswith("pair")]
    paths = Counter(f"{test.get('path')} ({test.get('path_known')})" for test in swept)
    corrupt = sum(number_in(test, "a_wrong_bytes") > 0 or number_in(test, "b_wrong_bytes") > 0 for test in tests)
    counted = [[number_in(test, f"{end}_errors") for end in "ab"] for test in tests]
    unread = sum(any(map(math.isnan, ends)) for ends in counted)
    nodes = len({test.get(end) for test in swept for end in ("host_a", "host_b")})
    rails = len({str(test.get("rail")) for test in swept})
    yield "Criteria", _criteria(launch)
    yield "Command", shlex.join(map(str, command)) if isinstance(command, list) else str(command or "")
    yield "Date (UTC)", str(launch.run.get("date") or "")
    yield "Tested", (f"{nodes:,} nodes" + f" on {rails} rails" * (rails > 1) + f": {len(swept):,} of "
                     f"{rails * nodes * (nodes - 1) // 2:,} links, and {len(tests) - len(swept):,} retests")
    yield "Path", "; ".join(f"{path} on {count:,}" for path, count in paths.most_common())
    yield "Ports", "; ".join(f"{ports} on {len(hosts):,}"
                             for ports, hosts in _hosts_by(launch.of_type("node_speed"), "ports") if ports != "unknown")
    yield "Share of the rate", _number(verdict, "share_pct", "%, on the median node's best link") or "unknown"
    yield "Integrity", f"Wrong bytes in {corrupt:,} of {len(tests):,} tests" if corrupt else "No wrong byte in any test"
    yield "Error counters", "None could be read" if unread == len(tests) else (
        f"Grew in {sum(a > 0 or b > 0 for a, b in counted):,} tests; unreadable in {unread:,}")
    for ladder in launch.of_type("ladder"):
        levels = (("one message", "one_message_mb_per_s"), ("a window", "window_mb_per_s"),
                  ("every rank", "every_rank_mb_per_s"), ("the link's rate", "link_mb_per_s"))
        bandwidths = ", ".join(f"{name} {value}" for name, key in levels if (value := _number(ladder, key)))
        yield "Ladder", f"In MB/s: {bandwidths}. " * bool(bandwidths) + str(ladder.get("text") or "")


def _inventory(nodes: list[Record]) -> Iterator[Html]:
    for aspect in ASPECTS:
        if any(node.get(aspect) for node in nodes):
            (usual, _), *others = _hosts_by(nodes, aspect)
            odd = [tag("div", f"{_some(hosts)}: {value}") for value, hosts in others[:MAX_ROWS]]
            odd += [tag("div", f"and {len(others) - MAX_ROWS} more values")] * (len(others) > MAX_ROWS)
            yield row(aspect, usual, tag("div", *odd), style="warning" * bool(odd))


def _ranking(launch: Launch) -> Iterator[Html]:
    bad = bad_hosts(launch)
    nodes = sorted(launch.of_type("node_speed"),
                   key=lambda node: min(number_in(node, "send_mb_per_s"), number_in(node, "receive_mb_per_s")))
    columns = {"send_mb_per_s": "Sends (MB/s)", "receive_mb_per_s": "Receives (MB/s)", "latency_us": "Latency (µs)",
               "share_pct": "Of the rate (%)", "baseline_mb_per_s": "Baseline (MB/s)"}
    columns = {key: heading for key, heading in columns.items() if any(_number(node, key) for node in nodes)}
    if nodes:
        yield tag("h3", "Nodes by their best link, the slowest first")
    yield from _table(["Node", *columns.values()], [
        row(f"{node.get('host')} {str(node.get('ports') or '').partition(' (')[0]}",
            *(_number(node, key) for key in columns), style="worse" * (str(node.get("host")) in bad))
        for node in nodes], "numbers only")


def _load(launch: Launch) -> Iterator[Html]:
    for load in launch.of_type("load"):
        yield tag("h3", "Under load")
        yield tag("p", f"{_number(load, 'mb_per_s')} MB/s in all for {_number(load, 'seconds')} s. Latency: median "
                       f"{_number(load, 'p50_us')}, P99 {_number(load, 'p99_us')}, most {_number(load, 'max_us')} µs.")
    nodes = sorted(launch.of_type("load_node"),
                   key=lambda node: (-number_in(node, "sags"), number_in(node, "mb_per_s")))
    columns = {"mb_per_s": "Mean (MB/s)", "least_mb_per_s": "Least (MB/s)", "share_pct": "Share (%)", "sags": "Sags"}
    yield from _table(["Node", *columns.values(), "Least over time"], [
        row(str(node.get("host")), *(_number(node, key) for key in columns), _bars(node.get("period_least_mb_per_s")))
        for node in nodes], "numbers")


def _bars(values: object) -> str:
    known = [value for value in values if isinstance(value, (int, float)) and 0 < value < 1e300] if (
        isinstance(values, list)) else []
    return "".join("▁▂▃▄▅▆▇█"[int(7.99 * value / max(known))] for value in known)
