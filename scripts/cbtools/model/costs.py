"""The cost of a message, by distance and size."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..compare.wording import size_text
from ..errors import UserError
from .machine import CORE, DISTANCES, NODE, SOCKET, UNBOUND, named
from .trees import BCAST, REDUCE


class Cost(NamedTuple):
    """The parameters of the model at one distance and size. All but `held` are in microseconds."""

    message: float  # the one-way time of a lone message
    down: float  # how much longer than that a broadcast on two ranks takes
    send: float  # how long a broadcast's sender stays in the call for one message
    turn: float  # how soon that sender can begin its next message
    shared: float  # how long a message occupies what messages share: a node's link, a socket's memory or a cache
    up: float  # how much longer than the message and the arithmetic a reduction on two ranks takes
    hand_over: float  # how long a reduction's sender stays in the call, if its receiver is waiting
    take: float  # how long the receiver needs for each child, including the arithmetic
    held: float  # the share of the receiver's delay for which the sender waits too


FIELDS: dict[str, tuple[str, ...]] = {BCAST: ("down", "send", "turn", "shared"),
                                      REDUCE: ("up", "hand_over", "take", "held")}
Curve = dict[int, float]  # by size


class Unmeasured(UserError):
    """A prediction needs a distance or a size that was not measured."""

    pass


def _between(curve: Curve, size: int) -> float | None:
    """Interpolates linearly. Returns None beyond the measured sizes, where the library may change its protocol."""
    if size in curve:
        return curve[size]
    sizes = sorted(curve)
    above = bisect_left(sizes, size)
    if not 0 < above < len(sizes):
        return None
    low, high = sizes[above - 1], sizes[above]
    return curve[low] + (curve[high] - curve[low]) * (size - low) / (high - low)


class Costs:
    def __init__(self, messages: Mapping[str, Curve], substitutes: Mapping[str, str]):
        """`substitutes` maps a distance that was not measured to the distance whose costs the user chose for it."""
        self.messages = {name: messages[name] for name in DISTANCES if name in messages}
        self.substitutes = substitutes
        self.fitted: dict[tuple[str, str], Curve] = {}  # by distance and field
        for name, other in substitutes.items():
            if name in messages:
                raise UserError(f"--assume={name}={other}: the distance {named(name)} was measured")
            if other not in messages:
                raise UserError(f"--assume={name}={other}: the distance {named(other)} was not measured either")

    def at(self, name: str, size: int) -> Cost:
        """Returns the costs. One that was not fitted is derived from the ping-pong, and `assumed` lists it."""
        name = self.substitutes.get(name, name)
        curve = self._curve(name)
        message = _between(curve, size)
        if message is None:
            raise Unmeasured(f"the distance {named(name)} was measured from {size_text(min(curve))} to "
                             f"{size_text(max(curve))}, not at {size_text(size)}")
        for_bytes = max(0.0, message - min(curve.values()))
        values = {"down": 0.0, "up": 0.0, "send": for_bytes, "turn": 0.0 if name == NODE else for_bytes,
                  "shared": for_bytes if name == NODE else 0.0, "hand_over": for_bytes, "take": for_bytes,
                  "held": for_bytes / message}
        for field in values:
            if (value := self._fitted(name, field, size)) is not None:
                values[field] = value
        return Cost(message, **values)

    def assumed(self, name: str, size: int, fields: Iterable[str]) -> list[str]:
        """Returns those of the fields that no linear collective was measured for."""
        return [field for field in fields if self._fitted(self.substitutes.get(name, name), field, size) is None]

    def common_sizes(self, names: Iterable[str]) -> list[int]:
        """Returns the measured sizes that lie within the measured range of each of these distances."""
        curves = [self._curve(name) for name in sorted(names)]
        low, high = max(min(curve) for curve in curves), min(max(curve) for curve in curves)
        if low > high:
            raise Unmeasured("the distances were measured at sizes that do not overlap")
        return sorted({size for curve in curves for size in curve if low <= size <= high})

    def _curve(self, name: str) -> Curve:
        if self.substitutes.get(name, name) not in self.messages:
            raise Unmeasured(self._advice(name))
        return self.messages[self.substitutes.get(name, name)]

    def _fitted(self, name: str, field: str, size: int) -> float | None:
        return _between(self.fitted.get((name, field), {}), size)

    def _advice(self, name: str) -> str:
        text = f"the distance {named(name)} was not measured: add a launch of cb_latency on two such ranks"
        near = [other for other in self.messages if other != NODE]
        if name == NODE or not near:
            return text
        if name == UNBOUND:
            text += ", or give --sockets-per-node if the ranks are bound"
        elif near == [UNBOUND]:
            text += ", or leave out --sockets-per-node if the ranks are not bound"
        elif name == CORE and SOCKET not in near:
            text += ", or give --cores-per-cache if a socket has one cache"
        return f"{text}, or borrow another's costs, as in --assume={name}={near[-1]}"
