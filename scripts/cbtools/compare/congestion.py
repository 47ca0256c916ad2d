"""Compares the impact factors of cb_congestion between set-ups, such as congestion control off and on.

A launch brings its own confidence interval, so one launch a side can be compared. That interval covers the noise within
the launch, but not another choice of victims or another day. From MIN_LAUNCHES launches a side on, the scatter between
launches is used instead, as for a benchmark.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, geometric_mean
from typing import NamedTuple

from ..errors import UserError
from ..results import Side
from ..results.congestion import Congestion, Key, congestions, is_congestion
from . import setups
from .formats import Document, Section, csv_text
from .statistics import MIN_LAUNCHES, percent, summarise, t_quantile, unpaired
from .wording import percent_text, size_text, value_text

LEGEND = ("A factor is how many times worse a result is under load, so less is better. Results are geometric means "
          f"over launches. With fewer than {MIN_LAUNCHES} launches, confidence intervals cover only the noise within "
          "them, and a verdict holds only for those launches.")


class Factor(NamedTuple):
    """One side's factor, as a logarithm."""

    logs: list[float]  # one for each launch
    margin: float  # half the width of the confidence interval

    @property
    def log(self) -> float:
        return fmean(self.logs)


class Change(NamedTuple):
    """The fields are the columns of the CSV format."""

    test: str
    bytes: int
    statistic: str
    base: str
    other: str
    base_factor: float | None
    other_factor: float | None
    change_pct: float | None = None
    low_pct: float | None = None
    high_pct: float | None = None
    verdict: str = "cannot tell: a factor is missing"


class Report(NamedTuple):
    document: Document
    changes: list[Change]


def has_congestion(sides: Iterable[Side]) -> bool:
    return any(is_congestion(launch) for side in sides for launch in side.launches)


def _factor(runs: Sequence[Congestion], key: Key) -> Factor | None:
    found = [factor for run in runs if key in run.impacts and (factor := run.impacts[key].factor)]
    if not found:
        return None
    logs = [math.log(factor) for factor, _, _ in found]
    within = math.hypot(*(math.log(high / low) / 2 for _, low, high in found)) / len(found)
    if len(logs) < MIN_LAUNCHES:
        # Two launches that disagree must not get a narrow interval between them.
        return Factor(logs, within + (max(logs) - min(logs)) / 2)
    between = t_quantile(len(logs) - 1, 0.975) * math.sqrt(summarise(logs, keep_all=True).variance)
    return Factor(logs, max(between, within))


def _change(key: Key, names: tuple[str, str], base: Factor | None, other: Factor | None, tests: int) -> Change:
    change = Change(*key, *names, base and math.exp(base.log), other and math.exp(other.log))
    if not base or not other:
        return change
    contrast = unpaired(summarise(base.logs, keep_all=True), summarise(other.logs, keep_all=True))
    difference = other.log - base.log
    margin = max(math.hypot(base.margin, other.margin), contrast.margin(tests) if contrast else 0)
    verdict = "no difference shown"
    if abs(difference) > margin and abs(percent(difference)) >= 0.05:
        verdict = f"{names[1]} suffers {'more' if difference > 0 else 'less'}" + " in these launches" * (not contrast)
    return change._replace(change_pct=percent(difference), low_pct=percent(difference - margin),
                           high_pct=percent(difference + margin), verdict=verdict)


def _keys(runs: Iterable[Congestion]) -> list[Key]:
    return list(dict.fromkeys(key for run in runs for key in run.impacts))


def _key_cells(key: Key | Change) -> list[str]:
    return [key.test, size_text(key.bytes), key.statistic]


def _mean_text(values: Iterable[float | None]) -> str:
    known = [value for value in values if value]
    return value_text(geometric_mean(known)) if known else "-"


def _side_section(name: str, runs: Sequence[Congestion]) -> Section:
    grid = [["Test", "Size", "Statistic", "Quiet", "Loaded", "Unit", "Factor", "95% confidence"]]
    for key in _keys(runs):
        impacts = [run.impacts[key] for run in runs if key in run.impacts]
        factor = _factor(runs, key)
        cells = ["-", "withheld" if any(impact.withheld for impact in impacts) else "too few iterations"]
        if factor:
            low, high = math.exp(factor.log - factor.margin), math.exp(factor.log + factor.margin)
            cells = [f"{math.exp(factor.log):.2f}", f"{low:.2f} to {high:.2f}"]
            impacts = [impact for impact in impacts if impact.factor]
        grid.append([*_key_cells(key), _mean_text(impact.quiet for impact in impacts),
                     _mean_text(impact.loaded for impact in impacts), impacts[0].unit, *cells])
    loads = (f"{same[0].name} {fmean(each.total_mb_per_s for each in same):.1f} MB/s"
             for same in zip(*(run.congestors for run in runs)))
    return Section(f"Congestion: {name}", [], grid, 7, f"Load: {', '.join(loads)}.")


def _change_section(changes: Sequence[Change]) -> Section:
    def cells(change: Change) -> list[str]:
        factors = (f"{factor:.2f}" if factor else "-" for factor in (change.base_factor, change.other_factor))
        bounds = " to ".join(percent_text(end) for end in (change.low_pct, change.high_pct) if end is not None)
        return [*_key_cells(change), *factors, "-" if change.change_pct is None else percent_text(change.change_pct),
                bounds or "-", change.verdict]

    base, other = changes[0].base, changes[0].other
    heading = ["Test", "Size", "Statistic", base, other, "Change", "Interval", "Verdict"]
    return Section(f"Impact factors: {other} against {base}", [], [heading, *map(cells, changes)], 7, "")


def _experiment(run: Congestion) -> str:
    """Describes what launches must share for their factors to be alike."""
    congestors = ", ".join(f"{each.name} of {size_text(each.bytes)} on {each.ranks} ranks" for each in run.congestors)
    return f"{len(run.victims)} victims among {run.launch.run.get('nodes')} nodes, under {congestors}"


def runs_of(side: Side) -> list[Congestion]:
    """Returns the side's launches that have results. Raises UserError if they cannot be pooled."""
    runs = congestions(side.launches)
    experiments = list(dict.fromkeys(map(_experiment, runs)))
    if len(experiments) > 1:
        raise UserError(f"{side.name} mixes unlike launches of cb_congestion: {'; and '.join(experiments[:2])}. "
                        "Give each kind as a side of its own")
    return runs


def side_warnings(side: Side, runs: Sequence[Congestion]) -> Iterator[str]:
    complete = {id(run.launch) for run in runs}
    for launch in side.launches:
        if is_congestion(launch) and id(launch) not in complete:
            yield f"{side.name}: {launch.place} has no results" + (f": {launch.reason}" if launch.reason else "")
    for run in runs:
        for test, reason in {key.test: impact.withheld for key, impact in run.impacts.items()}.items():
            if reason:
                yield f"{side.name}: {run.launch.place} has no factor for {test}, since {reason}"
        yield from (f"{side.name}: {each.name} was too weak to be a load" for each in run.congestors if each.weak)


def _unfairness(names: tuple[str, str], base: Sequence[Congestion], other: Sequence[Congestion]) -> Iterator[str]:
    if _experiment(base[0]) != _experiment(other[0]):
        yield f"the experiment differs: {names[0]} has {_experiment(base[0])}; {names[1]} has {_experiment(other[0])}"
    elif {tuple(run.victims) for run in base} != {tuple(run.victims) for run in other}:
        yield (f"{names[0]} and {names[1]} have different victim nodes, which can change a factor; use the same nodes "
               "and --seed")


def report(sides: Sequence[Side]) -> Report:
    """Returns each side's results, and each side's factors against those of the first."""
    runs = [runs_of(side) for side in sides]
    warnings = [text for side, own in zip(sides, runs) for text in side_warnings(side, own)]
    warnings += [f"{side.name} has no results of cb_congestion" for side, own in zip(sides, runs) if not own]
    sections = [_side_section(side.name, own) for side, own in zip(sides, runs) if own]
    changes = []
    for side, own in zip(sides[1:], runs[1:]):
        if keys := _keys([*runs[0], *own]) if runs[0] and own else []:
            names = sides[0].name, side.name
            warnings += _unfairness(names, runs[0], own)
            found = [_change(key, names, _factor(runs[0], key), _factor(own, key), len(keys)) for key in keys]
            sections.append(_change_section(found))
            changes += found
    head = [["Side", *(side.name for side in sides)], ["launches", *(str(len(own)) for own in runs)],
            *([difference.what, *difference.values] for difference in setups.differences(list(sides)))]
    return Report(Document(head, list(dict.fromkeys(warnings)), sections, LEGEND), changes)


def as_csv(found: Report) -> str:
    return csv_text(Change._fields, found.changes)


def as_json(found: Report) -> str:
    changes = [change._asdict() for change in found.changes]
    return json.dumps({"congestion": changes, "warnings": found.document.warnings}, indent=1) + "\n"
