"""Lists the launches of an experiment in the order in which they run."""

import itertools
import random
from dataclasses import dataclass

from cbtools.errors import UserError
from cbtools.sweep.arrivals import NONE, file_name_part
from cbtools.sweep.experiment import Benchmark, Configuration, Experiment

# A larger plan would take weeks, and is most likely a typing error.
MAX_LAUNCHES = 10**6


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
        """The name that all repeats of this launch share, such as han/bcast-n4-core."""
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
            # When a barrier algorithm is forced under another benchmark, its number is not that benchmark's algorithm.
            own = self.configuration.forces in ("", self.benchmark.name)
            labels["algorithm" if own else f"{self.configuration.forces}_algorithm"] = str(self.configuration.algorithm)
        return labels


def plan(experiment: Experiment) -> list[Launch]:
    """Orders the launches as a randomised block design.

    Launches that will be compared run next to each other, in random order, so that drift affects all sides alike.
    """
    ranks: tuple[int | None, ...] = experiment.ranks or (None,)
    mappings = experiment.mappings or ("",)
    arrivals = experiment.arrivals or (NONE,)
    cases = (None for benchmark in experiment.benchmarks for count in ranks for item in experiment.configurations
             if item.suits(benchmark, count))
    max_cases = MAX_LAUNCHES // (experiment.launches * len(mappings) * len(arrivals))
    if len(list(itertools.islice(cases, max_cases + 1))) > max_cases:
        raise UserError(f"this sweep has more than {MAX_LAUNCHES} launches; ask for fewer, or split it")
    blocks = list(itertools.product(experiment.benchmarks, ranks, mappings, arrivals))
    shuffler = random.Random(experiment.seed)
    launches = []
    for repeat in range(1, experiment.launches + 1):
        for benchmark, count, mapping, arrival in shuffler.sample(blocks, len(blocks)):
            sides = [item for item in experiment.configurations if item.suits(benchmark, count)]
            shuffler.shuffle(sides)
            launches += [Launch(side, benchmark, count, mapping, arrival, repeat) for side in sides]
    return launches
