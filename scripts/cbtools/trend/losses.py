"""Counts the launches that failed or never ran, including those that only a sweep's journal records."""

import os
from collections.abc import Sequence

from ..results import Launch, Side, sweeps


def add_lost(sides: Sequence[Side], paths: Sequence[str]) -> list[Side]:
    """Returns the sides, and an unnamed side with the other lost launches of every sweep below `paths`."""
    known = {_identity(launch) for side in sides for launch in side.launches if not launch.rows}
    lost = {_identity(launch): launch for path in paths if os.path.isdir(path)
            for launch in sweeps.lost_launches(path)}
    return [*sides, Side("", [launch for identity, launch in lost.items() if identity not in known])]


def _identity(launch: Launch) -> tuple[str, str]:
    """Returns a key for a lost launch that does not depend on the path by which its sweep was reached."""
    return os.path.realpath(launch.path), launch.run_id.removeprefix(launch.path)


def _failure(launch: Launch) -> str:
    """Returns how the launch failed, or "" if it did not."""
    if launch.invalid:
        return "failed validation"
    if launch.status == 0:
        return ""
    if launch.status is None:
        silent = launch.from_log or launch.from_csv  # These formats record no exit status.
        return "" if silent and not launch.reason else "did not finish"
    return "timed out" if launch.status == 4 else "failed"


def _never_ran(launch: Launch) -> bool:
    return os.path.basename(launch.path) == "sweep.json"


def failures(launches: Sequence[Launch], with_first: bool) -> list[str]:
    """Returns texts such as "2 of 10 launches failed". `with_first` adds the place and reason of the first failure."""
    # A single placeholder stands for all launches of a case that the sweep did not run. Its reason gives their number.
    unrun = [launch.reason for launch in launches if _never_ran(launch)]
    launches = [launch for launch in launches if not _never_ran(launch)]
    by_failure: dict[str, list[Launch]] = {}
    for launch in launches:
        if what := _failure(launch):
            by_failure.setdefault(what, []).append(launch)
    return [f"{len(some)} of {len(launches)} launches {what}"
            + f" (first: {': '.join(filter(None, (some[0].place, some[0].reason)))})" * with_first
            for what, some in by_failure.items()] + unrun
