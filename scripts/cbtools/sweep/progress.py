"""Prints a sweep's progress, and estimates the time left."""

import contextlib
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable


def say(message: str) -> None:
    # A closed terminal or pipe must not end the sweep.
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Estimate:
    """Estimates each case's time from its own launches, or from the mean of the other cases until it has one."""

    def __init__(self, waiting: Iterable[str], known: Iterable[tuple[str, float]]) -> None:
        self.waiting = Counter(waiting)
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.launches: Counter[str] = Counter()
        for case, seconds in known:
            self.learn(case, seconds)

    def learn(self, case: str, seconds: float) -> None:
        self.seconds[case] += seconds
        self.launches[case] += 1

    def finished(self, case: str, seconds: float) -> None:
        self.learn(case, seconds)
        self.waiting[case] -= 1

    def drop(self, case: str) -> None:
        del self.waiting[case]

    def left(self) -> float:
        means = {case: self.seconds[case] / count for case, count in self.launches.items()}
        usual = sum(means.values()) / max(len(means), 1)
        return sum(count * means.get(case, usual) for case, count in self.waiting.items())
