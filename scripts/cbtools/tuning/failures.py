"""Excludes an algorithm or component that hung or gave wrong data, however fast its other launches were."""

from collections.abc import Hashable

from ..results import Launch, Series


def has_failed(launch: Launch) -> bool:
    killed = launch.status is None and not (launch.from_log or launch.from_csv)
    return launch.invalid or bool(launch.status) or killed


def cases(launch: Launch) -> set[tuple[str, int | None]]:
    """Returns the benchmarks and rank counts that the launch ran, or was meant to run."""
    own = {(row.series.benchmark, row.series.ranks) for row in launch.rows}
    meant = launch.run.get("program", "").removeprefix("cb_"), launch.run.get("ranks")
    return own | {meant} if has_failed(launch) else own


class Failures:
    def __init__(self) -> None:
        self._failed: set[tuple[Hashable, str, int | None]] = set()

    def add(self, launch: Launch, choice: Hashable) -> None:
        """Notes a failed launch. Wrong data excludes its choice at every rank count, and a hang only at its own."""
        if has_failed(launch):
            self._failed |= {(choice, name, None if launch.invalid else ranks) for name, ranks in cases(launch)}

    def excludes(self, choice: Hashable, series: Series) -> bool:
        # A launch of cb_imb that left no rows may have failed in any of its benchmarks.
        return any((choice, name, ranks) in self._failed
                   for name in (series.benchmark, series.suite) for ranks in (None, series.ranks))
