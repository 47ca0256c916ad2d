"""Each side against the first."""

from collections import Counter

from ..errors import UserError
from ..results import Launch, Metric, Series, Side
from . import matching, setups, statistics
from .model import Change, Comparison, Table, Verdict
from .samples import Sample, collect
from .wording import change_text

_MOST_NAMED = 6


def compare(sides: list[Side], metric: Metric | None = None) -> Comparison:
    """Without a metric, each series is judged by its table's figure. There may be no tables."""
    if len(sides) < 2:
        raise UserError("found only one side; name two files or folders, or split the launches with --by=LABEL")
    samples = [collect(side.launches, metric) for side in sides]
    warnings = [text for side in sides for text in _lost_launches(side)]
    tables = []
    for side, sample in zip(sides[1:], samples[1:]):
        tables += _tables(samples[0], sample, (sides[0].name, side.name), warnings)
        if {launch.run_id for launch in sides[0].launches} & {launch.run_id for launch in side.launches}:
            warnings.append(f"{sides[0].name} and {side.name} have launches in common")
    tables.sort(key=lambda table: table.series.order())
    return Comparison(
        sides=[side.name for side in sides],
        launches=[len({id(launch) for one in sample.values() for launch in one.launches}) for sample in samples],
        differences=setups.differences(sides), warnings=warnings + _hoist_common_notes(tables), tables=tables,
        failed=[sum(bool(_fate(launch)) for launch in side.launches) for side in sides])


def doubts_alone(side: Side, metric: Metric | None = None) -> list[str]:
    """The warnings that need no second side."""
    samples = collect(side.launches, metric).values()
    mixed = [text for sample in samples for text in setups.mixtures(sample, side.name)]
    return _lost_launches(side) + mixed if samples else []


def _fate(launch: Launch) -> str:
    """What went wrong, if anything."""
    if launch.invalid:
        return "failed validation and do not count"
    if launch.status == 0 or launch.from_log:
        return ""
    fate = "did not finish" if launch.status is None else "timed out" if launch.status == 4 else "failed"
    return fate + ("; the rows before that count" if launch.rows else "")


def _lost_launches(side: Side) -> list[str]:
    fates: dict[str, list[str]] = {}
    for launch in side.launches:
        if fate := _fate(launch):
            fates.setdefault(fate, []).append(launch.place + (f": {launch.reason}" if launch.reason else ""))
    return [f"{side.name}: {len(places)} of {len(side.launches)} launches {fate} (first: {places[0]})"
            for fate, places in fates.items()]


def _tables(base: dict[Series, Sample], other: dict[Series, Sample], names: tuple[str, str],
            warnings: list[str]) -> list[Table]:
    pairs = [(a, b) for a, b in matching.match(base, other)
             if base[a].metric == other[b].metric and base[a].values.keys() & other[b].values.keys()]
    for index, samples in enumerate((base, other)):
        alone = [series.title() for series in samples if all(series != pair[index] for pair in pairs)]
        if alone:
            warnings.append(f"{names[1 - index]} has no clear match for these of {names[index]}: "
                            + "; ".join(alone[:_MOST_NAMED]) + "; ..." * (len(alone) > _MOST_NAMED))
    tables = []
    for a, b in pairs:
        notes = matching.doubts(a, b, names) + setups.doubts(base[a], other[b], names)
        if lone := len(base[a].values.keys() ^ other[b].values.keys()):
            notes.append(f"left out {lone} size(s) that only one of {names[0]} and {names[1]} measured")
        tables.append(Table(matching.merged(a, b), base[a].metric, *names, changes(base[a], other[b], names[1]), notes))
    return tables


def changes(base: Sample, other: Sample, name: str, rivals: int = 1) -> list[Change]:
    """At each size that both have. With several rivals of one baseline, the correction covers them all."""
    summaries = {size: (base.summary(size), other.summary(size))
                 for size in sorted(base.values.keys() & other.values.keys())}
    contrasts = {size: statistics.contrast(*pair) for size, pair in summaries.items()}
    tests = rivals * sum(contrast is not None for contrast in contrasts.values())
    found = []
    for size, (a, b) in summaries.items():
        contrast, percent = contrasts[size], _percent(b.mean - a.mean)
        words = change_text(name, base.metric, percent)
        figures = size, statistics.estimate(a), statistics.estimate(b), percent
        if contrast is None:
            found.append(Change(*figures, None, None, None, Verdict.TOO_FEW, f"{words} (no verdict)"))
            continue
        margin = contrast.margin(tests)
        if abs(contrast.difference) <= margin:
            verdict, words = Verdict.UNCLEAR, "no clear difference"
        else:
            verdict = Verdict.BETTER if (percent > 0) == base.metric.higher_is_better else Verdict.WORSE
        found.append(Change(*figures, _percent(contrast.difference - margin), _percent(contrast.difference + margin),
                            contrast.p_value(tests), verdict, words, contrast.error, contrast.freedom))
    return found


def _percent(log_ratio: float) -> float:
    return 100 * (statistics.bounded_exp(log_ratio) - 1)


def _hoist_common_notes(tables: list[Table]) -> list[str]:
    """What holds for every table of a side is said once."""
    counts = Counter((table.other, note) for table in tables for note in table.notes)
    sizes = Counter(table.other for table in tables)
    common = [key for key, count in counts.items() if count == sizes[key[0]]]
    for table in tables:
        table.notes = [note for note in table.notes if (table.other, note) not in common]
    return list(dict.fromkeys(note for _, note in common))
