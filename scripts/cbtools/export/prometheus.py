"""Writes the text format of Prometheus's node exporter, which allows one value for each set of labels and no dates."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ..compare.samples import collect, estimate
from ..errors import UserError
from ..health.nodes import STATES, Cluster, follow
from ..results import AFTER_LAST_ENTRY, BANDWIDTH, COMPLETION, TIME, Launch, Record, Side
from ..results.checks import Check, is_check, standing_of
from ..results.text import printable
from .launches import outcome, path_and_basis, verdict

Labels = Mapping[str, object]

_HELP = {
    "cb_time_seconds": "The table's time: the geometric mean over launches, without outliers.",
    "cb_completion_seconds": "The time from first entry to last exit, over launches likewise.",
    "cb_after_last_entry_seconds": "Under an arrival pattern, the time from last entry to last exit, likewise.",
    "cb_bandwidth_bytes_per_second": "The table's bandwidth, over launches likewise.",
    "cb_figure_launches": "Launches behind the table's result.",
    "cb_figure_warnings": "Warnings that those launches gave about it.",
    "cb_launches": "Launches, by how they ended.",
    "cb_last_launch_timestamp_seconds": "When the newest launch began.",
    "cb_check_verdict": "1 for the result of the newest check of these hosts, and 0 for the others.",
    "cb_check_timestamp_seconds": "When that check began.",
    "cb_check_findings": "Faults that no later check has cleared, by kind and place.",
    "cb_check_latency_seconds": "A pair's lowest latency.",
    "cb_check_bandwidth_bytes_per_second": "A pair's highest bandwidth in one direction.",
    "cb_check_wrong_bytes": "Bytes that arrived wrong between a pair.",
    "cb_node_health": "1 for the state in which the node's checks have left it, and 0 for the others.",
    "cb_node_last_check_timestamp_seconds": "When the node's newest check began, or 0 if it has had none.",
    "cb_node_bandwidth_bytes_per_second": "The node's best link in that check, in its slower direction.",
    "cb_node_latency_seconds": "The node's lowest latency in that check.",
}
_RESULT_GAUGES = ((TIME, "cb_time_seconds", 1e-6), (COMPLETION, "cb_completion_seconds", 1e-6),
                  (AFTER_LAST_ENTRY, "cb_after_last_entry_seconds", 1e-6),
                  (BANDWIDTH, "cb_bandwidth_bytes_per_second", 1e6))


class _Gauges:
    def __init__(self) -> None:
        self.values: dict[str, dict[str, float]] = {name: {} for name in _HELP}

    def set(self, name: str, labels: Labels, value: float) -> None:
        # To Prometheus an empty label is no label.
        cells = (f'{key}="{_escaped(text)}"' for key, text in labels.items() if text not in (None, ""))
        self.values[name][",".join(cells)] = value

    def text(self) -> str:
        return "".join(
            f"# HELP {name} {_HELP[name]}\n# TYPE {name} gauge\n"
            + "".join(f"{name}{'{' + labels + '}' if labels else ''} {value:.10g}\n" for labels, value in each.items())
            for name, each in self.values.items() if each)


def _escaped(value: object) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", printable(str(value)))


def _user_labels(launch: Launch, names: dict[str, str]) -> tuple[tuple[str, str], ...]:
    """Returns the launch's labels under valid Prometheus names.

    `names` maps each name given out so far to its label's key, so that two keys cannot get the same name.
    """
    found = {}
    for key, value in launch.labels.items():
        name = "label_" + re.sub(r"[^a-z0-9]", "_", key.lower())
        if names.setdefault(name, key) != key:
            raise UserError(f"the labels '{names[name]}' and '{key}' would both be {name} in Prometheus")
        if value:
            found[name] = printable(str(value))
    return tuple(sorted(found.items()))


def _add_results(gauges: _Gauges, launches: list[Launch], shared: Labels) -> None:
    samples = collect(launches)
    for metric, name, factor in _RESULT_GAUGES:
        for series, sample in samples.items():
            sample = sample.by(metric)
            for size in sorted(sample.values):
                gauges.set(name, {"bytes": size, **series._asdict(), **shared},
                           estimate(sample.summary(size)).value * factor)
    for series, sample in samples.items():
        warnings = Counter(size for size, _ in sample.warnings)
        for size, values in sorted(sample.values.items()):
            labels: Labels = {"bytes": size, **series._asdict(), **shared}
            gauges.set("cb_figure_launches", labels, len(values))
            gauges.set("cb_figure_warnings", labels, warnings[size])


def _add_launches(gauges: _Gauges, launches: list[Launch], shared: Labels) -> None:
    programs: dict[str, list[Launch]] = {}
    for launch in launches:
        programs.setdefault(str(launch.run.get("program") or ""), []).append(launch)
    for program, each in programs.items():
        labels: Labels = {"program": program, **shared}
        counts = Counter({"ok": 0, "failed": 0})
        counts.update(map(outcome, each))
        for name, count in counts.items():
            gauges.set("cb_launches", {**labels, "outcome": name}, count)
        if newest := max(launch.time for launch in each):
            gauges.set("cb_last_launch_timestamp_seconds", labels, newest)


def _add_check(gauges: _Gauges, launch: Launch, shared: Labels) -> None:
    whole: Labels = {"hosts": ",".join(sorted(launch.hosts)), **shared}
    for result in "pass", "fail", "unconfirmed", "none":
        gauges.set("cb_check_verdict", {**whole, "result": result}, int(result == verdict(launch)))
    if began := launch.time:
        gauges.set("cb_check_timestamp_seconds", whole, began)
    _add_pairs(gauges, launch, shared)


def _add_findings(gauges: _Gauges, findings: list[Record], shared: Labels) -> None:
    keys = "fault", "scope", "host", "host_a", "host_b"
    for place, count in Counter(tuple(str(record.get(key) or "") for key in keys) for record in findings).items():
        gauges.set("cb_check_findings", {**dict(zip(keys, place)), **shared}, count)


def _add_checks(gauges: _Gauges, launches: list[Launch], shared: Labels) -> None:
    """Leaves out the checks that later ones have settled or replaced, whichever host lists those had."""
    standing = standing_of([Side("", launches)])
    newest = {tuple(sorted(check.launch.hosts)): check for check in standing.checks}
    current = set(standing.current)
    for check in sorted(current.intersection(newest.values()), key=lambda check: (check.time, check.launch.place)):
        if check.result == "pass" or check is standing.checks[-1] or standing.is_open(check):
            _add_check(gauges, check.launch, shared)
    _add_findings(gauges, [problem.finding for problem in standing.problems if problem.finding], shared)


def _add_nodes(gauges: _Gauges, cluster: Cluster) -> None:
    """A state does not age here, since this file may not be written again. An alert on the date tells that."""
    for node in cluster.nodes:
        for state in STATES:
            gauges.set("cb_node_health", {"host": node.host, "state": state}, int(state == node.state))
        gauges.set("cb_node_last_check_timestamp_seconds", {"host": node.host}, node.checked)
        for speed in node.speeds:
            labels = {"host": node.host, "rail": speed.rail}
            if speed.mb_per_s:
                gauges.set("cb_node_bandwidth_bytes_per_second", labels, speed.mb_per_s * 1e6)
            if speed.latency_us:
                gauges.set("cb_node_latency_seconds", labels, speed.latency_us * 1e-6)


def nodes_as_prometheus(cluster: Cluster) -> str:
    gauges = _Gauges()
    _add_nodes(gauges, cluster)
    return gauges.text()


def _add_pairs(gauges: _Gauges, launch: Launch, shared: Labels) -> None:
    """Adds each pair's best result, as cb_check's verdict does, since noise can only slow a link."""
    seen: dict[tuple[str, str, str], list[float]] = {}
    for record in launch.of_type("pair", "retest"):
        a, b = str(record.get("host_a")), str(record.get("host_b"))
        for field, key in (("a_to_b_mb_per_s", ("rate", a, b)), ("b_to_a_mb_per_s", ("rate", b, a)),
                           ("latency_us", ("latency", min(a, b), max(a, b))),
                           ("a_wrong_bytes", ("wrong", min(a, b), max(a, b))),
                           ("b_wrong_bytes", ("wrong", min(a, b), max(a, b)))):
            if isinstance(value := record.get(field), (int, float)) and 0 <= value < 1e300:
                seen.setdefault(key, []).append(value)
    for (what, a, b), values in seen.items():
        if what == "rate":
            gauges.set("cb_check_bandwidth_bytes_per_second", {"from": a, "to": b, **shared}, max(values) * 1e6)
        elif what == "latency":
            gauges.set("cb_check_latency_seconds", {"host_a": a, "host_b": b, **shared}, min(values) * 1e-6)
        else:
            gauges.set("cb_check_wrong_bytes", {"host_a": a, "host_b": b, **shared}, sum(values))


def as_prometheus(launches: list[Launch]) -> str:
    names: dict[str, str] = {}
    groups: dict[tuple[tuple[str, str], ...], list[Launch]] = {}
    for launch in sorted(launches, key=lambda launch: launch.time):
        groups.setdefault(_user_labels(launch, names), []).append(launch)
    gauges = _Gauges()
    for labels, members in groups.items():
        shared: Labels = dict(labels)
        _add_launches(gauges, members, shared)
        places: dict[tuple[str, str], list[Launch]] = {}
        for launch in members:
            for layer_path in dict.fromkeys(row.fields.get("layer_path") for row in launch.rows):
                rows = [row for row in launch.rows if row.fields.get("layer_path") == layer_path]
                place = str(launch.run.get("nodes") or ""), path_and_basis(launch, layer_path)[0]
                places.setdefault(place, []).append(replace(launch, rows=rows))
        for (nodes, path), each in places.items():
            _add_results(gauges, each, {"nodes": nodes, "path": path, **shared})
        _add_checks(gauges, members, shared)
    checks = (Check(launch.labels.get("config", ""), launch) for launch in launches if is_check(launch))
    _add_nodes(gauges, follow(checks))
    return gauges.text()
