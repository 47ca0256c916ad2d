"""Seeded tables of 21 sizes, and how often the verdicts on them are right. Run it for the numbers in the manual."""

import numpy as np
from made_up import SIZES

from cbtools.compare import Comparison, Table, Verdict, gate
from cbtools.compare.samples import Sample
from cbtools.compare.sizes import changes
from cbtools.results import TIME, Launch, Series

CHANGED = 10
SERIES = Series("bcast", "osu", "", 4, None, "")


def normal(random, shape):
    return 1 + 0.05 * random.standard_normal(shape)


def whole_launch(random, shape):
    """Most of the noise moves all sizes of a launch together."""
    return 1 + 0.04 * random.standard_normal((shape[0], 1)) + 0.03 * random.standard_normal(shape)


def tripled(random, shape):
    return normal(random, shape) * np.where(random.random(shape) < 0.05, 3, 1)


def one_outlier(random, shape):
    times = normal(random, shape)
    times[random.integers(shape[0])] *= random.uniform(2, 10)
    return times


def two_speeds(random, shape):
    return normal(random, shape) * np.where(random.random((shape[0], 1)) < 0.3, 1.5, 1)


def draw(random, noise, launches, factor=1.0, drift=False):
    """Both sides' times, by launch and size. `noise` may be one for each side. One size is changed by `factor`."""
    kinds = noise if isinstance(noise, tuple) else (noise, noise)
    base, other = (kind(random, (count, len(SIZES))) for kind, count in zip(kinds, launches))
    other[:, CHANGED] *= factor
    load = 4 ** random.random((launches[0], 1)) if drift else 1
    return base * load, other * load


def table(sides, paired=False, looks=1):
    samples = []
    for side in sides:
        launches = [Launch("", 1, "", {}, sweep_pass=str(index) * paired, looks=looks) for index in range(len(side))]
        samples.append(Sample(TIME, dict(zip(SIZES, side.T.tolist())), dict.fromkeys(SIZES, launches), launches))
    return Table(SERIES, TIME, "A", "B", changes(*samples, "B"), launches=samples[0].launches)


def tables(count, noise, launches, factor=1.0, drift=False):
    random = np.random.default_rng(1)
    return (table(draw(random, noise, launches, factor, drift), paired=drift) for _ in range(count))


def any_verdict(count, noise, launches, drift=False):
    return np.mean([any(change.verdict is not Verdict.UNCLEAR for change in found.changes)
                    for found in tables(count, noise, launches, drift=drift)])


def found(count, noise, factor=1.1, drift=False):
    wanted = Verdict.WORSE if factor > 1 else Verdict.BETTER
    return np.mean([each.changes[CHANGED].verdict is wanted for each in tables(count, noise, (15, 15), factor, drift)])


def gate_outcome(found):
    return gate.evaluate(Comparison(["A", "B"], [], [], [], [found]), 10)


def passes(count, noise):
    return np.mean([gate_outcome(each).status == gate.PASSED for each in tables(count, noise, (10, 10))])


def after_looks(count, factor, looks=(10, 20, 40)):
    """The share of each status when all sizes are changed by `factor`, and a sweep looks as cb_sweep does."""
    random, statuses = np.random.default_rng(1), []
    for _ in range(count):
        base, other = draw(random, normal, (looks[-1], looks[-1]), drift=True)
        for launches in looks:
            outcome = gate_outcome(table((base[:launches], other[:launches] * factor), paired=True, looks=len(looks)))
            if outcome.status == gate.REGRESSED or outcome.tables[0].settled:
                break
        statuses.append(outcome.status)
    return {status: statuses.count(status) / count for status in (gate.PASSED, gate.REGRESSED, gate.UNCONFIRMED)}


IDENTICAL = [(normal, (15, 15)), (whole_launch, (15, 15)), (tripled, (15, 15)), (two_speeds, (15, 15)),
             (one_outlier, (10, 10)), (normal, (15, 15), True), (normal, (3, 3)), (normal, (3, 15)), (tripled, (5, 5))]

if __name__ == "__main__":
    COUNT = 10000
    for case in IDENTICAL:
        print(f"identical, {case[0].__name__}, {case[1:]}: any verdict {any_verdict(COUNT, *case):.1%}")
    for case in (normal, 1.1), (normal, 0.9), (whole_launch, 1.1), (tripled, 1.1), (normal, 1.1, True):
        print(f"{case[0].__name__}, {case[1:]}: found {found(COUNT, *case):.1%}")
    for sides in (normal, one_outlier), (one_outlier, normal), (one_outlier, one_outlier):
        print(f"identical, {sides[0].__name__} and {sides[1].__name__}: the gate passes {passes(COUNT, sides):.1%}")
    for factor in 1, 1.05, 1.1, 1.15:
        print(f"all sizes times {factor}, up to three looks: {after_looks(COUNT // 5, factor)}")
