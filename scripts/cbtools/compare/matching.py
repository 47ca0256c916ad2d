"""Decides which series of another side is compared with which series of the baseline."""

from collections.abc import Collection

from ..results import Series
from .samples import Sample

_MAY_BE_UNKNOWN = {"datatype": "datatype", "ranks": "rank count", "window": "window", "mapping": "mapping"}


def match(base: Collection[Series], other: Collection[Series]) -> list[tuple[Series, Series]]:
    """Pairs the series in three steps.

    Equal series are paired first. Next come series that differ only in what one of them does not record, as a log does
    not record its rank count. Last, if each side has just one series of a benchmark, those two are paired.
    """
    pairs = [(series, series) for series in base if series in other]
    for fits in _agree, _same_test:
        left = [series for series in base if all(series != pair[0] for pair in pairs)]
        right = [series for series in other if all(series != pair[1] for pair in pairs)]
        # Comparing unlike series is a last resort, allowed only if no other series of the benchmark could be meant.
        rivals = (left, right) if fits is _agree else (base, other)
        pairs += [(a, b) for a in left for b in right if fits(a, b)
                  and sum(fits(x, b) for x in rivals[0]) == sum(fits(a, x) for x in rivals[1]) == 1]
    return sorted(pairs, key=lambda pair: pair[0].order())


def match_set_ups(base: list[Sample], other: list[Sample]) -> list[tuple[Sample, Sample]]:
    """Pairs each sample of the other side with the baseline's sample of the same set-up, or else with all of them."""
    by_set_up = {tuple(a.set_up[key] for key in a.differing_keys): [a] for a in base}
    return [(a, b) for b in other
            for a in by_set_up.get(tuple(b.set_up.get(key, "") for key in base[0].differing_keys), base)
            if a.sizes & b.sizes]


def _same_test(a: Series, b: Series) -> bool:
    return (a.benchmark, a.suite, a.arrival, a.layer) == (b.benchmark, b.suite, b.arrival, b.layer)


def _agree(a: Series, b: Series) -> bool:
    return _same_test(a, b) and a.variant == b.variant and all(
        not getattr(a, key) or not getattr(b, key) or getattr(a, key) == getattr(b, key) for key in _MAY_BE_UNKNOWN)


def merged(a: Series, b: Series) -> Series:
    """Returns series `a`, with what it does not record taken from `b`."""
    return a._replace(datatype=a.datatype or b.datatype, ranks=a.ranks or b.ranks, window=a.window or b.window,
                      mapping=a.mapping or b.mapping)


def unlike(a: Series, b: Series) -> bool:
    """Returns whether `b` measures something else than `a`, so that it cannot stand in for `a` at the gate."""
    return a.variant != b.variant or any(x and y and x != y for x, y in ((a.ranks, b.ranks), (a.window, b.window)))


def warnings(a: Series, b: Series, names: tuple[str, str]) -> list[str]:
    """Returns a warning for each way in which two paired series differ, or may differ."""
    found = []
    for key, what in _MAY_BE_UNKNOWN.items():
        x, y = getattr(a, key), getattr(b, key)
        if x and y and x != y:
            found.append(f"the {what} differs: {x} in {names[0]}, {y} in {names[1]}")
        elif x != y and key in ("ranks", "window"):
            found.append(f"{names[bool(x)]} does not record its {what}; make sure that it was {x or y}")
    if not a.ranks and not b.ranks:
        found.append("neither side records its rank count; make sure that it was the same")
    if a.variant != b.variant:
        found.append(f"the test differs: {a.variant or 'plain'} in {names[0]}, "
                     f"{b.variant or 'plain'} in {names[1]}")
    return found
