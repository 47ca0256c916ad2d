"""Divides launches into the sides of a comparison, and decides which side is the baseline."""

import os
import re
from collections.abc import Sequence

from ..errors import UserError
from . import sweeps
from .files import load
from .model import Launch, Results, Side

# Side names that mark the baseline, in order of preference.
_BASELINE_NAMES = ("baseline", "base", "default", "before", "old")
# Open MPI's usual components, which are the baseline beside their alternatives. Beside "untuned", "tuned" is not.
_ALTERNATIVES = {"tuned": {"han", "adapt", "basic", "hcoll", "ucc"}, "ob1": {"cm", "libfabric", "ofi", "ucx"}}


def load_sides(paths: Sequence[str], by: str | None = None, baseline: str | None = None,
               may_be_empty: bool = False) -> tuple[list[Side], Results]:
    """Returns the sides, baseline first, and all that was read. There may be only one side.

    Each path is a side. A single path is split by the label `config`, or else by the names of its entries. With `by`,
    all launches are split by that label instead. With `may_be_empty`, a path other than the baseline's may hold no
    results.
    """
    if by is None and len(paths) > 1:
        results = Results()
        sides: list[Side] = []
        for path, name in zip(paths, _short_names(paths)):
            is_baseline = not sides if baseline is None else name.lower() == baseline.lower()
            part = load([path], may_be_empty and not is_baseline)
            results.launches += part.launches
            results.warnings += part.warnings
            results.samples += part.samples
            sides.append(Side(name, part.launches))
    else:
        results = load(paths)
        sides = _split_by_label(paths[0], results, by) if by else _split(paths[0], results)
    if baseline is not None:
        named = ([side for side in sides if side.name == baseline]
                 or [side for side in sides if side.name.lower() == baseline.lower()])
        if len(named) != 1:
            raise UserError(f"--baseline={baseline}: the sides are {', '.join(side.name for side in sides)}")
        sides.sort(key=lambda side: side is not named[0])
        sides[0].guessed_baseline = False
    return sides, results


def load_side(paths: Sequence[str]) -> tuple[Side, Results]:
    """Reads all that the paths hold as one side."""
    results = load(paths)
    top = os.path.commonpath([os.path.abspath(path) for path in paths])
    return Side(_short_names([top])[0], results.launches), results


def _short_names(paths: Sequence[str]) -> list[str]:
    """Names each path by as few of its last parts as tell the paths apart."""
    parts = [os.path.abspath(path).split(os.sep) for path in paths]
    whole = [os.path.splitext(part[-1])[0] if os.path.isfile(path) else part[-1] for path, part in zip(paths, parts)]
    for depth in range(1, max(map(len, parts)) + 1):
        names = ["/".join([*part[-depth:-1], last]) for part, last in zip(parts, whole)]
        if len(set(names)) == len(names):
            return names
    return [f"{part[-1]} ({index})" for index, part in enumerate(parts, 1)]


def _grouped(named: list[tuple[Launch, str]], sweep_order: Sequence[str] = ()) -> list[Side]:
    """Makes a side of the launches of each name, and puts the likeliest baseline first."""
    sides: dict[str, Side] = {}
    for launch, name in named:
        sides.setdefault(name, Side(name, [])).launches.append(launch)

    def place(name: str, among: Sequence[str]) -> int:
        return among.index(name) if name in among else len(among)

    def order(side: Side) -> tuple[int, bool, int, list[str]]:
        name = side.name.lower()
        return (place(side.name, sweep_order), not _is_default_algorithm(side),
                place(name, (*_BASELINE_NAMES, *_ALTERNATIVES)),
                [word.zfill(20) if word.isdigit() else word for word in re.split(r"(\d+)", name)])

    first, *others = sorted(sides.values(), key=order)
    first.guessed_baseline = first.name != sweep_order[0] if sweep_order else not _is_clear_baseline(first, others)
    return [first, *others]


def _is_default_algorithm(side: Side) -> bool:
    return side.launches[0].labels.get("algorithm") == "0"


def _is_clear_baseline(first: Side, others: list[Side]) -> bool:
    """Returns whether something marks the first side as the baseline, and marks no other side as well."""
    if _is_default_algorithm(first) and not any(map(_is_default_algorithm, others)):
        return True
    name, other_names = first.name.lower(), {side.name.lower() for side in others}
    if name in _BASELINE_NAMES:
        return other_names.isdisjoint([name] if name == "baseline" else _BASELINE_NAMES)
    return other_names <= _ALTERNATIVES.get(name, set())


def _split_by_label(path: str, results: Results, key: str) -> list[Side]:
    labelled = [launch for launch in results.launches if key in launch.labels]
    if not labelled:
        raise UserError(f"--by={key}: no launch has that label")
    results.unassigned = [launch for launch in results.launches if key not in launch.labels]
    if results.unassigned:
        results.warnings.append(f"left out {len(results.unassigned)} launch(es) with no label '{key}'")
    if key == "mapping":
        for row in (row for launch in labelled for row in launch.rows):
            row.series = row.series._replace(mapping="")
    return _grouped([(launch, launch.labels[key]) for launch in labelled],
                    sweeps.configurations(path) if key == "config" else ())


def _split(path: str, results: Results) -> list[Side]:
    if len({launch.labels["config"] for launch in results.launches if "config" in launch.labels}) > 1:
        return _split_by_label(path, results, "config")
    if os.path.isdir(path):
        benchmarks = {row.series.benchmark for launch in results.launches for row in launch.rows}
        named = [(launch, _entry_name(path, launch, benchmarks)) for launch in results.launches]
        # A file that only reports a crash, such as slurm-7.out beside the sides' folders, makes no side of its own.
        names = {name for launch, name in named
                 if launch.rows or launch.records or os.sep in os.path.relpath(launch.path, path)}
        if all(names) and len(names) > 1:
            results.unassigned = [launch for launch, name in named if name not in names]
            return _grouped([(launch, name) for launch, name in named if name in names], sweeps.configurations(path))
    return [Side(_short_names([path])[0], results.launches)]


def _entry_name(top: str, launch: Launch, benchmarks: set[str]) -> str:
    """Returns the side that a launch's path names, or "".

    That is its subfolder, or else the file's name without the benchmark and a count: "han" in osu_bcast-han-3.txt.
    """
    entry, *rest = os.path.relpath(launch.path, top).split(os.sep)
    if rest:
        return entry
    if launch.run_id in entry or "config" in launch.labels:
        return ""
    stem = os.path.splitext(entry)[0]
    # A launch that failed may have no rows to name its benchmark.
    for benchmark in sorted({row.series.benchmark for row in launch.rows} or benchmarks, key=len, reverse=True):
        stem = re.sub(rf"(?i)(?<![a-z]){re.escape(benchmark)}(?![a-z])", "", stem)
    words = re.split(r"[-_. ]+", stem)
    return "-".join(word for word in words if not re.fullmatch(r"(?i)osu|imb|cb|(run|rep|launch)?\d*", word))
