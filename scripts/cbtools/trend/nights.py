"""Sorts launches into nights.

A launch that records its time belongs to the same night as the launch before it, unless there was a long pause. A job
that runs across midnight is thus one night. A log records no time, so it goes by the date in its path.
"""

from __future__ import annotations

import contextlib
import os
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone

from ..results import Launch

# 2026-03-01 with any or no separator, which a time such as 0215 may follow.
DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?=\D|$|\d{4}(?:\d\d)?(?!\d))", re.ASCII)
# Longer than a wait in the queue between one night's jobs, and shorter than the day between two nights.
_MAX_PAUSE = timedelta(hours=6)
# Launches that never pause, such as hourly ones, get a new night each day, even if a launch is a little early.
_MAX_NIGHT = timedelta(hours=23, minutes=30)


@dataclass
class Night:
    day: date
    began: datetime
    launches: list[Launch] = field(default_factory=list)
    name: str = ""  # the day; with the time, if two nights share it


def date_in(text: str, after: int = 0) -> date | None:
    """Returns the last date in a name or path that ends beyond the position `after`."""
    for match in reversed(list(DATE.finditer(text))):
        with contextlib.suppress(ValueError):
            if match.end() > after:
                return date(int(match[1]), int(match[3]), int(match[4]))
    return None


def _recorded(launch: Launch) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(launch.run.get("date")))
        return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    except (ValueError, OverflowError):
        return None


def top_folder(launches: Sequence[Launch]) -> str:
    return os.path.commonpath([os.path.dirname(os.path.abspath(launch.path)) for launch in launches] or [os.sep])


def nights_of(launches: Sequence[Launch]) -> tuple[list[Night], list[Launch]]:
    """Returns the nights in order, and the launches that have no date."""
    top = top_folder(launches)
    # A date above the top folder, as in project-2025-01-01/logs, is shared by all launches and names no night.
    named = {path: date_in(os.path.abspath(path), len(os.path.dirname(top)))
             for path in {launch.path for launch in launches}}
    moments = [(_recorded(launch), launch) for launch in launches]
    nights = _by_time([(moment, launch) for moment, launch in moments if moment])
    for night in nights:
        # The date in the path is preferred. It is in local time, and so may differ from the UTC date by a day.
        days = Counter(day for launch in night.launches if (day := named[launch.path]))
        night.day = next((day for day, _ in days.most_common() if abs((day - night.day).days) <= 1), night.day)

    by_day, by_folder = {night.day: night for night in nights}, _by_folder(nights, top)
    undated = []
    for launch in (launch for moment, launch in moments if not moment):
        day, beside = named[launch.path], by_folder.get(os.path.dirname(os.path.abspath(launch.path)))
        if beside and (day == beside.day or not day and not launch.rows):
            beside.launches.append(launch)
        elif day:
            if day not in by_day:
                by_day[day] = Night(day, datetime.combine(day, time(), timezone.utc))
                nights.append(by_day[day])
            by_day[day].launches.append(launch)
        else:
            undated.append(launch)

    nights.sort(key=lambda night: (night.day, night.began))
    shared = Counter(night.day for night in nights)
    for night in nights:
        night.name = night.day.isoformat() + f" {night.began:%H:%M}" * (shared[night.day] > 1)
    return nights, undated


def _by_time(launches: list[tuple[datetime, Launch]]) -> list[Night]:
    nights: list[Night] = []
    last = None
    for moment, launch in sorted(launches, key=lambda item: item[0]):
        if last is None or moment - last > _MAX_PAUSE or moment - nights[-1].began >= _MAX_NIGHT:
            nights.append(Night(moment.date(), moment))
        nights[-1].launches.append(launch)
        last = moment
    return nights


def _by_folder(nights: list[Night], top: str) -> dict[str, Night | None]:
    """Returns the night of each folder below `top`, or None for a folder that holds several nights."""
    found: dict[str, Night | None] = {}
    for night in nights:
        for folder in {os.path.dirname(os.path.abspath(launch.path)) for launch in night.launches}:
            while len(folder) >= len(top) and folder != os.sep:
                found[folder] = night if found.get(folder, night) is night else None
                folder = os.path.dirname(folder)
    return found


def gaps(nights: Sequence[Night]) -> list[tuple[date, date]]:
    """Returns the first and last day of each gap. A gap is over 1.5 times the usual spacing, so a night is missing."""
    pairs = list(zip(nights, nights[1:]))
    spacings = [(later.began - earlier.began).total_seconds() for earlier, later in pairs]
    usual = statistics.median_low(spacings or [0])
    day = timedelta(days=1)
    return [(earlier.day + day, later.day - day) for (earlier, later), spacing in zip(pairs, spacings)
            if spacing > 1.5 * usual and later.day - earlier.day > day]
