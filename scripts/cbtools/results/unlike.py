"""Launches that share a series, but were placed or measured in different ways."""

from collections.abc import Iterable

from .model import Launch, Series

_SETTINGS = ("classic", "start", "root", "touch", "in_place", "multiple_buffers", "map", "cache_bytes", "imb_options")


def keep_apart(sides: Iterable[list[Launch]]) -> None:
    """Where one side holds a series in several set-ups, names the set-up in that series' variant, on all sides.

    A set-up that differs only between sides is what the user compares, and stays out of the variant.
    """
    described = [[(launch, _setup(launch)) for launch in side] for side in sides]
    mixed: dict[Series, set[str]] = {}
    for side in described:
        first: dict[tuple[Series, str], str] = {}
        for launch, setup in side:
            for series in {row.series for row in launch.rows}:
                for key, value in setup.items():
                    if first.setdefault((series, key), value) != value:
                        mixed.setdefault(series, set()).add(key)
    for launch, setup in (item for side in described for item in side) if mixed else ():
        for row in launch.rows:
            if details := [f"{key}={value}" for key, value in setup.items() if key in mixed.get(row.series, ())]:
                row.series = row.series._replace(variant=", ".join(filter(None, [row.series.variant, *details])))


def _setup(launch: Launch) -> dict[str, str]:
    """Only what its file says."""
    setup = {key: str(launch.run[key]) for key in ("nodes", "pairs") if launch.run.get(key)}
    for key in _SETTINGS:
        if key in launch.settings:
            value = launch.settings[key]
            setup[key] = "on" if value is True else str(value or "off")
    if launch.from_log and "start" in setup:
        setup.setdefault("classic", "off")
    # cb falls back on this start by itself.
    if setup.get("start") == "dissemination":
        setup["start"] = "clock"
    return setup
