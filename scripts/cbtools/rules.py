"""From an algorithm sweep to a rules file for Open MPI's coll_tuned component."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from .compare import Change, Verdict, size_text
from .compare.comparison import changes
from .compare.samples import Sample, rows_by_series
from .compare.statistics import MIN_LAUNCHES
from .errors import UserError
from .results import TIME, Launch, Metric, Series
from .results.text import printable

# Open MPI's numbers for the collectives of which tuned has several algorithms.
COLLECTIVES = {"allgather": 0, "allgatherv": 1, "allreduce": 2, "alltoall": 3, "alltoallv": 4, "barrier": 6, "bcast": 7,
               "exscan": 8, "gather": 9, "reduce": 11, "reduce_scatter": 12, "reduce_scatter_block": 13, "scan": 14,
               "scatter": 15}
# tuned does not look these up by the message's size, or not in the same way in every release.
_ONE_CHOICE = ("allgatherv", "alltoallv", "barrier", "exscan", "scan")
_ELEMENT_BYTES = {"MPI_INT": 4, "MPI_FLOAT": 4, "MPI_DOUBLE": 8}
_DEFAULT_FANOUT = 4


class Choice(NamedTuple):
    algorithm: int
    fanout: int
    segment_bytes: int


DEFAULT = Choice(0, 0, 0)


class Rule(NamedTuple):
    from_bytes: int  # as tuned counts them
    choice: Choice
    why: str = "default"


@dataclass
class Rules:
    by_collective: dict[str, dict[int, list[Rule]]] = field(default_factory=dict)  # then by rank count
    libraries: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def tuned_bytes(series: Series, size: int) -> int:
    """The size by which tuned looks up a call that the benchmark lists under `size`."""
    name, ranks = series.benchmark, series.ranks or 1
    if name in _ONE_CHOICE:
        return 0
    if name in ("allgather", "alltoall", "gather", "scatter") or "reduce_scatter" in name and series.suite == "imb":
        return size * ranks
    unit = _ELEMENT_BYTES.get(series.datatype, 1) * (ranks if name == "reduce_scatter_block" else 1)
    return size - size % unit


def derive(launches: list[Launch], metric: Metric = TIME) -> Rules:
    rules = Rules(libraries=sorted({launch.run["mpi"] for launch in launches if launch.run.get("mpi")}))
    if len(rules.libraries) > 1:
        raise UserError(f"the launches used {' and '.join(rules.libraries)}; rules hold for one library")
    samples = _collect(launches, metric, rules.warnings)
    # For each collective, rank count and size: what each series that measured it found for each choice.
    evidence: dict[tuple[str, int], dict[int, list[dict[Choice, Change]]]] = {}
    for series in sorted(samples, key=Series.order):
        default, rivals = samples[series].pop(DEFAULT, None), samples[series]
        if default is None or not default.values or not rivals:
            rules.warnings.append(f"{series.title()}: needs the {metric.name} of algorithm 0 and of another")
            continue
        found: dict[int, dict[Choice, Change]] = {size: {} for size in default.values}
        for choice, sample in rivals.items():
            for change in changes(default, sample, f"algorithm {choice.algorithm}", len(rivals)):
                found[change.bytes][choice] = change
        if any(change.verdict is Verdict.TOO_FEW for at_size in found.values() for change in at_size.values()):
            rules.warnings.append(f"{series.title()}: an algorithm cannot win with under {MIN_LAUNCHES} launches")
        sizes = evidence.setdefault((series.benchmark, series.ranks or 1), {})
        for size, at_size in found.items():
            sizes.setdefault(tuned_bytes(series, size), []).append(at_size)
    if not evidence:
        raise UserError("; ".join(["found no algorithm sweep: that needs launches of a collective under Open MPI's "
                                   "tuned component, labelled algorithm=0 and algorithm=N", *rules.warnings[:1]]))
    for (name, ranks), sizes in evidence.items():
        steps = _steps(sizes, name in _ONE_CHOICE)
        if any(rule.choice != DEFAULT for rule in steps):
            rules.by_collective.setdefault(name, {})[ranks] = steps
    return rules


def _collect(launches: list[Launch], metric: Metric, warnings: list[str]) -> dict[Series, dict[Choice, Sample]]:
    samples: dict[Series, dict[Choice, Sample]] = {}
    left_out: Counter[str] = Counter()
    failed = set()
    for launch in launches:
        label = launch.labels.get("algorithm", "")
        if not label.isdecimal():
            continue
        if launch.invalid or launch.status:
            names = {row.series.benchmark for row in launch.rows} or {launch.run.get("program", "").removeprefix("cb_")}
            failed |= {(name, int(label), None if launch.invalid else launch.run.get("ranks")) for name in names}
        for series, rows in rows_by_series(launch).items():
            if series.benchmark not in COLLECTIVES:
                continue
            forced = rows[0].fields.get("algorithm")
            if rows[0].fields.get("component") != "tuned" or forced == "rules-file" or bool(forced) != bool(int(label)):
                left_out[f"{series.benchmark}: algorithm {label} never took effect"] += 1
                continue
            choice = _choice(launch, series.benchmark, int(label))
            samples.setdefault(series, {}).setdefault(choice, Sample(metric)).add(launch, rows)
    warnings += [f"{text} in {count} launch(es), which were left out" for text, count in left_out.items()]
    # An algorithm that gave wrong data, or hung, must not win on the launches that it survived.
    for series, by_choice in samples.items():
        for choice in [choice for choice in by_choice if choice != DEFAULT]:
            if any((series.benchmark, choice.algorithm, ranks) in failed for ranks in (None, series.ranks)):
                warnings.append(f"{series.title()}: algorithm {choice.algorithm} is barred: a launch of it failed")
                del by_choice[choice]
    return samples


def _choice(launch: Launch, name: str, algorithm: int) -> Choice:
    """A rule must repeat the parameters under which the algorithm was measured."""
    def parameter(key: str, otherwise: int) -> int:
        value = launch.requested.get(f"OMPI_MCA_coll_tuned_{name}_algorithm_{key}", "")
        return int(value) if value.isdecimal() else otherwise

    fanout = parameter("chain_fanout" if name in ("bcast", "reduce") else "tree_fanout", _DEFAULT_FANOUT)
    return Choice(algorithm, fanout, parameter("segmentsize", 0)) if algorithm else DEFAULT


def _winner(start: int, findings: list[dict[Choice, Change]]) -> Rule:
    """The fastest of the choices that beat the default in every finding."""
    winners = [choice for choice in findings[0]
               if all(choice in found and found[choice].verdict is Verdict.BETTER for found in findings)]
    if not winners:
        return Rule(start, DEFAULT)
    best = min(winners, key=lambda choice: math.prod(found[choice].other.value / found[choice].base.value
                                                     for found in findings))
    least = max((found[best] for found in findings), key=lambda change: change.percent)
    return Rule(start, best, f"at {size_text(least.bytes)}, {least.words}")


def _steps(sizes: dict[int, list[dict[Choice, Change]]], one_choice: bool) -> list[Rule]:
    """A finding holds up to the next size measured, and at most up to twice its own."""
    starts = {0: Rule(0, DEFAULT)}
    ordered = sorted(sizes)
    for size, following in zip(ordered, [*ordered[1:], math.inf]):
        starts[size] = _winner(size, sizes[size])
        end = max(2 * size, 1)
        if end < following and not one_choice:
            starts[end] = Rule(end, DEFAULT)
    steps: list[Rule] = []
    for rule in starts.values():
        if not steps or steps[-1].choice != rule.choice:
            steps.append(rule)
    return steps


def as_file(rules: Rules) -> str:
    lines = [printable(f"# coll_tuned rules from cb_report, measured with {', '.join(rules.libraries) or 'Open MPI'}"),
             "# Use: --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename FILE",
             "# A rule is: from bytes, algorithm (0 is the default), fan-out, segment size",
             f"{len(rules.by_collective)} # collectives"]
    for name in sorted(rules.by_collective, key=COLLECTIVES.__getitem__):
        measured = rules.by_collective[name]
        # tuned takes the nearest rank count below, or else the first. Some algorithms fail on other counts.
        blocks = {ranks: [Rule(0, DEFAULT)] for ranks in (1, *(ranks + 1 for ranks in measured))} | measured
        lines += [f"{COLLECTIVES[name]} # {name}", f"{len(blocks)} # rank counts"]
        for ranks, steps in sorted(blocks.items()):
            lines += [f"  {ranks} # ranks or more", f"  {len(steps)} # rules"]
            lines += [f"    {rule.from_bytes} {' '.join(map(str, rule.choice))} # {rule.why}" for rule in steps]
    return "\n".join(lines) + "\n"
