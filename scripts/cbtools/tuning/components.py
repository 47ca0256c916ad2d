"""Decides what to install after a sweep of components: priorities, HAN's rules, or nothing."""

from dataclasses import dataclass, field

from ..compare import Change, Verdict, size_text
from ..compare.statistics import MIN_LAUNCHES
from .comparisons import Comparison, Sweep
from .open_mpi import ADAPT_ALSO, SERVES, han_bytes
from .rules import Blocks, Findings, by_ranks, by_size, winner

# In per cent. A difference that is known to be smaller is not worth a change of settings, and does no harm.
NEGLIGIBLE = 5


@dataclass
class Advice:
    """The settings to install. If there are none and no questions are open, there is nothing to gain."""

    outright: str = ""  # the component that gets the priority
    by_collective: dict[str, Blocks[str]] = field(default_factory=dict)  # HAN's rules, if no component wins outright
    # the cases in which a gain is neither confirmed nor ruled out
    open_questions: list[str] = field(default_factory=list)

    @property
    def chosen(self) -> set[str]:
        in_rules = {rule.choice for blocks in self.by_collective.values() for rules in blocks.values()
                    for rule in rules}
        return {name for name in (self.outright, *in_rules) if name}


def advise(sweep: Sweep, between_ranks: bool) -> Advice:
    # The benchmarks in which a component failed, or is slower although no rule can choose a component for them.
    harmed = sweep.failed | {(rival, series.benchmark) for series, rival, change in sweep.others
                             if change.verdict is Verdict.WORSE}
    for name in SERVES:
        if all(name != rival for rival, _ in harmed) and _wins_outright(name, sweep):
            return Advice(outright=name, open_questions=sweep.open_questions)

    excluded = {"adapt": f"it also takes {name}, where it is worse or failed"
                for name in ADAPT_ALSO if ("adapt", name) in harmed}
    evidence: dict[str, dict[int, dict[int, Findings[str]]]] = {}
    for comparison in sweep.comparisons:
        sizes = evidence.setdefault(comparison.series.benchmark, {}).setdefault(comparison.series.ranks or 1, {})
        for size, found in comparison.sizes.items():
            usable = {name: change for name, change in found.items() if comparison.suits_han and name not in excluded}
            sizes.setdefault(han_bytes(comparison.series, size), []).append(usable)
    advice = Advice(open_questions=list(sweep.open_questions))
    for name, measured in evidence.items():
        counts = {ranks or 1 for benchmark, ranks in sweep.launched if benchmark == name}
        swept = {ranks: by_size(measured.get(ranks, {}), name == "barrier") for ranks in counts}
        if blocks := by_ranks(swept, between_ranks):
            advice.by_collective[name] = blocks
    for comparison in sweep.comparisons:
        sizes = evidence[comparison.series.benchmark][comparison.series.ranks or 1]
        kept = [found for size, found in comparison.sizes.items()
                if winner(size, sizes[han_bytes(comparison.series, size)]).choice is None]
        advice.open_questions += _gains_left(comparison, kept, excluded)
    advice.open_questions += [f"{series.title()}: {rival} is better at some sizes, but no rule can choose it there"
                              for series, rival, change in sweep.others if change.verdict is Verdict.BETTER]
    return advice


def _wins_outright(name: str, sweep: Sweep) -> bool:
    """Returns whether the component wins at some size of every series, and is known to lose little at the others."""
    def harmless(found: dict[str, Change]) -> bool:
        change = found.get(name)
        return change is not None and (change.verdict is Verdict.BETTER or change.verdict is Verdict.UNCLEAR
                                       and change.high is not None and change.high <= NEGLIGIBLE)

    if name == "han" and any(comparison.series.benchmark in sweep.han_faults for comparison in sweep.comparisons):
        return False
    return bool(sweep.comparisons) and all(
        all(map(harmless, comparison.sizes.values()))
        and {winner(size, [found]).choice for size, found in comparison.sizes.items()} - {None} == {name}
        for comparison in sweep.comparisons)


def _gains_left(comparison: Comparison, kept: list[dict[str, Change]], excluded: dict[str, str]) -> list[str]:
    """Says why possible gains were not taken. `kept` holds the changes at the sizes that keep the default."""
    open_questions = []
    for name in SERVES:
        changes = [found[name] for found in kept if name in found]
        if any(change.verdict is Verdict.TOO_FEW for change in changes):
            open_questions.append(f"too few launches of {name} or of the default; a verdict needs at least "
                                  f"{MIN_LAUNCHES}")
        elif any(change.verdict is Verdict.BETTER for change in changes):
            reason = excluded.get(name) or (
                "not under every mapping and datatype; see --mapping. Arrival patterns count too; see --arrival"
                if comparison.suits_han else
                "only HAN can choose by size, and it needs several nodes with several ranks on each")
            open_questions.append(f"{name} is better at some sizes, but {reason}")
        elif gains := [(-low, change.bytes) for change in changes if change.verdict is Verdict.UNCLEAR
                       and (low := -100 if change.low is None else change.low) < -NEGLIGIBLE]:
            largest_gain, size = max(gains)
            open_questions.append(f"{name} is undecided at {len(gains)} size(s), and may take up to "
                                  f"{largest_gain:.0f}% less time at {size_text(size)}; that needs more launches")
    return [f"{comparison.series.title()}: {question}" for question in open_questions]
