"""The launches of an experiment, and their order."""

import itertools
import random
from dataclasses import dataclass

from cbtools.errors import UserError
from cbtools.sweep.arrivals import NONE, file_name_part
from cbtools.sweep.experiment import Benchmark, Configuration, Experiment

MOST_LAUNCHES = 10**6


@dataclass(frozen=True)
class Launch:
    configuration: Configuration
    benchmark: Benchmark
    ranks: int | None
    mapping: str
    arrival: str
    repeat: int

    @property
    def case(self) -> str:
        """What its repeats have in common."""
        parts = (self.benchmark.key, file_name_part(self.arrival), f"n{self.ranks}" if self.ranks else "", self.mapping)
        return f"{self.configuration.name}/{'-'.join(filter(None, parts))}"

    @property
    def name(self) -> str:
        return f"{self.case}-{self.repeat:03}"

    @property
    def labels(self) -> dict[str, str]:
        labels = {"config": self.configuration.name}
        if self.mapping:
            labels["mapping"] = self.mapping
        if self.configuration.algorithm is not None:
            # A barrier's number on a broadcast must not pass for a broadcast algorithm.
            own = self.configuration.forces in ("", self.benchmark.name)
            labels["algorithm" if own else f"{self.configuration.forces}_algorithm"] = str(self.configuration.algorithm)
        return labels


def plan(experiment: Experiment) -> list[Launch]:
    """Randomised blocks: launches to be compared run next to each other, so that drift falls on all sides alike."""
    ranks: tuple[int | None, ...] = experiment.ranks or (None,)
    mappings = experiment.mappings or ("",)
    arrivals = experiment.arrivals or (NONE,)
    cases = (None for benchmark in experiment.benchmarks for count in ranks for item in experiment.configurations
             if item.suits(benchmark, count))
    most_cases = MOST_LAUNCHES // (experiment.launches * len(mappings) * len(arrivals))
    if len(list(itertools.islice(cases, most_cases + 1))) > most_cases:
        raise UserError(f"this sweep has more than {MOST_LAUNCHES} launches; ask for fewer, or split it")
    blocks = list(itertools.product(experiment.benchmarks, ranks, mappings, arrivals))
    shuffler = random.Random(experiment.seed)
    launches = []
    for repeat in range(1, experiment.launches + 1):
        for benchmark, count, mapping, arrival in shuffler.sample(blocks, len(blocks)):
            sides = [item for item in experiment.configurations if item.suits(benchmark, count)]
            shuffler.shuffle(sides)
            launches += [Launch(side, benchmark, count, mapping, arrival, repeat) for side in sides]
    return launches
