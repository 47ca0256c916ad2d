"""Deciding which launches are compared with which."""

import os
import re
from collections.abc import Sequence

from ..errors import UserError
from . import sweeps
from .files import load
from .model import Launch, Results, Side

_BASELINE_NAMES = ("baseline", "base", "default", "before", "old", "tuned", "ob1")


def load_sides(paths: Sequence[str], by: str | None = None, baseline: str | None = None,
               may_be_empty: bool = False) -> tuple[list[Side], Results]:
    """The sides, baseline first, and all that was read. There may be only one side.

    Each path is a side. A lone path is split by the label `config`, or else by the names of its entries.
    With `by`, all launches are split by that label instead. With `may_be_empty`, a path after the first that
    holds no results is a side without any.
    """
    if by is None and len(paths) > 1:
        results = Results()
        sides: list[Side] = []
        for path, name in zip(paths, _short_names(paths)):
            part = load([path], may_be_empty and (bool(sides) if baseline is None else name != baseline))
            results.launches += part.launches
            results.warnings += part.warnings
            results.samples += part.samples
            sides.append(Side(name, part.launches))
    else:
        results = load(paths)
        sides = _split_by_label(results, by) if by else _split(paths[0], results)
    if baseline is not None:
        if all(side.name != baseline for side in sides):
            raise UserError(f"--baseline={baseline}: the sides are {', '.join(side.name for side in sides)}")
        sides.sort(key=lambda side: side.name != baseline)
    return sides, results


def load_side(paths: Sequence[str]) -> tuple[Side, Results]:
    """All that the paths hold, as one side."""
    results = load(paths)
    top = os.path.commonpath([os.path.abspath(path) for path in paths])
    return Side(_short_names([top])[0], results.launches), results


def _short_names(paths: Sequence[str]) -> list[str]:
    """As few of the paths' last parts as tell them apart."""
    parts = [os.path.abspath(path).split(os.sep) for path in paths]
    whole = [os.path.splitext(part[-1])[0] if os.path.isfile(path) else part[-1] for path, part in zip(paths, parts)]
    for depth in range(1, max(map(len, parts)) + 1):
        names = ["/".join([*part[-depth:-1], last]) for part, last in zip(parts, whole)]
        if len(set(names)) == len(names):
            return names
    return [f"{part[-1]} ({index})" for index, part in enumerate(parts, 1)]


def _grouped(launches: list[Launch], names: list[str]) -> list[Side]:
    sides: dict[str, Side] = {}
    for launch, name in zip(launches, names):
        sides.setdefault(name, Side(name, [])).launches.append(launch)

    def order(side: Side) -> tuple[bool, int, list[str]]:
        rank = _BASELINE_NAMES.index(side.name) if side.name in _BASELINE_NAMES else len(_BASELINE_NAMES)
        return (side.launches[0].labels.get("algorithm") != "0", rank,
                [word.zfill(20) if word.isdigit() else word for word in re.split(r"(\d+)", side.name)])

    return sorted(sides.values(), key=order)


def _split_by_label(results: Results, key: str) -> list[Side]:
    labelled = [launch for launch in results.launches if key in launch.labels]
    if not labelled:
        raise UserError(f"--by={key}: no launch has that label")
    if len(labelled) < len(results.launches):
        results.warnings.append(f"left out {len(results.launches) - len(labelled)} launch(es) with no label '{key}'")
    if key == "mapping":
        for row in (row for launch in labelled for row in launch.rows):
            row.series = row.series._replace(mapping="")
    return _grouped(labelled, [launch.labels[key] for launch in labelled])


def _split(path: str, results: Results) -> list[Side]:
    if len({launch.labels["config"] for launch in results.launches if "config" in launch.labels}) > 1:
        order = {name: place for place, name in enumerate(sweeps.configurations(path))}
        return sorted(_split_by_label(results, "config"), key=lambda side: order.get(side.name, len(order)))
    if os.path.isdir(path):
        names = [_entry_name(path, launch) for launch in results.launches]
        if all(names) and len(set(names)) > 1:
            return _grouped(results.launches, names)
    return [Side(_short_names([path])[0], results.launches)]


def _entry_name(top: str, launch: Launch) -> str:
    """The subfolder; or what a file's name says besides the benchmark and a count: "han" in osu_bcast-han-3.txt."""
    entry, *rest = os.path.relpath(launch.path, top).split(os.sep)
    if rest:
        return entry
    if launch.run_id in entry or "config" in launch.labels:
        return ""
    stem = os.path.splitext(entry)[0]
    for benchmark in sorted({row.series.benchmark for row in launch.rows}, key=len, reverse=True):
        stem = re.sub(rf"(?i)(?<![a-z]){re.escape(benchmark)}(?![a-z])", "", stem)
    words = re.split(r"[-_. ]+", stem)
    return "-".join(word for word in words if not re.fullmatch(r"(?i)osu|imb|cb|(run|rep|launch)?\d*", word))
