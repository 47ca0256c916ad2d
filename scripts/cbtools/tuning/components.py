"""What to install after a sweep of components: priorities, HAN's rules, or nothing."""

from dataclasses import dataclass, field

from ..compare import Change, Verdict, size_text
from ..compare.statistics import MIN_LAUNCHES
from .contests import Contest, Sweep
from .open_mpi import ADAPT_ALSO, SERVES, han_bytes
from .rules import Blocks, Findings, by_ranks, by_size, winner

# Per cent. A difference that is known to be smaller is neither a gain nor a loss.
NEGLIGIBLE = 5


@dataclass
class Advice:
    """With no settings and no doubts, there is nothing to gain."""

    outright: str = ""  # the component that gets the priority
    by_collective: dict[str, Blocks[str]] = field(default_factory=dict)  # or else HAN's rules
    doubts: list[str] = field(default_factory=list)  # where a gain is neither taken nor ruled out

    @property
    def chosen(self) -> set[str]:
        in_rules = {rule.choice for blocks in self.by_collective.values() for rules in blocks.values()
                    for rule in rules}
        return {name for name in (self.outright, *in_rules) if name}


def advise(sweep: Sweep, between_ranks: bool) -> Advice:
    # What a component spoils, or fails in, besides the collectives of the contests.
    spoils = sweep.failed | {(rival, series.benchmark) for series, rival, change in sweep.others
                             if change.verdict is Verdict.WORSE}
    for name in SERVES:
        if all(name != rival for rival, _ in spoils) and _wins_outright(name, sweep):
            return Advice(outright=name, doubts=sweep.doubts)

    barred = {"adapt": f"it also takes {name}, where it is worse or failed"
              for name in ADAPT_ALSO if ("adapt", name) in spoils}
    evidence: dict[str, dict[int, dict[int, Findings[str]]]] = {}
    for contest in sweep.contests:
        sizes = evidence.setdefault(contest.series.benchmark, {}).setdefault(contest.series.ranks or 1, {})
        for size, found in contest.sizes.items():
            usable = {name: change for name, change in found.items() if contest.suits_han and name not in barred}
            sizes.setdefault(han_bytes(contest.series, size), []).append(usable)
    advice = Advice(doubts=list(sweep.doubts))
    for name, measured in evidence.items():
        counts = {ranks or 1 for benchmark, ranks in sweep.launched if benchmark == name}
        swept = {ranks: by_size(measured.get(ranks, {}), name == "barrier") for ranks in counts}
        if blocks := by_ranks(swept, between_ranks):
            advice.by_collective[name] = blocks
    for contest in sweep.contests:
        sizes = evidence[contest.series.benchmark][contest.series.ranks or 1]
        kept = [found for size, found in contest.sizes.items()
                if winner(size, sizes[han_bytes(contest.series, size)]).choice is None]
        advice.doubts += _gains_left(contest, kept, barred)
    advice.doubts += [f"{series.title()}: {rival} is better at some sizes, but no rule can choose it there"
                      for series, rival, change in sweep.others if change.verdict is Verdict.BETTER]
    return advice


def _wins_outright(name: str, sweep: Sweep) -> bool:
    """It wins somewhere in every series, and elsewhere is known to lose next to nothing."""
    def harmless(found: dict[str, Change]) -> bool:
        change = found.get(name)
        return change is not None and (change.verdict is Verdict.BETTER or change.verdict is Verdict.UNCLEAR
                                       and change.high is not None and change.high <= NEGLIGIBLE)

    if name == "han" and any(contest.series.benchmark in sweep.han_faults for contest in sweep.contests):
        return False
    return bool(sweep.contests) and all(
        all(map(harmless, contest.sizes.values()))
        and {winner(size, [found]).choice for size, found in contest.sizes.items()} - {None} == {name}
        for contest in sweep.contests)


def _gains_left(contest: Contest, kept: list[dict[str, Change]], barred: dict[str, str]) -> list[str]:
    """`kept` is what was found at the sizes that keep the default."""
    doubts = []
    for name in SERVES:
        changes = [found[name] for found in kept if name in found]
        if any(change.verdict is Verdict.TOO_FEW for change in changes):
            doubts.append(f"too few launches of {name} or of the default; a verdict needs at least {MIN_LAUNCHES}")
        elif any(change.verdict is Verdict.BETTER for change in changes):
            reason = barred.get(name) or (
                "not under every mapping and datatype; see --mapping. Arrival patterns count too; see --arrival"
                if contest.suits_han else
                "only HAN can choose by size, and it needs several nodes with several ranks on each")
            doubts.append(f"{name} is better at some sizes, but {reason}")
        elif gains := [(-low, change.bytes) for change in changes if change.verdict is Verdict.UNCLEAR
                       and (low := -100 if change.low is None else change.low) < -NEGLIGIBLE]:
            most, size = max(gains)
            doubts.append(f"{name} is undecided at {len(gains)} size(s), and may take up to {most:.0f}% less time at "
                          f"{size_text(size)}; that needs more launches")
    return [f"{contest.series.title()}: {doubt}" for doubt in doubts]
