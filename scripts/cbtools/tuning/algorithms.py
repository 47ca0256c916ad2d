"""Derives rules for Open MPI's tuned component from a sweep of its algorithms."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..compare import Change, Verdict
from ..compare.samples import Sample
from ..compare.sizes import changes
from ..compare.statistics import MIN_LAUNCHES
from ..errors import UserError
from ..results import TIME, Launch, Metric, Series
from .failures import Failures, cases
from .metric import disagreement, with_common_metric
from .open_mpi import HAN_COLLECTIVES, ONE_CHOICE, TUNED_COLLECTIVES, Library, library_of, suits_han, tuned_bytes
from .placements import tables
from .rules import Blocks, Findings, by_ranks, by_size

# Open MPI's default for both chain_fanout and tree_fanout.
_DEFAULT_FANOUT = 4


class Algorithm(NamedTuple):
    number: int
    fanout: int
    segment_bytes: int


DEFAULT = Algorithm(0, 0, 0)


@dataclass
class TunedRules:
    library: Library
    by_collective: dict[str, Blocks[Algorithm]] = field(default_factory=dict)
    # collectives that HAN serves by default, so that their rules are not followed
    behind_han: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def labelled(launches: list[Launch]) -> list[Launch]:
    return [launch for launch in launches if launch.labels.get("algorithm", "").isdecimal()]


def derive(launches: list[Launch], wanted: Metric | None, between_ranks: bool) -> TunedRules:
    """Returns the rules. `launches` are those that `labelled` selects."""
    rules = TunedRules(library_of(launches))
    samples = _collect(launches, rules.warnings)
    evidence: dict[str, dict[int, dict[int, Findings[Algorithm]]]] = {}
    for series in sorted(samples, key=Series.order):
        rivals = with_common_metric(series, samples[series], wanted, rules.warnings)
        default = rivals.pop(DEFAULT, None)
        if default is None or not default.values or not rivals:
            rules.warnings.append(f"{series.title()}: needs the time of algorithm 0 and of another")
            continue
        found: dict[int, dict[Algorithm, Change]] = {size: {} for size in default.values}
        for algorithm, sample in rivals.items():
            rules.warnings += disagreement(series, default, sample, f"algorithm {algorithm.number}", wanted)
            for change in changes(default, sample, f"algorithm {algorithm.number}", len(rivals)):
                found[change.bytes][algorithm] = change
        if any(change.verdict is Verdict.TOO_FEW for at_size in found.values() for change in at_size.values()):
            rules.warnings.append(f"{series.title()}: an algorithm cannot win with under {MIN_LAUNCHES} launches; "
                                  "raise cb_sweep's --launches")
        sizes = evidence.setdefault(series.benchmark, {}).setdefault(series.ranks or 1, {})
        for size, at_size in found.items():
            sizes.setdefault(tuned_bytes(series, size), []).append(at_size)
    if not evidence:
        raise UserError("; ".join(["found no algorithm sweep: that needs launches of a collective under Open MPI's "
                                   "tuned component, labelled algorithm=0 and algorithm=N", *rules.warnings[:1]]))
    launched = {case for launch in launches for case in cases(launch)}
    for name, measured in evidence.items():
        counts = {ranks or 1 for benchmark, ranks in launched if benchmark == name}
        swept = {ranks: by_size(measured.get(ranks, {}), name in ONE_CHOICE) for ranks in counts}
        if blocks := by_ranks(swept, between_ranks):
            rules.by_collective[name] = blocks
    if rules.library.han_is_default and any(suits_han(launch) for launch in launches if launch.rows):
        rules.behind_han = [name for name in HAN_COLLECTIVES if name in rules.by_collective]
    if rules.behind_han:
        rules.warnings.append(f"between nodes, {rules.library.name} gives {', '.join(rules.behind_han)} to HAN, and "
                              "follows these rules only with coll_han_priority = 0; cb_sweep --preset han shows "
                              "whether that pays")
    return rules


def _collect(launches: list[Launch], warnings: list[str]) -> dict[Series, dict[Algorithm, Sample]]:
    """Returns a sample for each series and algorithm, without the algorithms that failed or never took effect."""
    samples: dict[Series, dict[Algorithm, Sample]] = {}
    left_out: Counter[str] = Counter()
    failures = Failures()
    for launch in launches:
        failures.add(launch, int(launch.labels["algorithm"]))
    for launch, series, rows in tables(launches):
        number = int(launch.labels["algorithm"])
        if series.benchmark not in TUNED_COLLECTIVES:
            continue
        forced = rows[0].fields.get("algorithm")
        if rows[0].fields.get("component") != "tuned" or forced == "rules-file" or bool(forced) != bool(number):
            left_out[f"{series.benchmark}: algorithm {number} never took effect"] += 1
            continue
        algorithm = _as_measured(launch, series.benchmark, number)
        samples.setdefault(series, {}).setdefault(algorithm, Sample(TIME)).add(launch, rows)
    warnings += [f"{text} in {count} launch(es), which were left out" for text, count in left_out.items()]
    for series, by_algorithm in samples.items():
        for algorithm in [item for item in by_algorithm if item != DEFAULT and failures.excludes(item.number, series)]:
            warnings.append(f"{series.title()}: algorithm {algorithm.number} is excluded: a launch of it failed")
            del by_algorithm[algorithm]
    return samples


def _as_measured(launch: Launch, name: str, number: int) -> Algorithm:
    """Returns the algorithm with the fan-out and segment size that it was measured with, which a rule must repeat."""
    def parameter(key: str, otherwise: int) -> int:
        value = launch.requested.get(f"OMPI_MCA_coll_tuned_{name}_algorithm_{key}", "")
        return int(value) if value.isdecimal() else otherwise

    fanout = parameter("chain_fanout" if name in ("bcast", "reduce") else "tree_fanout", _DEFAULT_FANOUT)
    return Algorithm(number, fanout, parameter("segmentsize", 0)) if number else DEFAULT
