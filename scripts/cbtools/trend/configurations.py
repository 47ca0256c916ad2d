"""Separates configurations that run side by side, without cutting a history in two where its set-up changed.

If "han" and "tuned" both run every night, each gets its own history. If "tuned" runs until March and "han" from then
on, they are one history, because that change is what a trend should show.
"""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from ..results import Launch
from .levels import LASTING_NIGHTS
from .nights import DATE
from .setup import mixed_keys, set_up_of

DatedLaunches = list[tuple[int, Launch]]  # each launch with the index of its night, in order


def configurations(launches: DatedLaunches, sides: Mapping[str, str], top: str) -> list[tuple[str, DatedLaunches]]:
    """Splits one series' launches into named configurations: by label, then side, then path, then recorded set-up.

    `sides` gives the name of each run_id's side, and `top` is the folder that holds all launches.
    """
    namers: list[Callable[[DatedLaunches], list[str]]] = [
        lambda some: [launch.labels.get("config", "") for _, launch in some],
        lambda some: [sides[launch.run_id] for _, launch in some], partial(_by_path, top=top), _by_set_up]
    groups = [("", launches)]
    for namer in namers:
        groups = [(", ".join(filter(None, (name, more))), part) for name, some in groups
                  for more, part in _split(some, namer(some))]
    return groups


def _split(launches: DatedLaunches, names: list[str]) -> list[tuple[str, DatedLaunches]]:
    """Groups the launches by name, unless no night has two names. Then one configuration was only renamed."""
    if len({(name, night) for name, (night, _) in zip(names, launches)}) == len({night for night, _ in launches}):
        return [("", launches)]
    groups: dict[str, DatedLaunches] = defaultdict(list)
    for name, item in zip(names, launches):
        groups[name].append(item)
    return [(name, groups[name]) for name in sorted(groups)]


def _by_path(launches: DatedLaunches, top: str) -> list[str]:
    """Names each launch by its path. A name that occurs on only one night is a job ID or the like, and is ignored."""
    names = [_words(launch, top) for _, launch in launches]
    nights = Counter(name for name, _ in {(name, night) for name, (night, _) in zip(names, launches)})
    return [name if nights[name] > 1 else "" for name in names]


def _words(launch: Launch, top: str) -> str:
    """Returns the path without its date, benchmark and counter: "han" for 2026-03-01/osu_bcast-han-3.txt."""
    path = DATE.sub("", os.path.splitext(os.path.relpath(launch.path.removesuffix(".gz"), top))[0])
    path = re.sub(re.escape(launch.rows[0].series.benchmark), "", path, flags=re.IGNORECASE)
    return "-".join(word for word in re.split(r"[-_./: ]+", path)
                    if not re.fullmatch(r"(?i)osu|imb|(run|rep|launch|job|t)?\d*z?", word))


def _by_set_up(launches: DatedLaunches) -> list[str]:
    """Names each launch by what differs within several nights. One such night, as in an upgrade, splits nothing."""
    by_night: dict[int, list[Launch]] = defaultdict(list)
    for night, launch in launches:
        by_night[night].append(launch)
    counts = Counter(key for some in by_night.values() for key in mixed_keys(some))
    keys = [key for key, count in counts.items() if count >= min(LASTING_NIGHTS, len(by_night))]
    return [", ".join(f"{key} {set_up_of(launch).get(key) or 'not recorded'}" for key in keys)
            for _, launch in launches]
