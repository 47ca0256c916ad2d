"""Builds the trees of Open MPI's tuned component: which ranks exchange messages, and in which order."""

from typing import NamedTuple

from .machine import Location, distance

BCAST, REDUCE = OPERATIONS = ("bcast", "reduce")
LINEAR, CHAIN, BINARY, BINOMIAL = ALGORITHMS = ("linear", "chain", "binary", "binomial")
# Open MPI's default and maximum for the number of chains that leave the root.
DEFAULT_CHAINS, MAX_CHAINS = 4, 32
# The values of coll_tuned_*_algorithm.
_NUMBERS = {BCAST: {"1": LINEAR, "2": CHAIN, "5": BINARY, "6": BINOMIAL},
            REDUCE: {"1": LINEAR, "2": CHAIN, "4": BINARY, "5": BINOMIAL}}
_NAMES = {**{name: name for name in ALGORITHMS}, "basic_linear": LINEAR, "binary_tree": BINARY}


def algorithm_of(operation: str, word: str) -> str | None:
    """Returns the algorithm with this number or name in Open MPI, or None if the model does not cover it."""
    return _NAMES.get(word) or _NUMBERS[operation].get(word)


class Case(NamedTuple):
    """Describes a collective, except for its message size. Its times are means over the roots."""

    operation: str
    algorithm: str
    mapping: str  # only for titles; the locations say where the ranks are
    locations: tuple[Location, ...]  # by rank
    roots: tuple[int, ...] = (0,)
    chains: int = DEFAULT_CHAINS


class Tree(NamedTuple):
    root: int
    children: list[list[int]]  # by rank, in the order in which they are served
    parents: list[int]  # the root is its own
    distances: list[str]  # to the parent; empty for the root


def tree_of(case: Case, root: int) -> Tree:
    ranks = len(case.locations)
    children: list[list[int]] = [[] for _ in range(ranks)]
    if case.algorithm == LINEAR:
        # The root serves the others in rank order, upwards in a broadcast and downwards in a reduction.
        children[root] = [rank for rank in range(ranks) if rank != root][::1 if case.operation == BCAST else -1]
    else:
        for child, parent in enumerate(_parents(case), 1):
            children[(parent + root) % ranks].append((child + root) % ranks)
    parents, distances = [root] * ranks, [""] * ranks
    for parent, own in enumerate(children):
        for child in own:
            parents[child], distances[child] = parent, distance(case.locations[parent], case.locations[child])
    return Tree(root, children, parents, distances)


def _parents(case: Case) -> list[int]:
    """Returns the parents of ranks 1, 2 and so on, with ranks counted from the root."""
    others = range(1, len(case.locations))
    if case.algorithm == CHAIN:
        length, longer = divmod(len(others), case.chains)
        heads = {1 + chain * length + min(chain, longer) for chain in range(case.chains)}
        return [0 if rank in heads else rank - 1 for rank in others]
    if case.algorithm == BINARY:
        # Not a heap: a level's first half are first children, and its second half second children.
        halves = (_highest_bit(rank + 1) // 2 for rank in others)
        return [half - 1 + (rank + 1) % half for rank, half in zip(others, halves)]
    # A broadcast's subtrees are spread over all ranks; a reduction's are runs of neighbours.
    return [rank - _highest_bit(rank) if case.operation == BCAST else rank & rank - 1 for rank in others]


def _highest_bit(number: int) -> int:
    return 1 << number.bit_length() - 1
