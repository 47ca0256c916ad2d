"""Launches that failed or never ran, which only their sweep's journal knows of."""

import os
from collections.abc import Sequence

from ..results import Launch, Side, sweeps


def add_lost(sides: Sequence[Side], paths: Sequence[str]) -> list[Side]:
    """With a nameless side for those of every sweep below `paths`, even of one that left no result at all."""
    known = {_account(launch) for side in sides for launch in side.launches if not launch.rows}
    lost = {_account(launch): launch for path in paths for folder, _, files in os.walk(path) if "sweep.json" in files
            for launch in sweeps.lost_launches(folder)}
    return [*sides, Side("", [launch for account, launch in lost.items() if account not in known])]


def _account(launch: Launch) -> tuple[str, str]:
    """The same by whichever path the sweep was reached."""
    return os.path.realpath(launch.path), launch.run_id.removeprefix(launch.path)


def fate(launch: Launch) -> str:
    """What went wrong, if anything."""
    if launch.invalid:
        return "failed validation"
    if launch.status == 0:
        return ""
    if launch.status is None:
        silent = launch.from_log or launch.from_csv  # They do not say how they ended.
        return "" if silent and not launch.reason else "did not finish"
    return "timed out" if launch.status == 4 else "failed"


def _never_ran(launch: Launch) -> bool:
    return os.path.basename(launch.path) == "sweep.json"


def failures(launches: Sequence[Launch], with_first: bool) -> list[str]:
    """Such as "2 of 10 launches failed"."""
    # One of these stands for all of a case's launches that a sweep did not get to, and its reason counts them.
    unrun = [launch.reason for launch in launches if _never_ran(launch)]
    launches = [launch for launch in launches if not _never_ran(launch)]
    fates: dict[str, list[Launch]] = {}
    for launch in launches:
        if what := fate(launch):
            fates.setdefault(what, []).append(launch)
    return [f"{len(some)} of {len(launches)} launches {what}"
            + f" (first: {': '.join(filter(None, (some[0].place, some[0].reason)))})" * with_first
            for what, some in fates.items()] + unrun
