"""Finds gaps: results that a side should have and does not. Any gap keeps the gate from passing."""

from ..results import Launch, Series, Side
from .model import Gap
from .samples import Sample
from .wording import size_text, sizes_text


def failure_of(launch: Launch) -> str:
    """Returns how the launch failed, in words that follow "2 of 10 launches", or "" if it did not fail."""
    if launch.invalid:
        return "failed validation and do not count"
    if launch.status == 0 or launch.from_log and not launch.reason:
        return ""
    failure = "did not finish" if launch.status is None else "timed out" if launch.status == 4 else "failed"
    return failure + ("; the rows before that count" if launch.rows else "")


def lost_launches(side: Side) -> list[str]:
    """Returns a warning for each way in which launches of the side failed."""
    failures: dict[str, list[str]] = {}
    for launch in side.launches:
        if failure := failure_of(launch):
            failures.setdefault(failure, []).append(launch.place + (f": {launch.reason}" if launch.reason else ""))
    return [f"{side.name}: {len(places)} of {len(side.launches)} launches {failure} (first: {places[0]})"
            for failure, places in failures.items()]


def unassigned_failures(launches: list[Launch], side: str) -> list[Gap]:
    """A launch that fails early may leave no sign of its side, so it counts against the gate all the same."""
    return [Gap(side, "launches", text) for text in lost_launches(Side("of no side", launches))]


def missing_sizes(series: Series, has: Sample, lacks: Sample, names: tuple[str, str]) -> list[Gap]:
    """`names` are those of the side that has the sizes, and of the side that lacks them."""
    sizes = has.sizes - lacks.sizes
    text = f"{names[1]} lacks {series.title()} at {sizes_text(sizes, has.sizes)}, which {names[0]} has"
    return [Gap(names[1], series.title(), text)] if sizes else []


def zero_results(series: Series, parts: list[tuple[Sample, Sample]], names: tuple[str, str]) -> list[Gap]:
    """Finds the sizes that both sides measured, but at which some launch has no result above 0 to compare.

    `parts` are the samples of the baseline and the other side, by each metric that is compared.
    """
    base, other = parts[0]
    sizes = base.sizes & other.sizes
    unusable = set(sizes)
    for part in parts:
        zeros = {row.bytes for sample in part for row in sample.all_rows if not row.value(sample.metric.field)}
        unusable -= part[0].sizes - zeros
    text = (f"{series.title()}: at {sizes_text(unusable, sizes)}, some results of {names[0]} or {names[1]} are 0 or "
            "missing, and cannot be compared")
    return [Gap(names[1], series.title(), text)] if unusable else []


def _sizes_by_launch(sample: Sample) -> list[tuple[Launch, set[int]]]:
    excluded: dict[int, set[int]] = {}
    for each in sample.excluded_starts:
        excluded.setdefault(id(each.launch), set()).add(each.row.bytes)
    return [(launch, {row.bytes for row in rows} | excluded.get(id(launch), set()))
            for launch, rows in zip(sample.launches, sample.rows)]


def incomplete_launches(series: Series, base: Sample, other: Sample, name: str) -> list[Gap]:
    """Finds launches that lost rows. A log or CSV file does not say whether its launch is complete.

    A launch has lost rows if it lacks a size above its first that both sides have, unless a launch of the baseline
    has just the same sizes.
    """
    shared = base.sizes & other.sizes
    usual = {frozenset(sizes & shared) for _, sizes in _sizes_by_launch(base)}
    incomplete = [(launch, min(lacking)) for launch, sizes in _sizes_by_launch(other)
                  if (launch.from_log or launch.from_csv) and not launch.reason and sizes & shared not in usual
                  and (lacking := [size for size in shared - sizes if size > min(sizes)])]
    if not incomplete:
        return []
    launch, size = incomplete[0]
    return [Gap(name, series.title(), f"{name}: {len(incomplete)} launch(es) of {series.title()} stop early or skip a "
                                      f"size (first: {launch.place}, which lacks {size_text(size)})")]
