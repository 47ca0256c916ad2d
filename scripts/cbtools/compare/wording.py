"""Changes in words."""

from ..results import Metric
from .model import Change, Table, Verdict
from .statistics import MIN_LAUNCHES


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
    return f"{name} {verb} {amount}% {'more' if percent > 0 else 'less'} {metric.name}"


def _sizes(changes: list[Change], verdict: Verdict) -> str:
    """Runs of neighbouring sizes, as in "4 B, 1 KiB to 8 KiB"."""
    runs: list[list[int]] = []
    for index, change in enumerate(changes):
        if change.verdict is verdict:
            if index == 0 or changes[index - 1].verdict is not verdict:
                runs.append([])
            runs[-1].append(change.bytes)
    return ", ".join(size_text(run[0]) + (f" to {size_text(run[-1])}" if len(run) > 1 else "") for run in runs)


def summary(table: Table) -> str:
    untested = [change for change in table.changes if change.verdict is Verdict.TOO_FEW]
    if len(untested) == len(table.changes):
        fewest = max(min(change.base.launches, change.other.launches) for change in untested)
        launches = "one launch allows" if fewest == 1 else f"{fewest} launches allow"
        return f"These changes may be noise: {launches} no verdict. Run each side at least {MIN_LAUNCHES} times."
    parts = [f"{verdict.value} at {sizes}" for verdict in (Verdict.BETTER, Verdict.WORSE)
             if (sizes := _sizes(table.changes, verdict))]
    text = (f"Against {table.base}, {table.other} is {'; '.join(parts)}." if parts
            else f"No difference between {table.base} and {table.other} is confirmed.")
    return text + (f" Too few launches for a verdict at {_sizes(table.changes, Verdict.TOO_FEW)}." if untested else "")
