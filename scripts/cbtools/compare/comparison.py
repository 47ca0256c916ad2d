"""Each side against the first."""

from collections import Counter

from ..errors import UserError
from ..results import Metric, Series, Side
from . import gaps, matching, notes, ranking, setups, sizes
from .model import Comparison, Gap, Table
from .samples import Sample, by_set_up, collect

_MOST_NAMED = 6

Samples = dict[Series, list[Sample]]


def compare(sides: list[Side], metric: Metric | None = None, rank: bool = True) -> Comparison:
    """Without a metric, each series is judged by its table's figure. There may be no tables."""
    if len(sides) < 2:
        raise UserError("found only one side; name two files or folders, or split the launches with --by=LABEL")
    samples = [by_set_up(side.launches, metric) for side in sides]
    lost = [gaps.lost_launches(side) for side in sides]
    counted = [{id(launch) for parts in side.values() for one in parts for launch in one.launches} for side in samples]
    result = Comparison([side.name for side in sides], list(map(len, counted)), setups.differences(sides),
                        [text for texts in lost for text in texts], [])
    compared = []
    for side, sample, texts in zip(sides[1:], samples[1:], lost[1:]):
        result.gaps += [Gap(side.name, "launches", text) for text in texts]
        compared += _add_side(result, samples[0], sample, (sides[0].name, side.name), bool(lost[0]))
        if {launch.run_id for launch in sides[0].launches} & {launch.run_id for launch in side.launches}:
            result.warnings.append(f"{sides[0].name} and {side.name} have launches in common")
    compared.sort(key=lambda item: item.table.series.order())
    result.tables = [item.table for item in compared]
    result.warnings += _hoist_common_notes(result.tables)
    result.rankings = ranking.rank(compared) if rank else []
    return result


def doubts_alone(side: Side, metric: Metric | None = None) -> list[str]:
    """The warnings that need no second side."""
    samples = collect(side.launches, metric)
    mixed = [text for sample in samples.values() for text in setups.mixtures(sample, side.name)]
    own = [f"{series.title()}: {text}" for series, sample in samples.items() for text in notes_alone(sample, side.name)]
    return gaps.lost_launches(side) + list(dict.fromkeys(mixed)) + own if samples else []


def notes_alone(sample: Sample, name: str) -> list[str]:
    summaries = {size: sample.summary(size) for size in sorted(sample.values)}
    return (notes.about_wild(list(notes.wild_alone(sample, name, summaries)), list(summaries), sample.metric)
            + notes.two_speeds(name, sample.metric, summaries) + notes.rows_own(sample, name))


def _add_side(result: Comparison, base: Samples, other: Samples, names: tuple[str, str],
              baseline_failed: bool) -> list[ranking.Compared]:
    """What a baseline with failed launches lacks, it was meant to have, so that is a gap too."""
    compared = []
    for a, b in matching.match(base, other):
        for x, y in matching.match_set_ups(base[a], other[b]):
            table = _table((a, b), (x, y), names)
            compared.append(ranking.Compared(table, x, y))
            if matching.unlike(a, b):
                result.gaps.append(Gap(names[1], a.title(), f"{names[1]} lacks {a.title()}, and has {b.title()}"))
            result.gaps += gaps.missing_sizes(table.series, x, y, names)
            result.gaps += gaps.missing_sizes(table.series, y, x, (names[1], names[0])) if baseline_failed else []
            early = gaps.cut_short(table.series, x, y, names[1])
            result.gaps += early
            table.notes += [gap.text for gap in early]
    matched = {id(sample) for item in compared for sample in (item.base, item.other)}
    for index, samples in enumerate((base, other)):
        alone = [sample.named(series).title() for series, parts in samples.items() for sample in parts
                 if id(sample) not in matched]
        has, lacks = names[index], names[1 - index]
        if alone:
            result.warnings.append(f"{lacks} has no clear match for these of {has}: "
                                   + "; ".join(alone[:_MOST_NAMED]) + "; ..." * (len(alone) > _MOST_NAMED))
        if index == 0 or baseline_failed:
            result.gaps += [Gap(lacks, title, f"{lacks} lacks {title}, which {has} has") for title in alone]
    return compared


def _table(series: tuple[Series, Series], samples: tuple[Sample, Sample], names: tuple[str, str]) -> Table:
    base, other = samples
    found = sizes.analyse(base, other)
    wild = list(notes.wild_launches(samples, names, found))
    remarks = matching.doubts(*series, names) + setups.doubts(base, other, names)
    if lone := len(base.values.keys() ^ other.values.keys()):
        remarks.append(f"left out {lone} size(s) that only one of {names[0]} and {names[1]} measured")
    remarks += (notes.about_pairs(samples, names, found) + notes.about_wild(wild, list(found), base.metric)
                + notes.about_groups(names, base.metric, found)
                + notes.rows_own(base, names[0]) + notes.rows_own(other, names[1]))
    shared = base.named(matching.merged(*series))
    if any(key not in base.apart or base.set_up[key] != other.set_up[key] for key in other.apart):
        shared = other.named(shared)
    return Table(shared, base.metric, *names, sizes.verdicts(found, base, other, names[1]), remarks,
                 (base.named(series[0]), other.named(series[1])), base.launches + other.launches,
                 len({id(each.launch) for each in wild}))


def _hoist_common_notes(tables: list[Table]) -> list[str]:
    """What holds for every table of a side is said once."""
    counts = Counter((table.other, note) for table in tables for note in table.notes)
    totals = Counter(table.other for table in tables)
    common = dict.fromkeys(key for key, count in counts.items() if count == totals[key[0]])
    for table in tables:
        table.notes = [note for note in table.notes if (table.other, note) not in common]
    return list(dict.fromkeys(note for _, note in common))
