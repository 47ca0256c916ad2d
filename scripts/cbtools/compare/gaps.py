"""What a side should have measured and did not."""

from ..results import Launch, Series, Side
from .model import Gap
from .samples import Sample
from .wording import size_text, sizes_text


def fate_of(launch: Launch) -> str:
    """What went wrong, if anything."""
    if launch.invalid:
        return "failed validation and do not count"
    if launch.status == 0 or launch.from_log and not launch.reason:
        return ""
    fate = "did not finish" if launch.status is None else "timed out" if launch.status == 4 else "failed"
    return fate + ("; the rows before that count" if launch.rows else "")


def lost_launches(side: Side) -> list[str]:
    fates: dict[str, list[str]] = {}
    for launch in side.launches:
        if fate := fate_of(launch):
            fates.setdefault(fate, []).append(launch.place + (f": {launch.reason}" if launch.reason else ""))
    return [f"{side.name}: {len(places)} of {len(side.launches)} launches {fate} (first: {places[0]})"
            for fate, places in fates.items()]


def missing_sizes(series: Series, has: Sample, lacks: Sample, names: tuple[str, str]) -> list[Gap]:
    """`names` are of the side that has them, and of the one that lacks them."""
    sizes = has.values.keys() - lacks.values.keys()
    text = f"{names[1]} lacks {series.title()} at {sizes_text(sizes, has.values)}, which {names[0]} has"
    return [Gap(names[1], series.title(), text)] if sizes else []


def _last_sizes(sample: Sample) -> dict[int, tuple[Launch, int]]:
    return {id(launch): (launch, size) for size in sorted(sample.sources) for launch in sample.sources[size]}


def cut_short(series: Series, base: Sample, other: Sample, name: str) -> list[Gap]:
    """A log or CSV file does not say how its launch ended, but it may stop where none of the baseline's does."""
    usual = {size for _, size in _last_sizes(base).values()}
    end = min(max(base.values), max(other.values))
    early = [(launch, size) for launch, size in _last_sizes(other).values()
             if (launch.from_log or launch.from_csv) and not launch.reason and size < end and size not in usual]
    if not early:
        return []
    launch, size = early[0]
    return [Gap(name, series.title(), f"{name}: {len(early)} launch(es) of {series.title()} stop early "
                                      f"(first: {launch.place}, after {size_text(size)})")]
