"""Extends the wins at the measured sizes and rank counts to rules that cover ranges.

For example, an algorithm that wins at 1 KiB on 64 ranks gets a rule from 1 KiB up to the next size measured, and at
most up to 2 KiB. Other sizes and rank counts keep the default.
"""

import itertools
import math
from bisect import bisect_right
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..compare import Change, Verdict, size_text

Choice = TypeVar("Choice", bound=Hashable)
# The evidence at one size: for each series that measured it, how each rival did against the default.
Findings = list[dict[Choice, Change]]


@dataclass(frozen=True)
class Rule(Generic[Choice]):
    """A choice that holds from this size up to the next rule's size."""

    from_bytes: int  # as the component counts them
    choice: Choice | None = None  # None keeps the default
    why: str = field(default="default", compare=False)


# The rules of one collective, by the rank count from which they hold. The first count is 1.
Blocks = dict[int, list[Rule[Choice]]]


def winner(start: int, findings: Findings[Choice]) -> Rule[Choice]:
    """Returns a rule for the fastest of the choices that beat the default in every series, or else for the default."""
    winners = [choice for choice in findings[0]
               if all(choice in found and found[choice].verdict is Verdict.BETTER for found in findings)]
    if not winners:
        return Rule(start)
    best = min(winners, key=lambda choice: math.prod(1 + found[choice].percent / 100 for found in findings))
    smallest_gain = max((found[best] for found in findings), key=lambda change: change.percent)
    return Rule(start, best, f"at {size_text(smallest_gain.bytes)}, {smallest_gain.words}")


def by_size(sizes: dict[int, Findings[Choice]], one_choice: bool = False) -> list[Rule[Choice]]:
    """Returns the rules of one rank count. A win holds up to the next size measured, or twice its size if less."""
    starts: dict[int, Rule[Choice]] = {0: Rule(0)}
    ordered = sorted(sizes)
    for size, following in zip(ordered, [*ordered[1:], math.inf]):
        starts[size] = winner(size, sizes[size])
        end = max(2 * size, 1)
        if end < following and not one_choice:
            starts[end] = Rule(end)
    return _without_repeats(starts.values())


def by_ranks(swept: dict[int, list[Rule[Choice]]], between: bool) -> Blocks[Choice]:
    """Returns the rules of all rank counts, or none if the default is kept everywhere.

    `swept` has every count that was launched, even if all its launches failed. With `between`, the counts between two
    swept ones get the rules on which those two agree.
    """
    blocks: Blocks[Choice] = {ranks: [Rule(0)] for ranks in (1, *(ranks + 1 for ranks in swept))}
    blocks.update(swept)
    if between:
        for fewer, more in itertools.pairwise(sorted(swept)):
            if fewer + 1 < more:
                blocks[fewer + 1] = _agreed(swept[fewer], swept[more], f"as at {fewer} and {more} ranks")
    if all(rule.choice is None for rules in blocks.values() for rule in rules):
        return {}
    runs = itertools.groupby(sorted(blocks), key=blocks.__getitem__)
    return {next(counts): rules for rules, counts in runs}


def _agreed(first: list[Rule[Choice]], second: list[Rule[Choice]], why: str) -> list[Rule[Choice]]:
    def choice(rules: list[Rule[Choice]], size: int) -> Choice | None:
        return rules[bisect_right(rules, size, key=lambda rule: rule.from_bytes) - 1].choice

    return _without_repeats(
        Rule(size, chosen, why) if (chosen := choice(first, size)) is not None and chosen == choice(second, size)
        else Rule(size) for size in sorted({rule.from_bytes for rule in first + second}))


def _without_repeats(rules: Iterable[Rule[Choice]]) -> list[Rule[Choice]]:
    return [next(run) for _, run in itertools.groupby(rules, key=lambda rule: rule.choice)]
