"""Finds what the set-ups of the sides differ in.

A difference in library, fabric, variables or labels is taken to be intended, and heads the report. A difference in
method, placement or the nodes' set-up makes the comparison unfair, and gets a warning.
"""

import re
from collections.abc import Callable, Iterable

from ..results import Launch, Side
from ..results.pooling import pooling_warnings
from . import facts
from .model import Difference
from .samples import Sample

Facts = dict[str, set[str]]

# Variables that select a part of the MPI library, and the facts of which one must change if the variable took effect.
_SELECTORS = {
    r"OMPI_MCA_coll(_\w+_priority)?": ("component",),
    r"OMPI_MCA_(pml|mtl)": ("pml", "mtl"),
    r"FI_PROVIDER|OMPI_MCA_(mtl_ofi|opal_common_ofi)_provider_include": ("provider", "fabric"),
    r"UCX_TLS|UCX_NET_DEVICES": ("UCX transports", "fabric"),
}
# A cell of the report's heading lists only this many values.
_MAX_VALUES = 4


def _facts(launches: Iterable[Launch], of: Callable[[Launch], facts.Pairs]) -> Facts:
    found: Facts = {}
    for launch in launches:
        for key, value in of(launch):
            if value is not None:
                found.setdefault(key, set()).add(str(value))
    return found


def _text(values: set[str] | None, otherwise: str = "none") -> str:
    shown = [value if len(value) <= 60 else value[:57] + "..." for value in sorted(values or [])[:_MAX_VALUES]]
    return " or ".join(shown + ["others"] * (len(values or []) > _MAX_VALUES)) or otherwise


def described(launches: list[Launch], *sources: Callable[[Launch], facts.Pairs]) -> dict[str, str]:
    return {key: _text(values) for source in sources for key, values in _facts(launches, source).items()}


def differences(sides: list[Side]) -> list[Difference]:
    found = []
    for source, absent in (facts.stack, "none"), (facts.requested, "unset"), (facts.labels, "unset"):
        by_side = [_facts(side.launches, source) for side in sides]
        recorded = [any("schema" in launch.run for launch in side.launches) for side in sides]
        for key in dict.fromkeys(key for side in by_side for key in side):
            known = [side.get(key) for side, full in zip(by_side, recorded) if full or key in side]
            if any(values != known[0] for values in known):
                found.append(Difference(key, [_text(side.get(key), absent if full else "not recorded")
                                              for side, full in zip(by_side, recorded)]))
    return found


def warnings(base: Sample, other: Sample, names: tuple[str, str]) -> list[str]:
    """Returns the warnings about the set-ups of the launches behind one table."""
    found = []
    for what, source in ("method", facts.method), ("placement", facts.placement), ("nodes' set-up", facts.conditions):
        a, b = _facts(base.launches, source), _facts(other.launches, source)
        if what == "method":
            for known, sample in (a, base), (b, other):
                known.update({"start": sample.starts} if sample.starts else {})
        keys = [key for key in a if key in b and a[key] != b[key]]
        if keys:
            found.append(f"the {what} differs: " + "; ".join(
                f"{key} is {_text(a[key])} in {names[0]}, {_text(b[key])} in {names[1]}"
                for key in (keys if what == "method" else keys[:3])))
    subjects = [_subject_of(base), _subject_of(other)]
    for sample, name in zip((base, other), names):
        found += mixtures(sample, name) + serious_warnings(sample.launches, name)
    return found + _without_effect(base, other, subjects, names)


def serious_warnings(launches: Iterable[Launch], name: str) -> list[str]:
    """Returns those of the launches' own warnings that make a comparison meaningless."""
    remarks = {text for launch in launches for text in launch.run.get("warnings") or []}
    return [f"{name}: {text}" for text in sorted(remarks) if re.search("no effect|share a core", text)]


def _subject_of(sample: Sample) -> Facts:
    found = _facts(sample.launches, facts.stack)
    # A launch of several collectives lists the components of all of them. The rows name the one that served this table.
    for key, values in ("component", sample.components), ("algorithm", sample.algorithms):
        if values or not sample.rounded:
            found[key] = values
    return found


def mixtures(sample: Sample, name: str) -> list[str]:
    """Warns of differences among the sample's launches, and says why other launches of its side are not in it."""
    mixed = [f"{key} is {_text(values)}" for source in (facts.method, facts.conditions)
             for key, values in _facts(sample.launches, source).items() if len(values) > 1]
    found = [f"{name} mixes launches with different set-ups: {'; '.join(mixed)}"] if mixed else []
    if sample.differing_keys:
        found.append(f"{name} has launches that differ in {', '.join(sample.differing_keys)}, and they are kept apart")
    return found + pooling_warnings(sample.launches)


def _without_effect(base: Sample, other: Sample, subjects: list[Facts], names: tuple[str, str]) -> list[str]:
    """Warns if the sides differ in a variable that selects something, but the same thing was selected on both."""
    if not all(any("schema" in launch.run for launch in sample.launches) for sample in (base, other)):
        return []
    a, b = _facts(base.launches, facts.requested), _facts(other.launches, facts.requested)
    changed = sorted(key for key in a.keys() | b.keys() if a.get(key) != b.get(key))
    found = []
    for pattern, keys in _SELECTORS.items():
        variables = [variable for variable in changed if re.fullmatch(pattern, variable)]
        seen = [f"{key} {_text(subjects[0][key])}" for key in keys if subjects[0].get(key)]
        if variables and seen and all(subjects[0].get(key) == subjects[1].get(key) for key in keys):
            found.append(f"the setting under test never took effect: {names[0]} and {names[1]} differ in "
                         f"{', '.join(variables)}, but both ran with {' and '.join(seen)}")
    return found
