"""Writes the text format of Prometheus's node exporter, which allows one value for each set of labels and no dates."""

import contextlib
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from ..compare.samples import collect, estimate
from ..errors import UserError
from ..results import AFTER_LAST_ENTRY, BANDWIDTH, COMPLETION, TIME, Launch
from ..results.checks import is_check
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
    "cb_check_findings": "Faults that it found, by kind and place.",
    "cb_check_latency_seconds": "A pair's lowest latency.",
    "cb_check_bandwidth_bytes_per_second": "A pair's highest bandwidth in one direction.",
    "cb_check_wrong_bytes": "Bytes that arrived wrong between a pair.",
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


def _timestamp(launch: Launch) -> float:
    """Returns when the launch began, as Unix time, or 0 if the file does not say."""
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(str(launch.run.get("date"))).timestamp()
    return 0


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
        if newest := max(map(_timestamp, each)):
            gauges.set("cb_last_launch_timestamp_seconds", labels, newest)


def _add_check(gauges: _Gauges, launch: Launch, shared: Labels) -> None:
    whole: Labels = {"hosts": ",".join(sorted(launch.hosts)), **shared}
    for result in "pass", "fail", "unconfirmed", "none":
        gauges.set("cb_check_verdict", {**whole, "result": result}, int(result == verdict(launch)))
    if began := _timestamp(launch):
        gauges.set("cb_check_timestamp_seconds", whole, began)
    keys = "fault", "scope", "host", "host_a", "host_b"
    findings = Counter(tuple(str(record.get(key) or "") for key in keys) for record in launch.of_type("finding"))
    for place, count in findings.items():
        gauges.set("cb_check_findings", {**dict(zip(keys, place)), **shared}, count)
    _add_pairs(gauges, launch, shared)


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
    for launch in sorted(launches, key=_timestamp):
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
        newest = {tuple(sorted(launch.hosts)): launch for launch in members if is_check(launch)}
        for launch in sorted(newest.values(), key=_timestamp):
            _add_check(gauges, launch, shared)
    return gauges.text()
