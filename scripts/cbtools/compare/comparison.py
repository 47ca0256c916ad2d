"""Compares each side with the baseline, and collects the warnings and the gaps."""

from collections import Counter

from ..errors import UserError
from ..results import MESSAGE_RATE, TIME, Metric, Series, Side
from . import gaps, matching, metric_notes, notes, ranking, setups, sizes
from .model import Comparison, Gap, Table
from .samples import Sample, by_set_up, collect, on_common_metric
from .shared_launches import separate

# A warning names only this many series, so that it stays readable.
_MAX_NAMED = 6

Samples = dict[Series, list[Sample]]


def compare(sides: list[Side], wanted: Metric | None = None, rank: bool = True, for_gate: bool = False) -> Comparison:
    """`wanted` is the user's choice of metric, if any. The result may have no tables.

    With `for_gate`, empty messages get a table of their own where they have no bandwidth to be compared by.
    """
    if len(sides) < 2:
        raise UserError("found only one side; name two files or folders, or split the launches with --by=LABEL")
    sides, shared, identical = separate(sides)
    samples = [by_set_up(side.launches, wanted) for side in sides]
    lost = [gaps.lost_launches(side) for side in sides]
    counted = [{id(launch) for parts in side.values() for one in parts for launch in one.launches} for side in samples]
    result = Comparison([side.name for side in sides], list(map(len, counted)), setups.differences(sides),
                        shared + [text for texts in lost for text in texts], [])
    result.gaps += [Gap(b, "launches", f"{a} and {b} have all their launches in common") for a, b in identical]
    result.warnings += [gap.text for gap in result.gaps]
    compared = []
    for side, sample, texts in zip(sides[1:], samples[1:], lost[1:]):
        result.gaps += [Gap(side.name, "launches", text) for text in texts]
        compared += _add_side(result, samples[0], sample, (sides[0].name, side.name), bool(lost[0]), wanted, for_gate)
    compared.sort(key=lambda item: item.table.series.order())
    result.tables = [item.table for item in compared]
    result.warnings += _take_common_notes(result.tables)
    result.rankings = ranking.rank(compared) if rank else []
    return result


def side_warnings(side: Side, wanted: Metric | None = None) -> list[str]:
    """Returns the warnings about one side that need no second side."""
    samples = collect(side.launches, wanted)
    mixed = [text for sample in samples.values() for text in setups.mixtures(sample, side.name)]
    own = [f"{series.title()}: {text}" for series, sample in samples.items()
           for text in sample_warnings(sample, side.name, wanted)]
    return gaps.lost_launches(side) + list(dict.fromkeys(mixed)) + own if samples else []


def sample_warnings(sample: Sample, name: str, wanted: Metric | None) -> list[str]:
    """Returns the warnings about one sample that need no second side."""
    summaries = {size: sample.summary(size) for size in sorted(sample.values)}
    return (metric_notes.fallback([sample], wanted) + notes.excluded_starts(sample, name)
            + notes.about_outliers(list(notes.sample_outliers(sample, name, summaries)), list(summaries), sample.metric)
            + notes.two_speeds(name, sample.metric, summaries) + notes.row_warnings(sample, name))


def _add_side(result: Comparison, base: Samples, other: Samples, names: tuple[str, str], baseline_failed: bool,
              wanted: Metric | None, for_gate: bool) -> list[ranking.Compared]:
    """Compares one side with the baseline. Returns the tables, and adds the warnings and gaps to `result`.

    What only the other side has is normally no gap. It is one if `baseline_failed`, since the baseline's failed
    launches may have been meant to measure it.
    """
    compared, matched = [], set()
    for a, b in matching.match(base, other):
        for pair in matching.match_set_ups(base[a], other[b]):
            x, y = on_common_metric(pair, wanted)
            parts = [part for part in [(x, y), *(_empty_messages(x, y) if for_gate else [])]
                     if part[0].values.keys() & part[1].values.keys()]
            if not parts:
                continue
            matched |= set(map(id, pair))
            tables = [_table((a, b), part, names) for part in parts]
            compared += [ranking.Compared(table, *part) for table, part in zip(tables, parts)]
            series = tables[0].series
            if matching.unlike(a, b):
                result.gaps.append(Gap(names[1], a.title(), f"{names[1]} lacks {a.title()}, and has {b.title()}"))
            if reason := metric_notes.why_gate_cannot_pass(x, y, wanted):
                result.gaps.append(Gap(names[1], series.title(), f"{series.title()}: {reason}"))
            result.gaps += gaps.missing_sizes(series, x, y, names)
            result.gaps += gaps.missing_sizes(series, y, x, (names[1], names[0])) if baseline_failed else []
            result.gaps += gaps.zero_results(series, parts, names) if for_gate else []
            early = gaps.incomplete_launches(series, x, y, names[1])
            result.gaps += early
            tables[0].notes += ([gap.text for gap in early] + metric_notes.fallback((x, y), wanted)
                                + metric_notes.disagreement(x, y, names[1], wanted))
    for index, samples in enumerate((base, other)):
        alone = [sample.named(series).title() for series, parts_of_series in samples.items()
                 for sample in parts_of_series if id(sample) not in matched]
        has, lacks = names[index], names[1 - index]
        if alone:
            result.warnings.append(f"{lacks} has no clear match for these of {has}: "
                                   + "; ".join(alone[:_MAX_NAMED]) + "; ..." * (len(alone) > _MAX_NAMED))
        if index == 0 or baseline_failed:
            result.gaps += [Gap(lacks, title, f"{lacks} lacks {title}, which {has} has") for title in alone]
    return compared


def _empty_messages(base: Sample, other: Sample) -> list[tuple[Sample, Sample]]:
    """Empty messages have no bandwidth, so in a table of bandwidths they are compared by their time or their rate."""
    empty = [sample.by(sample.metric, {0}) for sample in (base, other)]
    if not base.metric.higher_is_better or not all(sample.rows for sample in empty):
        return []
    x, y = on_common_metric(empty, None)
    if x.metric.higher_is_better:
        metric = TIME if all(row.value(TIME.field) for row in x.all_rows + y.all_rows) else MESSAGE_RATE
        x, y = x.by(metric), y.by(metric)
    return [(x, y)]


def _table(series: tuple[Series, Series], samples: tuple[Sample, Sample], names: tuple[str, str]) -> Table:
    base, other = samples
    found = sizes.analyse(base, other)
    outliers = list(notes.table_outliers(samples, names, found))
    remarks = matching.warnings(*series, names) + setups.warnings(base, other, names)
    if lone := len(base.values.keys() ^ other.values.keys()):
        remarks.append(f"left out {lone} size(s) that only one of {names[0]} and {names[1]} measured")
    remarks += (notes.excluded_starts(base, names[0]) + notes.excluded_starts(other, names[1])
                + notes.about_pairs(samples, names, found) + notes.about_outliers(outliers, list(found), base.metric)
                + notes.about_groups(names, base.metric, found)
                + notes.row_warnings(base, names[0]) + notes.row_warnings(other, names[1]))
    shared = base.named(matching.merged(*series))
    if any(key not in base.differing_keys or base.set_up[key] != other.set_up[key] for key in other.differing_keys):
        shared = other.named(shared)
    return Table(shared, base.metric, *names, sizes.verdicts(found, base, other, names[1]), remarks,
                 (base.named(series[0]), other.named(series[1])), base.launches + other.launches,
                 len({id(each.launch) for each in outliers}))


def _take_common_notes(tables: list[Table]) -> list[str]:
    """Removes the notes that every table of a side has, and returns them, so that they are printed once."""
    counts = Counter((table.other, note) for table in tables for note in table.notes)
    totals = Counter(table.other for table in tables)
    common = dict.fromkeys(key for key, count in counts.items() if count == totals[key[0]])
    for table in tables:
        table.notes = [note for note in table.notes if (table.other, note) not in common]
    return list(dict.fromkeys(note for _, note in common))
