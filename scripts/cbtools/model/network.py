"""Messages that are under way at the same time share the nodes' links, and the sockets' memory."""

import heapq
from itertools import count

from .machine import CACHE, NODE, Spot

LinkName = tuple[str, int, int | None]


class _Link:
    """Serves all its messages at once, in equal shares."""

    def __init__(self) -> None:
        self.now = 0.0
        self.served = 0.0  # what a message would have had that had always been there
        self.messages: list[tuple[float, int]] = []  # a heap: `served` at which it leaves; its name
        self.event = -1  # the only one of its exits in the queue that still holds


def route(distance: str, source: Spot, target: Spot) -> list[LinkName]:
    if distance == NODE:
        return [("out", source.node, None), ("in", target.node, None)]
    return [(distance, source.node, source.cache if distance == CACHE else source.socket)]


class Network:
    def __init__(self) -> None:
        self._links: dict[LinkName, _Link] = {}
        # With a message's time and name, an entry; without, an exit.
        self._events: list[tuple[float, int, _Link, tuple[float, int] | None]] = []
        self._numbers = count()
        self._links_left: dict[int, int] = {}

    def send(self, name: int, start: float, link_us: float, links: list[LinkName]) -> None:
        """It needs `link_us` of each link on its way. `start` is not before the last time from `next_crossed`."""
        self._links_left[name] = len(links)
        for key in links:
            if key not in self._links:
                self._links[key] = _Link()
            heapq.heappush(self._events, (start, next(self._numbers), self._links[key], (link_us, name)))

    def next_crossed(self) -> tuple[int, float] | None:
        """A message's name and time. None if there is none on its way."""
        while self._events:
            now, number, link, entering = heapq.heappop(self._events)
            if entering is None and number != link.event:
                continue
            if link.messages:
                link.served += (now - link.now) / len(link.messages)
            link.now = now
            if entering is None:
                _, name = heapq.heappop(link.messages)
            else:
                heapq.heappush(link.messages, (link.served + entering[0], entering[1]))
            if link.messages:
                link.event = next(self._numbers)
                wait = max(0.0, link.messages[0][0] - link.served) * len(link.messages)
                heapq.heappush(self._events, (now + wait, link.event, link, None))
            if entering is None:
                self._links_left[name] -= 1
                if not self._links_left[name]:
                    return name, now
        return None
