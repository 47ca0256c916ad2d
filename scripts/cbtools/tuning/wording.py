"""Puts the advice on components into words."""

from ..compare import size_text
from .components import NEGLIGIBLE, Advice
from .comparisons import Sweep
from .open_mpi import ADAPT_ALSO, SERVES


def conclusion(advice: Advice, sweep: Sweep) -> list[str]:
    if not advice.chosen:
        return ["Cannot tell whether another component would be faster; the warnings say why."
                if advice.open_questions else
                f"Nothing to gain: no component saves over {NEGLIGIBLE}% against the default of {sweep.library.name} "
                "at any size measured."]
    measured = {comparison.series.benchmark for comparison in sweep.comparisons}
    measured |= {series.benchmark for series, _, _ in sweep.others}
    if advice.outright:
        names = sorted({comparison.series.benchmark for comparison in sweep.comparisons})
        lines = [f"{advice.outright} wins outright in {', '.join(names)}, so it gets the priority at every size and "
                 "rank count."]
    else:
        lines = ["The best component depends on the case, so HAN's rules choose. The default stays, except in:",
                 *_ranges(advice)]
    faults = sweep.han_faults if advice.outright == "han" else {}
    lines += [f"{name} stays with tuned, since HAN's {name} in {sweep.library.name} {fault.what}."
              for name, fault in faults.items()]
    moved = [*SERVES.get(advice.outright, ()), *ADAPT_ALSO * ("adapt" in advice.chosen)]
    if unmeasured := [name for name in moved if name not in measured and name not in faults]:
        lines.append(f"Not measured, but also moved to {advice.outright or 'adapt'}: {', '.join(unmeasured)}.")
    return lines


def _ranges(advice: Advice) -> list[str]:
    lines = []
    for name, blocks in advice.by_collective.items():
        starts = sorted(blocks)
        # The last block always keeps the default.
        for start, end in zip(starts, starts[1:]):
            ranks = f"{start} to {end - 1}" if end > start + 1 else start
            for rule, following in zip(blocks[start], [*blocks[start][1:], None]):
                if rule.choice:
                    sizes = f", {size_text(rule.from_bytes)} to under {size_text(following.from_bytes)}" \
                        if following else ""
                    lines.append(f"  {name}, {ranks} ranks{sizes}: {rule.choice} ({rule.why})")
    return lines
