"""Predicts a collective's times by following each of its messages. All ranks enter the call at time 0."""

from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from .costs import FIELDS, Cost, Costs
from .machine import DISTANCES, NODE
from .network import Network, route
from .trees import BCAST, LINEAR, Case, Tree, tree_of

# If a further message costs less than this share of the first, no processor is busy copying it.
_FREE = 0.05


class Times(NamedTuple):
    """When the last rank leaves the call, the mean over ranks, and when the first leaves, in microseconds."""

    completion: float
    mean: float
    minimum: float


class Plan:
    """The trees of one case. They are built once and used for every size."""

    def __init__(self, case: Case):
        self.case = case
        self._trees = [tree_of(case, root) for root in case.roots]
        used = {name for tree in self._trees for name in tree.distances}
        self.distances = [name for name in DISTANCES if name in used]

    def costs(self, costs: Costs, size: int) -> dict[str, Cost]:
        return {name: costs.at(name, size) for name in self.distances}

    def assumptions(self, costs: Costs, size: int) -> list[tuple[str, str]]:
        """Returns each distance and operation whose linear collective the prediction needs but was not measured."""
        needs = [(self.case.operation, FIELDS[self.case.operation])]
        if self.case.operation != BCAST and self.case.algorithm != LINEAR:
            needs.append((BCAST, ("turn", "shared")))
        return [(name, operation) for name in self.distances for operation, fields in needs
                if costs.assumed(name, size, fields)]

    def times(self, costs: Mapping[str, Cost]) -> Times:
        exits = [_broadcast(self.case, tree, costs) if self.case.operation == BCAST
                 else _Reduction(self.case, tree, costs).run() for tree in self._trees]
        return Times(fmean(map(max, exits)), fmean(map(fmean, exits)), fmean(map(min, exits)))


def _broadcast(case: Case, tree: Tree, costs: Mapping[str, Cost]) -> list[float]:
    """Returns each rank's exit time. A rank that has the data starts a send to each child, and then waits for all."""
    network = Network()
    begun, arrived = [0.0] * len(tree.parents), [0.0] * len(tree.parents)
    have_data = [tree.root]
    while have_data:
        parent = have_data.pop()
        clock = arrived[parent]
        for child in tree.children[parent]:
            cost = costs[tree.distances[child]]
            begun[child] = clock
            if cost.shared:
                links = route(tree.distances[child], case.locations[parent], case.locations[child])
                # At whatever distance, a rank's messages are all read from one buffer.
                network.send(child, clock, cost.shared, [*links, ("buffer", parent, None)])
            else:
                arrived[child] = clock + cost.message + cost.down
                have_data.append(child)
            clock += cost.turn
        if not have_data and (crossed := network.next_crossed()):
            child, when = crossed
            cost = costs[tree.distances[child]]
            arrived[child] = when + max(0.0, cost.message + cost.down - cost.shared)
            have_data.append(child)
    exits = arrived.copy()
    for child, parent in enumerate(tree.parents):
        if child != tree.root:
            cost = costs[tree.distances[child]]
            waited = (arrived[child] - begun[child]) * cost.send / (cost.message + cost.down)
            exits[parent] = max(exits[parent], begun[child] + waited)
    return exits


class _Reduction:
    """Finds each rank's exit time. A rank combines its children's messages in order, and then sends to its parent.

    In a tree, Open MPI keeps two receives open at once. In the linear algorithm it keeps one.
    """

    def __init__(self, case: Case, tree: Tree, costs: Mapping[str, Cost]):
        self.case, self.tree, self.costs = case, tree, costs
        self.open_receives = 1 if case.algorithm == LINEAR else 2
        self.network = Network()
        self.ready: dict[int, float] = {}  # by rank, when its partial result is complete
        # by child, the time that its message needs after it has left the network
        self.after_link: dict[int, float] = {}
        self.received: dict[int, float] = {}
        # by parent, when it had combined each child's message
        self.combined: list[list[float]] = [[] for _ in tree.parents]
        self.exits = [0.0] * len(tree.parents)

    def run(self) -> list[float]:
        for rank, children in enumerate(self.tree.children):
            if not children:
                self._climb(rank)
        while crossed := self.network.next_crossed():
            child, when = crossed
            self.received[child] = when + self.after_link[child]
            self._climb(self.tree.parents[child])
        self.exits[self.tree.root] = self.ready[self.tree.root]
        return self.exits

    def _climb(self, rank: int) -> None:
        """Finishes this rank if possible, and then its ancestors for as long as they can finish."""
        while rank not in self.ready and self._finishes(rank):
            self.ready[rank] = self.combined[rank][-1] if self.combined[rank] else 0.0
            rank = self.tree.parents[rank]

    def _finishes(self, parent: int) -> bool:
        """Combines the children's messages that have arrived, and returns whether that was all of them."""
        children, combined = self.tree.children[parent], self.combined[parent]
        while (done := len(combined)) < len(children):
            for place, child in enumerate(children[done:done + self.open_receives], done):
                if child in self.ready and child not in self.received and child not in self.after_link:
                    self._begin(child, combined[place - self.open_receives] if place >= self.open_receives else 0.0)
            if children[done] not in self.received:
                return False
            self._combine(children[done], combined)
        return True

    def _begin(self, child: int, posted: float) -> None:
        cost = self.costs[self.tree.distances[child]]
        alone = max(self.ready[child] + cost.message + cost.up, posted + min(cost.take, cost.message))
        if link_us := min(cost.shared, cost.take, cost.message):
            start = max(self.ready[child], posted)
            self.after_link[child] = max(0.0, alone - start - link_us)
            links = route(self.tree.distances[child], self.case.locations[child],
                          self.case.locations[self.tree.parents[child]])
            self.network.send(child, start, link_us, links)
        else:
            self.received[child] = alone

    def _combine(self, child: int, combined: list[float]) -> None:
        cost = self.costs[self.tree.distances[child]]
        received, free = self.received[child], combined[-1] if combined else 0.0
        if self.tree.distances[child] != NODE and max(cost.turn, cost.shared) > _FREE * cost.message:
            # Within a node the receiver copies, and so can take only one message at a time.
            received = max(received, free + min(cost.take, cost.message))
        combined.append(max(received, free) + max(0.0, cost.take - cost.message))
        delay = received - self.ready[child] - cost.message - cost.up
        self.exits[child] = self.ready[child] + cost.hand_over + cost.held * delay
