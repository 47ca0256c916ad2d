"""Puts sizes, results and changes into words."""

from collections.abc import Container, Iterable

from ..results import Metric
from .model import Table, Verdict
from .statistics import MIN_LAUNCHES, MAX_LAUNCHES_ADVISED

# From this factor on, a change is also given as a factor.
_MIN_FACTOR = 2


def size_text(size: int) -> str:
    for shift, unit in (30, "GiB"), (20, "MiB"), (10, "KiB"):
        if size and size % (1 << shift) == 0:
            return f"{size >> shift} {unit}"
    return f"{size} B"


def change_text(name: str, metric: Metric, percent: float) -> str:
    verb = "has" if metric.higher_is_better else "takes"
    if abs(percent) < 0.05:
        return f"{name} {verb} the same {metric.name}"
    amount = f"{abs(percent):.0f}" if abs(percent) >= 1.5 and not -100 < percent <= -99.5 else f"{abs(percent):.1f}"
    return f"{name} {verb} {amount}% {'more' if percent > 0 else 'less'} {metric.name}{_factor_text(metric, percent)}"


def _factor_text(metric: Metric, percent: float) -> str:
    """A large change is hard to picture in per cent: 87% less time is 7.7 times faster."""
    ratio = 1 + percent / 100
    if ratio <= 0 or 1 / _MIN_FACTOR < ratio < _MIN_FACTOR:
        return ""
    return f" ({max(ratio, 1 / ratio):.1f} times {'faster' if (ratio > 1) == metric.higher_is_better else 'slower'})"


def value_text(value: float) -> str:
    return f"{value:.3f}" if value < 1 else f"{value:.2f}"


def percent_text(value: float) -> str:
    return f"{value:+.1f}%" if value < 1e5 else f"{value:+.0e}%"


def sizes_text(chosen: Container[int], sizes: Iterable[int]) -> str:
    """Lists the chosen sizes, joining those that are neighbours in `sizes`, as in "4 B, 1 KiB to 8 KiB"."""
    runs: list[list[int]] = [[]]
    for size in sorted(sizes):
        if size in chosen:
            runs[-1].append(size)
        elif runs[-1]:
            runs.append([])
    return ", ".join(size_text(run[0]) + (f" to {size_text(run[-1])}" if len(run) > 1 else "") for run in runs if run)


def launches_text(count: int | None) -> str:
    return f"about {count} launches a side" if count else f"more than {MAX_LAUNCHES_ADVISED} launches a side"


def _sizes(table: Table, verdict: Verdict) -> str:
    return sizes_text({change.bytes for change in table.changes if change.verdict is verdict},
                      (change.bytes for change in table.changes))


def _cannot_tell(table: Table) -> str:
    tested = [(change, change.contrast) for change in table.changes if change.contrast]
    ends = [end for change, _ in tested for end in (change.low, change.high) if end is not None]
    clearest, contrast = max(tested, key=lambda pair: abs(pair[1].difference) / pair[1].error)
    text = (f"Cannot tell {table.base} and {table.other} apart: changes from {percent_text(min(ends))} to "
            f"{percent_text(max(ends))} may hide in the noise.")
    if abs(clearest.percent) < 0.05:
        return text
    needed = contrast.launches_to_confirm(abs(contrast.difference), len(tested) * table.looks)
    return (f"{text} If the {percent_text(clearest.percent)} at {size_text(clearest.bytes)} is real, "
            f"{launches_text(needed)} would confirm it.")


def summary(table: Table) -> str:
    """Returns the sentence below a table, which says where the other side is better or worse."""
    untested = [change for change in table.changes if change.verdict is Verdict.TOO_FEW]
    if len(untested) == len(table.changes):
        fewest = max(min(change.base.launches, change.other.launches) for change in untested)
        launches = "one launch allows" if fewest == 1 else f"{fewest} launches allow"
        return f"These changes may be noise: {launches} no verdict. Run each side at least {MIN_LAUNCHES} times."
    parts = [f"{verdict.value} at {sizes}" for verdict in (Verdict.BETTER, Verdict.WORSE)
             if (sizes := _sizes(table, verdict))]
    text = f"Against {table.base}, {table.other} is {'; '.join(parts)}." if parts else _cannot_tell(table)
    return text + (f" Too few launches for a verdict at {_sizes(table, Verdict.TOO_FEW)}." if untested else "")
