"""The page's section on cb_check: the verdict, and the evidence that one needs in order to accept a cluster."""

from __future__ import annotations

import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from ..results import Launch, Record, Side
from ..results.checks import ASPECTS, RESULTS, Check, Standing, result_of_finding, standing_of, texts_in
from ..results.host_lists import in_order
from . import canvas
from .gallery import matrix_picture
from .markup import MAX_ROWS, Html, folded_table, grid, image, row, tag, warning_list
from .matrix import matrix_of, number_in

STYLES = {"fail": "worse", "unconfirmed": "warning", "unfinished": "warning", "pass": "better"}
NOTE_HEADINGS = {"judged": "Checked", "not_judged": "Not checked", "note": "Notes"}
# Each check's heat maps take half a printed page, and a second or so to draw.
MAX_HEAT_MAPS = 8
WHY_SPEEDS_DIFFER = (
    "A finding's speeds are medians of the retests, in which the suspect and a healthy control were measured in turn. "
    "The table of nodes and the heat maps show the best result of any test, so they can look faster.")


def check_section(sides: Sequence[Side]) -> Iterator[Html]:
    """Opens with the result of all checks together, and goes on with each check that still says something."""
    standing = standing_of(sides)
    names = _names(standing.checks)
    if len(standing.checks) > 1:
        yield from _overview(standing, names)
    for check in standing.current:
        yield from verdict_of(names[check], check.launch)
    matrices = ((names[check], matrix) for check in standing.current if (matrix := matrix_of(check.launch)))
    if drawn := list(islice(matrices, MAX_HEAT_MAPS)):
        yield image(matrix_picture(drawn))
    if next(matrices, None):
        yield tag("p", f"Only the first {MAX_HEAT_MAPS} checks are drawn. For another, use cb_report plot matrix FILE.")


def _names(checks: list[Check]) -> dict[Check, str]:
    """Names a check by its side, and numbers it if the side has several."""
    totals = Counter(check.side for check in checks)
    seen: Counter[str] = Counter()
    names = {}
    for check in checks:
        seen[check.side] += 1
        names[check] = check.side + f", check {seen[check.side]}" * (totals[check.side] > 1)
    return names


def _overview(standing: Standing, names: dict[Check, str]) -> Iterator[Html]:
    def outcome(check: Check) -> str:
        return check.result.upper() + ", settled or replaced by a later check" * (
            check.result != "pass" and not standing.is_open(check))

    yield tag("p", f"All {len(standing.checks)} checks together: {standing.result.upper()}",
              class_=f"verdict {STYLES[standing.result]}")
    yield from _failed_nodes(standing.bad_hosts)
    problems = sorted(standing.problems, key=lambda problem: RESULTS.index(problem.result))
    yield from folded_table(["", "Check", "Still open", "For the nodes"], [
        row(problem.result.upper(), names[problem.check], str(problem.finding.get("text") or _ending(problem.check)),
            _some(in_order(problem.hosts))) for problem in problems])
    yield tag("p", "A later PASS replaces a failure only for the nodes that it covers, and only if it applied the same "
                   "limits.")
    yield from folded_table(["Check", "Date (UTC)", "Nodes", "Result"], [
        row(names[check], check.date, _some(in_order(check.hosts)), outcome(check),
            style=STYLES[check.result] * standing.is_open(check)) for check in reversed(standing.checks)])


def _failed_nodes(hosts: set[str], host_list: str = "") -> Iterator[Html]:
    if host_list or hosts:
        yield tag("p", "Nodes that failed: ", tag("code", host_list or ",".join(in_order(hosts))))


def _ending(check: Check) -> str:
    """Says why a check has left nodes without a verdict."""
    if check.verdict:
        return "it gave no verdict on these nodes"
    if check.launch.from_csv:
        return "a CSV file has no verdict"
    return "no verdict; it ended early" + f" ({check.launch.reason})" * bool(check.launch.reason)


def verdict_of(name: str, launch: Launch) -> Iterator[Html]:
    check = Check(name, launch)
    yield tag("p", f"{name}: {_ending(check) if check.result == 'unfinished' else check.result.upper()}",
              class_=f"verdict {STYLES[check.result]}")
    if check.result == "fail" and not check.verdict:
        yield tag("p", "The check ended early. These findings were proved by then, and nothing else was checked.")
    yield from _failed_nodes(check.bad_hosts, str(check.verdict.get("bad_nodes") or ""))
    findings = sorted(launch.of_type("finding"), key=lambda finding: RESULTS.index(result_of_finding(finding)))
    yield from folded_table(["", "Finding"], [
        row(result_of_finding(finding).upper(), str(finding.get("text"))) for finding in findings])
    if any(finding.get("figure") for finding in findings):
        yield tag("p", WHY_SPEEDS_DIFFER)
    yield from warning_list(f"{_some(hosts)}: {text}" for text, hosts in _hosts_by(launch.of_type("warning"), "text"))
    yield from _notes(launch)
    yield tag("h3", "The check")
    yield tag("table", *(tag("tr", tag("th", what), tag("td", text)) for what, text in _facts(check) if text))
    if inventory := list(_inventory(launch.of_type("node"))):
        yield tag("h3", "Inventory")
        yield grid(["", "Most nodes", "The others"], inventory)
    if counters := sorted(launch.of_type("counter"), key=lambda record: -number_in(record, "growth")):
        yield tag("h3", "Error counters that grew")
        yield from folded_table(["Node", "Port", "Counter", "Growth"], [
            row(*(str(record.get(key)) for key in ("host", "port", "name", "growth"))) for record in counters])
    yield from _ranking(launch, check.bad_hosts)
    yield from _uplinks(launch)
    yield from _load(launch)


def _notes(launch: Launch) -> Iterator[Html]:
    """Shows every note, with none folded away. A file without notes still tells which nodes are set up differently."""
    notes = launch.of_type("note") or [{"text": text} for text in _setup_differences(launch.of_type("node"))]
    texts = defaultdict(list)
    for note in notes:
        texts[NOTE_HEADINGS.get(str(note.get("kind")), "Notes")].append(str(note.get("text")))
    for heading in NOTE_HEADINGS.values():
        if texts[heading]:
            yield tag("h3", heading)
            yield tag("ul", *(tag("li", text) for text in texts[heading]), class_="warnings" * (heading != "Checked"))


def _setup_differences(nodes: list[Record]) -> Iterator[str]:
    for aspect in ASPECTS if nodes else ():
        (usual, _), *others = _hosts_by(nodes, aspect)
        for value, hosts in others[:MAX_ROWS]:
            yield f"{aspect} differs on {_some(hosts)}: {value}, where most nodes have {usual}"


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
    settings, expected = launch.settings, texts_in(launch.settings, "expect")
    if not settings:
        return ""
    # The first release recorded no tolerances, and always applied 25% and a factor of 3.
    parts = [f"Bandwidth within {_number(settings, 'tolerance') or 25}% of the peers'",
             f"latency within {_number(settings, 'latency_tolerance') or 3} times theirs"]
    if len(launch.hosts) == 2 and not settings.get("reference"):
        parts = ["Two nodes have no peers to compare with"]
    parts += [text.format(value) for key, text in (
        ("min_bw", "at least {} MB/s"), ("min_bw_pct", "at least {}% of the link's rate"),
        ("max_latency", "at most {} µs"), ("load", "steady under {} s of load")) if (value := _number(settings, key))]
    if settings.get("baseline"):
        parts.append(f"no slower than {settings['baseline']}")
    if settings.get("reference"):
        parts.append(f"as good as the reference {settings['reference']}")
    if same := texts_in(settings, "require_same"):
        parts.append(f"the same {', '.join(same)}")
    if expected:
        parts.append(f"the path meets {', '.join(expected)}")
    return "; ".join([*parts, "no wrong byte", "no error counter that keeps growing"]) + "."


def _facts(check: Check) -> Iterator[tuple[str, str]]:
    yield "Criteria", _criteria(check.launch)
    yield "Command", shlex.join(texts_in(check.launch.run, "command"))
    yield "Date (UTC)", check.date
    if check.tests:
        yield from _facts_of_tests(check)
    else:
        yield "Tested", "No link"


def _facts_of_tests(check: Check) -> Iterator[tuple[str, str]]:
    launch, tests, verdict = check.launch, check.tests, check.verdict
    swept = [test for test in tests if test["type"].endswith("pair")]
    paths = Counter(f"{test.get('path')} ({test.get('path_known')})" for test in swept)
    corrupt = sum(number_in(test, "a_wrong_bytes") > 0 or number_in(test, "b_wrong_bytes") > 0 for test in tests)
    counted = [[number_in(test, f"{end}_errors") for end in "ab"] for test in tests]
    unread = sum(any(map(math.isnan, ends)) for ends in counted)
    nodes = len(check.hosts)
    rails = len({str(test.get("rail")) for test in swept})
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


def _ranking(launch: Launch, bad: set[str]) -> Iterator[Html]:
    nodes = sorted(launch.of_type("node_speed"),
                   key=lambda node: min(number_in(node, "send_mb_per_s"), number_in(node, "receive_mb_per_s")))
    columns = {"send_mb_per_s": "Sends (MB/s)", "receive_mb_per_s": "Receives (MB/s)", "latency_us": "Latency (µs)",
               "share_pct": "Of the rate (%)", "baseline_mb_per_s": "Baseline (MB/s)"}
    columns = {key: heading for key, heading in columns.items() if any(_number(node, key) for node in nodes)}
    if nodes:
        yield tag("h3", "Nodes by their best link in any test, the slowest first")
    yield from folded_table(["Node", *columns.values()], [
        row(f"{node.get('host')} {str(node.get('ports') or '').partition(' (')[0]}",
            *(_number(node, key) for key in columns), style="worse" * (str(node.get("host")) in bad))
        for node in nodes], "numbers only")


def _uplinks(launch: Launch) -> Iterator[Html]:
    def slower_way(test: Record) -> float:
        return min(number_in(test, "a_to_b_mb_per_s"), number_in(test, "b_to_a_mb_per_s"))

    tests = sorted(launch.of_type("uplink_test"), key=slower_way)
    if tests:
        yield tag("h3", "Tests between switches, the slowest first")
    headings = ["Switch A", "Switch B", "Level", "Rail", "Pairs at once", "A to B (MB/s)", "B to A (MB/s)"]
    yield from folded_table(headings, [
        row(*("" if test.get(key) is None else str(test[key])
              for key in ("switch_a", "switch_b", "level", "rail", "pairs")),
            _number(test, "a_to_b_mb_per_s"), _number(test, "b_to_a_mb_per_s")) for test in tests], "numbers only")


def _load(launch: Launch) -> Iterator[Html]:
    for load in launch.of_type("load"):
        yield tag("h3", "Under load")
        yield tag("p", f"{_number(load, 'mb_per_s')} MB/s in all for {_number(load, 'seconds')} s. "
                       f"Latency: median {_number(load, 'p50_us')}, P99 {_number(load, 'p99_us')}, "
                       f"maximum {_number(load, 'max_us')} µs.")
    nodes = sorted(launch.of_type("load_node"),
                   key=lambda node: (-number_in(node, "sags"), number_in(node, "mb_per_s")))
    columns = {"mb_per_s": "Mean (MB/s)", "least_mb_per_s": "Minimum (MB/s)", "share_pct": "Share (%)",
               "sags": "Throughput drops"}
    yield from folded_table(["Node", *columns.values(), "Minimum over time"], [
        row(str(node.get("host")), *(_number(node, key) for key in columns), _bars(node.get("period_least_mb_per_s")))
        for node in nodes], "numbers")


def _bars(values: object) -> str:
    """Draws a bar for each period. A period without a result, as during an outage, is a dot."""
    numbers = [number_in({"value": value}, "value") for value in values] if isinstance(values, list) else []
    highest = max((number for number in numbers if number > 0), default=1)
    return "".join("·" if math.isnan(number) else "▁▂▃▄▅▆▇█"[int(7.99 * number / highest)] for number in numbers)
