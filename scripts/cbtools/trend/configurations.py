"""Telling apart the configurations that run side by side, without cutting a history where its set-up changed."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from ..results import Launch
from .levels import LASTING_NIGHTS
from .nights import DATE
from .setup import kind_of, mixed

Dated = list[tuple[int, Launch]]  # each with its night's number, in order


def configurations(launches: Dated, sides: Mapping[str, str], top: str) -> list[tuple[str, Dated]]:
    """Of one series, by name. `sides` is by run_id, and `top` is the folder that holds all launches."""
    namers: list[Callable[[Dated], list[str]]] = [
        lambda some: [launch.labels.get("config", "") for _, launch in some],
        lambda some: [sides[launch.run_id] for _, launch in some], partial(_by_path, top=top), _by_set_up]
    groups = [("", launches)]
    for namer in namers:
        groups = [(", ".join(filter(None, (name, more))), part) for name, some in groups
                  for more, part in _split(some, namer(some))]
    return groups


def _split(launches: Dated, names: list[str]) -> list[tuple[str, Dated]]:
    """Names that never meet on one night are of one configuration that was renamed."""
    if len({(name, night) for name, (night, _) in zip(names, launches)}) == len({night for night, _ in launches}):
        return [("", launches)]
    groups: dict[str, Dated] = defaultdict(list)
    for name, item in zip(names, launches):
        groups[name].append(item)
    return [(name, groups[name]) for name in sorted(groups)]


def _by_path(launches: Dated, top: str) -> list[str]:
    """A name that is seen on one night only is a job's."""
    names = [_words(launch, top) for _, launch in launches]
    nights = Counter(name for name, _ in {(name, night) for name, (night, _) in zip(names, launches)})
    return [name if nights[name] > 1 else "" for name in names]


def _words(launch: Launch, top: str) -> str:
    """What a path says besides the night, the benchmark and a count: "han" in 2026-03-01/osu_bcast-han-3.txt."""
    path = DATE.sub("", os.path.splitext(os.path.relpath(launch.path.removesuffix(".gz"), top))[0])
    path = re.sub(re.escape(launch.rows[0].series.benchmark), "", path, flags=re.IGNORECASE)
    return "-".join(word for word in re.split(r"[-_./: ]+", path)
                    if not re.fullmatch(r"(?i)osu|imb|(run|rep|launch|job|t)?\d*z?", word))


def _by_set_up(launches: Dated) -> list[str]:
    """Only by what differs night after night. A single mixed night, as around an upgrade, belongs to the history."""
    by_night: dict[int, list[Launch]] = defaultdict(list)
    for night, launch in launches:
        by_night[night].append(launch)
    counts = Counter(key for some in by_night.values() for key in mixed(some))
    keys = [key for key, count in counts.items() if count >= min(LASTING_NIGHTS, len(by_night))]
    return [", ".join(f"{key} {kind_of(launch).get(key) or 'not recorded'}" for key in keys) for _, launch in launches]
