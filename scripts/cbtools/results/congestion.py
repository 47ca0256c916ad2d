"""Reads what launches of cb_congestion and cb_network_load_test found."""

from collections.abc import Iterable
from typing import NamedTuple

from ..errors import UserError
from .model import Launch, Record

PROGRAMS = ("cb_congestion", "cb_network_load_test")


class Key(NamedTuple):
    """What a factor was measured for."""

    test: str
    bytes: int
    statistic: str  # "mean" or "p99"


class Impact(NamedTuple):
    quiet: float | None
    loaded: float | None
    unit: str
    factor: tuple[float, float, float] | None  # with the two ends of its confidence interval
    withheld: str  # why the launch gave no factor, or ""


class Congestor(NamedTuple):
    name: str
    bytes: int
    ranks: int
    total_mb_per_s: float
    weak: bool


Bins = list[tuple[float, float]]  # a time in microseconds, and the share of the iterations that took it


class Congestion(NamedTuple):
    """One launch's results."""

    launch: Launch
    impacts: dict[Key, Impact]
    congestors: list[Congestor]
    victims: list[str]  # the nodes, sorted by name
    distributions: dict[tuple[str, int, bool], Bins]  # by test, size, and whether it was under load


def is_congestion(launch: Launch) -> bool:
    return launch.run.get("program") in PROGRAMS or bool(launch.of_type("congestor"))


def congestions(launches: Iterable[Launch]) -> list[Congestion]:
    """Returns the launches that got as far as their results. Raises UserError for a damaged record."""
    found = []
    for launch in launches:
        if launch.of_type("congestor") and not launch.invalid:
            try:
                found.append(_read(launch))
            except ValueError as error:
                raise UserError(f"{launch.place}: damaged: in a record of this launch, {error}") from None
    return found


def _read(launch: Launch) -> Congestion:
    return Congestion(
        launch,
        {Key(_text(record, "name"), int(_number(record, "bytes")), _text(record, "statistic")): _impact(record)
         for record in launch.of_type("impact")},
        [Congestor(_text(record, "name"), int(_number(record, "bytes")), int(_number(record, "ranks")),
                   _number(record, "total_mb_per_s", 0), record.get("weak") in (True, "true"))
         for record in launch.of_type("congestor")],
        sorted(_text(record, "name") for record in launch.of_type("victim")),
        {(_text(record, "name"), int(_number(record, "bytes")), record.get("loaded") is True): _bins(record)
         for record in launch.of_type("distribution")})


def _text(record: Record, key: str) -> str:
    value = record.get(key)
    if not isinstance(value, str):
        raise ValueError(f"'{key}' cannot be {value!r:.40}")
    return value


def _checked(value: object, key: str, minimum: float) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not minimum <= value < 1e30:
        raise ValueError(f"'{key}' cannot be {value!r:.40}")
    return float(value)


def _number(record: Record, key: str, minimum: float = 1e-30) -> float:
    return _checked(record.get(key), key, minimum)


def _optional(record: Record, key: str) -> float | None:
    return None if record.get(key) is None else _number(record, key)


def _impact(record: Record) -> Impact:
    is_bandwidth = record.get("quiet_mb_per_s") is not None or record.get("loaded_mb_per_s") is not None
    suffix, unit = ("mb_per_s", "MB/s/rank") if is_bandwidth else ("us", "us")
    factor, low, high = (_optional(record, key) for key in ("factor", "factor_low", "factor_high"))
    withheld = str(record.get("withheld") or "")
    if factor and low and high and not low <= factor <= high:
        raise ValueError("'factor' is outside its confidence interval")
    return Impact(_optional(record, f"quiet_{suffix}"), _optional(record, f"loaded_{suffix}"), unit,
                  (factor, low, high) if factor and low and high and not withheld else None, withheld)


def _bins(record: Record) -> Bins:
    bins = record.get("bins")
    if not isinstance(bins, list) or not all(isinstance(item, list) and len(item) == 2 for item in bins):
        raise ValueError("'bins' is not a list of pairs")
    return [(_checked(time, "bins", 0), _checked(share, "bins", 1e-30)) for time, share in bins]
