"""Simulates how simultaneous messages share a node's link, a socket's memory or a cache.

Each of those is a link that serves all its messages at once, in equal shares (processor sharing). Two messages that
each need 10 us alone, and start together, both finish after 20 us.
"""

import heapq
from itertools import count

from .machine import CACHE, NODE, Location

LinkName = tuple[str, int, int | None]


class _Link:
    """Serves all its messages at once, in equal shares."""

    def __init__(self) -> None:
        self.now = 0.0
        self.served = 0.0  # the service that a message would have received if it had been here from time 0
        # a heap of the value of `served` at which a message leaves, and its name
        self.messages: list[tuple[float, int]] = []
        self.event = -1  # the number of this link's valid exit event; its earlier ones in the queue are out of date


def route(distance: str, source: Location, target: Location) -> list[LinkName]:
    if distance == NODE:
        return [("out", source.node, None), ("in", target.node, None)]
    return [(distance, source.node, source.cache if distance == CACHE else source.socket)]


class Network:
    def __init__(self) -> None:
        self._links: dict[LinkName, _Link] = {}
        # A heap of events. An entry to a link has the message's time on the link and its name; an exit has None.
        self._events: list[tuple[float, int, _Link, tuple[float, int] | None]] = []
        self._numbers = count()
        self._links_left: dict[int, int] = {}

    def send(self, name: int, start: float, link_us: float, links: list[LinkName]) -> None:
        """Starts a message that needs `link_us` of each link. `start` must not precede the last `next_crossed` time."""
        self._links_left[name] = len(links)
        for key in links:
            if key not in self._links:
                self._links[key] = _Link()
            heapq.heappush(self._events, (start, next(self._numbers), self._links[key], (link_us, name)))

    def next_crossed(self) -> tuple[int, float] | None:
        """Returns the name of the next message to have crossed all its links, and when. None if none is under way."""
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
