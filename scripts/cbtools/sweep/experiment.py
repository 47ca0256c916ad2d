"""Describes a sweep in full. An experiment is stored in sweep.json, so its fields must keep their names."""

import hashlib
from dataclasses import dataclass, field, fields
from typing import Any, get_args, get_origin

MAPPINGS = ("core", "socket", "node")
# By default the gate may double the launches twice. That halves the confidence interval, at four times the cost.
MAX_GROWTH = 4


@dataclass(frozen=True)
class Benchmark:
    name: str
    arguments: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The benchmark's part of a file name. A hash of the arguments tells two uses of one program apart."""
        if not self.arguments:
            return self.name
        return f"{self.name}-{hashlib.sha256(repr(self.arguments).encode()).hexdigest()[:6]}"


@dataclass(frozen=True)
class Configuration:
    """One side of the comparison. An empty launcher, mpi or bin is chosen when the sweep runs."""

    name: str = ""
    env: dict[str, str] = field(default_factory=dict)
    launcher: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    mpi: str = ""
    bin: str = ""
    # The remaining fields are set only in a sweep of algorithms.
    algorithm: int | None = None
    forces: str = ""
    only_benchmark: str = ""
    only_ranks: int | None = None

    def extended(self, other: "Configuration") -> "Configuration":
        """Merges two configurations. Options and arguments add up. Otherwise `other` wins where it has a value."""
        return Configuration(
            name=other.name or self.name, env=self.env | other.env, launcher=other.launcher or self.launcher,
            options=self.options + other.options, arguments=self.arguments + other.arguments,
            mpi=other.mpi or self.mpi, bin=other.bin or self.bin,
            algorithm=self.algorithm if other.algorithm is None else other.algorithm,
            forces=other.forces or self.forces, only_benchmark=other.only_benchmark or self.only_benchmark,
            only_ranks=other.only_ranks or self.only_ranks)

    def suits(self, benchmark: Benchmark, ranks: int | None) -> bool:
        return self.only_benchmark in ("", benchmark.name) and (ranks is None or self.only_ranks in (None, ranks))


@dataclass(frozen=True)
class Experiment:
    """All that a sweep measures. If `ranks` or `mappings` is empty, the launcher chooses."""

    configurations: tuple[Configuration, ...]
    benchmarks: tuple[Benchmark, ...]
    ranks: tuple[int, ...]
    mappings: tuple[str, ...]
    launches: int
    timeout: float
    seed: int
    max_slowdown: float | None = None
    against: str = ""
    max_launches: int | None = None
    arrivals: tuple[str, ...] = ()
    mean: bool = False  # whether collectives are compared by the mean over ranks

    @property
    def looks(self) -> list[int]:
        """The numbers of launches after which the gate takes an interim look at the results, such as [10, 20, 40].

        They double, because each further look makes the test stricter.
        """
        counts = [self.launches]
        maximum = self.max_launches or MAX_GROWTH * self.launches
        while self.max_slowdown is not None and counts[-1] < maximum:
            counts.append(min(2 * counts[-1], maximum))
        return counts

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Experiment":
        """Raises ValueError, KeyError or TypeError for what cb_sweep cannot have written."""
        def with_tuples(values: dict[str, Any]) -> dict[str, Any]:
            return {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}

        experiment = Experiment(**with_tuples(data | {
            "configurations": [Configuration(**with_tuples(item)) for item in data["configurations"]],
            "benchmarks": [Benchmark(**with_tuples(item)) for item in data["benchmarks"]]}))
        for part in experiment, *experiment.configurations, *experiment.benchmarks:
            for item in fields(part):
                value = getattr(part, item.name)
                if not _has_type(value, item.type) or item.name in ("launches", "timeout") and not value > 0:
                    raise ValueError(f"{item.name!r} cannot be {value!r:.40}")
        return experiment


def _has_type(value: object, kind: Any) -> bool:
    if get_origin(kind) is tuple:
        return isinstance(value, tuple) and all(isinstance(item, get_args(kind)[0]) for item in value)
    if get_origin(kind) is dict:
        return isinstance(value, dict) and all(isinstance(item, get_args(kind)[1]) for item in value.values())
    return isinstance(value, int | float if kind is float else kind)
