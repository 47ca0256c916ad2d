"""Who exchanges a message with whom in Open MPI's `tuned` component, and in which order."""

from typing import NamedTuple

from .machine import Spot, distance

BCAST, REDUCE = OPERATIONS = ("bcast", "reduce")
LINEAR, CHAIN, BINARY, BINOMIAL = ALGORITHMS = ("linear", "chain", "binary", "binomial")
DEFAULT_CHAINS, MOST_CHAINS = 4, 32
# The values of coll_tuned_*_algorithm.
_NUMBERS = {BCAST: {"1": LINEAR, "2": CHAIN, "5": BINARY, "6": BINOMIAL},
            REDUCE: {"1": LINEAR, "2": CHAIN, "4": BINARY, "5": BINOMIAL}}
_NAMES = {**{name: name for name in ALGORITHMS}, "basic_linear": LINEAR, "binary_tree": BINARY}


def algorithm_of(operation: str, word: str) -> str | None:
    """From Open MPI's number or name. None if it is not one of the four."""
    return _NAMES.get(word) or _NUMBERS[operation].get(word)


class Case(NamedTuple):
    """A collective, but for its size. Its times are means over the roots."""

    operation: str
    algorithm: str
    mapping: str  # only a name
    spots: tuple[Spot, ...]  # by rank
    roots: tuple[int, ...] = (0,)
    chains: int = DEFAULT_CHAINS


class Tree(NamedTuple):
    root: int
    children: list[list[int]]  # by rank, in the order in which they are served
    parents: list[int]  # the root is its own
    distances: list[str]  # to the parent; empty for the root


def tree_of(case: Case, root: int) -> Tree:
    ranks = len(case.spots)
    children: list[list[int]] = [[] for _ in range(ranks)]
    if case.algorithm == LINEAR:
        # By rank, wherever the root is. A reduction goes downwards.
        children[root] = [rank for rank in range(ranks) if rank != root][::1 if case.operation == BCAST else -1]
    else:
        for child, parent in enumerate(_parents(case), 1):
            children[(parent + root) % ranks].append((child + root) % ranks)
    parents, distances = [root] * ranks, [""] * ranks
    for parent, own in enumerate(children):
        for child in own:
            parents[child], distances[child] = parent, distance(case.spots[parent], case.spots[child])
    return Tree(root, children, parents, distances)


def _parents(case: Case) -> list[int]:
    """Of ranks 1, 2, ..., counted from the root."""
    others = range(1, len(case.spots))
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
