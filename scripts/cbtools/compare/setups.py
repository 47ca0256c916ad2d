"""What the sides differ in: by design (the subject), or in ways that spoil the comparison (warnings)."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from ..results import Launch, Side
from .model import Difference
from .samples import Sample

Facts = dict[str, set[str]]

_STACK = {"path": "fabric", "local_path": "path within a node", "pml": "pml", "mtl": "mtl", "provider": "provider",
          "ucx": "UCX transports", "coll": "component", "algorithm": "algorithm"}
_METHOD = ("classic", "start", "root", "touch", "policy", "timer", "iterations", "warmup", "cache_bytes", "validation",
           "window_kind", "sync", "in_place", "multiple_buffers", "map")
# A variable that selects something, and the facts of which one must then change.
_SELECTORS = {
    r"OMPI_MCA_coll(_\w+_priority)?": ("component",),
    r"OMPI_MCA_(pml|mtl)": ("pml", "mtl"),
    r"FI_PROVIDER|OMPI_MCA_(mtl_ofi|opal_common_ofi)_provider_include": ("provider", "fabric"),
    r"UCX_TLS|UCX_NET_DEVICES": ("UCX transports", "fabric"),
}
_MOST_VALUES = 4


def _subject(launch: Launch) -> Iterable[tuple[str, object]]:
    yield "MPI library", launch.run.get("mpi")
    for key, what in _STACK.items():
        value = launch.transport.get(key)
        for part in str(value).split("+") if value else []:
            yield what, re.sub(r"\((measured|library|requested)\)", "", part)


def _requested(launch: Launch) -> Iterable[tuple[str, object]]:
    return launch.requested.items()


def _labels(launch: Launch) -> Iterable[tuple[str, object]]:
    return ((f"label {key}", value) for key, value in launch.labels.items() if key not in ("config", "algorithm"))


def _method(launch: Launch) -> Iterable[tuple[str, object]]:
    program = launch.run.get("program")
    yield "program", f"{program} {launch.run['version']}".strip() if launch.from_log and program != "cb" else "cb"
    for key in _METHOD:
        if key in launch.settings:
            value = launch.settings[key]
            yield key, "default" if value is None else "on" if value is True else "off" if value is False else value


def _placement(launch: Launch) -> Iterable[tuple[str, object]]:
    yield "nodes", launch.run.get("nodes")
    yield "pairs", launch.run.get("pairs")
    yield "hosts", ",".join(sorted(launch.hosts)) or None
    if launch.binding:
        nodes = [str(rank.get("node")) for rank in launch.binding]
        yield "ranks a node", "/".join(map(str, sorted(set(Counter(nodes).values()))))
        yield "node by rank", " ".join(nodes)
        yield "CPUs by rank", " ".join(str(rank.get("cpus") or "?") for rank in launch.binding)


def _facts(launches: Iterable[Launch], of: Callable[[Launch], Iterable[tuple[str, object]]]) -> Facts:
    facts: Facts = {}
    for launch in launches:
        for key, value in of(launch):
            if value is not None:
                facts.setdefault(key, set()).add(str(value))
    return facts


def _text(values: set[str] | None, otherwise: str = "none") -> str:
    shown = [value if len(value) <= 60 else value[:57] + "..." for value in sorted(values or [])[:_MOST_VALUES]]
    return " or ".join(shown + ["others"] * (len(values or []) > _MOST_VALUES)) or otherwise


def differences(sides: list[Side]) -> list[Difference]:
    found = []
    for source, absent in (_subject, "none"), (_requested, "unset"), (_labels, "unset"):
        facts = [_facts(side.launches, source) for side in sides]
        recorded = [any("schema" in launch.run for launch in side.launches) for side in sides]
        for key in dict.fromkeys(key for side in facts for key in side):
            known = [side.get(key) for side, full in zip(facts, recorded) if full or key in side]
            if any(values != known[0] for values in known):
                found.append(Difference(key, [_text(side.get(key), absent if full else "not recorded")
                                              for side, full in zip(facts, recorded)]))
    return found


def doubts(base: Sample, other: Sample, names: tuple[str, str]) -> list[str]:
    """About the launches behind one table."""
    found = []
    for what, source in ("method", _method), ("placement", _placement):
        a, b = _facts(base.launches, source), _facts(other.launches, source)
        if what == "method":
            for facts, sample in (a, base), (b, other):
                facts.update({"start": sample.starts} if sample.starts else {})
        keys = [key for key in a if key in b and a[key] != b[key]]
        if keys:
            found.append(f"the {what} differs: " + "; ".join(
                f"{key} is {_text(a[key])} in {names[0]}, {_text(b[key])} in {names[1]}" for key in keys[:3]))
    subjects = [_subject_of(base), _subject_of(other)]
    for sample, name in zip((base, other), names):
        found += mixtures(sample, name)
        remarks = {text for launch in sample.launches for text in launch.run.get("warnings") or []}
        found += [f"{name}: {text}" for text in sorted(remarks) if re.search("no effect|share a core", text)]
    return found + _without_effect(base, other, subjects, names)


def _subject_of(sample: Sample) -> Facts:
    facts = _facts(sample.launches, _subject)
    # A launch of several collectives lists all their components; the rows have this table's.
    for key, values in ("component", sample.components), ("algorithm", sample.algorithms):
        if values or not sample.rounded:
            facts[key] = values
    return facts


def mixtures(sample: Sample, name: str) -> list[str]:
    def whole(launch: Launch) -> Iterable[tuple[str, object]]:
        yield from _method(launch)
        yield from (("MPI library", launch.run.get("mpi")), ("nodes", launch.run.get("nodes")),
                    ("label config", launch.labels.get("config")))
        yield from ((_STACK[key], launch.transport.get(key)) for key in ("path", "pml", "provider"))

    facts = _facts(sample.launches, whole) | {"component": sample.components, "algorithm": sample.algorithms}
    mixed = [f"{key} is {_text(values)}" for key, values in facts.items() if len(values) > 1]
    return [f"{name} mixes unlike launches: {'; '.join(mixed)}"] if mixed else []


def _without_effect(base: Sample, other: Sample, subjects: list[Facts], names: tuple[str, str]) -> list[str]:
    if not all(any("schema" in launch.run for launch in sample.launches) for sample in (base, other)):
        return []
    a, b = _facts(base.launches, _requested), _facts(other.launches, _requested)
    changed = sorted(key for key in a.keys() | b.keys() if a.get(key) != b.get(key))
    found = []
    for pattern, keys in _SELECTORS.items():
        variables = [variable for variable in changed if re.fullmatch(pattern, variable)]
        seen = [f"{key} {_text(subjects[0][key])}" for key in keys if subjects[0].get(key)]
        if variables and seen and all(subjects[0].get(key) == subjects[1].get(key) for key in keys):
            found.append(f"the setting under test never took effect: {names[0]} and {names[1]} differ in "
                         f"{', '.join(variables)}, but both ran with {' and '.join(seen)}")
    return found
