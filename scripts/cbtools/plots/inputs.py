"""Reads the results and samples in the user's paths, and keeps those that the options select."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..compare import Comparison, Estimate, collect_sides, compare, side_warnings, estimates
from ..compare.matching import merged
from ..compare.shared_launches import separate
from ..errors import UserError
from ..results import Metric, Results, Series, Side, load_sides
from .samples import Iterations, holds_samples, read_samples

Curves = dict[Series, tuple[Metric, dict[int, Estimate]]]


@dataclass(frozen=True)
class Choice:
    """What the options select. A field is None if its option was not given."""

    benchmark: str | None = None
    ranks: int | None = None
    size: int | None = None
    iteration: int | None = None

    def admits(self, benchmark: str, ranks: int | None) -> bool:
        named = self.benchmark is None or _bare(self.benchmark) == _bare(benchmark)
        return named and self.ranks in (None, ranks)

    def options(self) -> str:
        values = {"benchmark": self.benchmark, "ranks": self.ranks, "size": self.size, "round": self.iteration}
        return " ".join(f"--{name}={value}" for name, value in values.items() if value is not None)


def _bare(benchmark: str) -> str:
    return re.sub(r"^(cb|osu)_", "", benchmark.lower())


@dataclass(frozen=True)
class Sampled:
    side: str
    mapping: str
    iterations: Iterations


class Inputs:
    def __init__(self, paths: Sequence[str], choice: Choice, by: str | None = None, baseline: str | None = None,
                 wanted: Metric | None = None):
        """`wanted` is the user's choice of metric, if any."""
        self.choice = choice
        self.wanted = wanted
        self.paths = paths
        tables = [path for path in paths if not _only_samples(Path(path))]
        if by is not None and not tables:
            raise UserError(f"--by={by}: samples have no labels; give the launches' result files too")
        sides, results = load_sides(tables, by, baseline) if tables else ([], Results())
        sides, shared, _ = separate(sides)
        self.warnings = results.warnings + shared + [
            f"{path}: these samples were left out; they must be in a file, not a pipe, and have cb's own heading"
            for path in results.samples if not (Path(path).is_file() and holds_samples(Path(path)))]
        self._launches = {launch.run_id: (side.name, launch) for side in sides for launch in side.launches}
        self.sides = [self._narrowed(side) for side in sides]

    def _narrowed(self, side: Side) -> Side:
        launches = []
        for launch in side.launches:
            rows = [row for row in launch.rows if self.choice.admits(row.series.benchmark, row.series.ranks)]
            if rows or self.choice.admits(Path(str(launch.run.get("program"))).name, launch.run.get("ranks")):
                launches.append(replace(launch, rows=rows))
        return Side(side.name, launches)

    @cached_property
    def _own(self) -> dict[str, Curves]:
        samples = collect_sides([side.launches for side in self.sides], self.wanted)
        return {side.name: estimates(found) for side, found in zip(self.sides, samples)}

    @cached_property
    def _matched(self) -> dict[tuple[str, Series], Series]:
        """Maps a side and a table's series to the side's own series, if the two differ."""
        return {(name, table.series): own for table in (self.comparison.tables if self.comparison else [])
                for name, own in zip((table.base, table.other), table.measured) if own != table.series}

    @cached_property
    def estimates(self) -> list[Curves]:
        """Each side's results. Series that the comparison matched get one name, and `measured` gives the real one."""
        named = {name: dict(found) for name, found in self._own.items()}
        compared = {table.series for table in self.comparison.tables} if self.comparison else set()
        for (name, shared), own in self._matched.items():
            named[name][shared] = self._own[name][own]
            if own not in compared:
                named[name].pop(own, None)
        return list(named.values())

    def measured(self, side: str, series: Series) -> Series:
        """Returns the series that the side really ran. What its log does not record is taken from `series`."""
        return merged(self._matched.get((side, series), series), series)

    @cached_property
    def result_warnings(self) -> list[str]:
        """The warnings about the results as a whole. The comparison's tables have more of their own."""
        if self.comparison:
            return self.comparison.warnings
        return [text for side in self.sides for text in side_warnings(side, self.wanted)]

    @cached_property
    def comparison(self) -> Comparison | None:
        has_rows = any(launch.rows for side in self.sides for launch in side.launches)
        return compare(self.sides, self.wanted) if len(self.sides) > 1 and has_rows else None

    @cached_property
    def samples(self) -> list[Sampled]:
        """The --samples data. It joins the side that has its launch's results, or else its path is a side."""
        def wanted(benchmark: str, size: int, ranks: int) -> bool:
            return self.choice.admits(benchmark, ranks) and self.choice.size in (None, size)

        stems = [Path(path).resolve().stem for path in self.paths]
        found: dict[object, Sampled] = {}  # A copy of a file counts once.
        for path, stem in zip(self.paths, stems):
            name = stem if stems.count(stem) == 1 else path
            for file in filter(holds_samples, _files(Path(path))):
                for iterations in read_samples(file, wanted):
                    side, launch = self._launches.get(iterations.run_id, (name, None))
                    mapping = launch.rows[0].series.mapping if launch and launch.rows else ""
                    if not (launch and launch.invalid):
                        key = (iterations.run_id, iterations.benchmark, iterations.datatype, iterations.size,
                               iterations.ranks, iterations.window, iterations.arrival)
                        found.setdefault((side, key), Sampled(side, mapping, iterations))
        order = {side.name: place for place, side in enumerate(self.sides)}
        return sorted(found.values(), key=lambda sampled: order.get(sampled.side, len(order)))

    def check_chosen(self) -> None:
        """Raises UserError if the options select nothing."""
        if not self.sides or any(side.launches for side in self.sides) or self.samples:
            return
        if not self._launches:
            raise UserError("nothing to draw: the files hold no usable results")
        have = sorted({row.series.title() for _, launch in self._launches.values() for row in launch.rows})
        raise UserError(f"nothing matches {self.choice.options()}; the results have: "
                        + ("; ".join(have[:8]) or "no tables") + "; ..." * (len(have) > 8))


def _files(path: Path) -> Iterator[Path]:
    return filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path])


def _only_samples(path: Path) -> bool:
    return any(True for _ in _files(path)) and all(map(holds_samples, _files(path)))
