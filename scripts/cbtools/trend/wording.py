"""Puts a trend into words and tables, for the terminal and the page."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ..compare.formats import aligned
from ..compare.wording import size_text, sizes_text, value_text
from ..results.text import printable
from .history import History, Trend
from .levels import LASTING_NIGHTS, MIN_STEP_PCT
from .losses import failures
from .nights import gaps
from .setup import is_recorded
from .steps import Step

METHOD = ("A night's result is the median of its launches. A step is a change of level, of at least "
          f"{MIN_STEP_PCT}%, that the noise between nights cannot explain (Student's t, corrected for the number of "
          f"sizes and nights, and for correlation between nights). It is lasting once {LASTING_NIGHTS} nights have "
          f"shown it, after {LASTING_NIGHTS} on the old level. One or two nights that stand out and then go back "
          "are odd nights.")
# More columns would leave no room for the notes in the table of nights.
_MAX_SIZES = 4

Pairs = Mapping[int, tuple[float, float]]  # by size: the old result and the new


@dataclass(frozen=True)
class Finding:
    headline: str
    details: list[str]
    tone: str = ""  # "better", "worse" or "warning"


def span(trend: Trend) -> str:
    first, last = trend.nights[0].name, trend.nights[-1].name
    return f"{len(trend.nights)} nights, {first} to {last}" if len(trend.nights) > 1 else f"1 night, {first}"


def largest(pairs: Pairs) -> int:
    """Returns the size with the largest change."""
    return max(pairs, key=lambda size: max(pairs[size]) / min(pairs[size]))


def is_worse(history: History, step: Step) -> bool:
    old, new = step.levels[largest(step.levels)]
    return (new > old) != history.metric.higher_is_better


def _sizes(history: History, chosen: Collection[int]) -> str:
    sizes = history.sizes()
    if len(chosen) == len(sizes):
        return " at every size" * (len(sizes) > 1)
    return f" at {sizes_text(chosen, sizes)}"


def _amount(history: History, pairs: Pairs) -> str:
    """Returns a text such as "20% to 35% more time at 1 KiB to 1 MiB"."""
    parts = []
    for word, sign in ("more", 1), ("less", -1):
        percents = {size: sign * 100 * (new / old - 1) for size, (old, new) in pairs.items() if sign * (new - old) > 0}
        if percents:
            ends = dict.fromkeys(f"{end(percents.values()):.0f}%" for end in (min, max))
            parts.append(f"{' to '.join(ends)} {word} {history.metric.name}{_sizes(history, percents)}")
    return "; ".join(parts) or "no change"


def _set_up(trend: Trend, history: History, nights: list[int]) -> Iterator[str]:
    changed = [(night, item) for night in nights for item in history.altered.get(night, [])]
    for night, item in changed:
        others = sum(any(each.what == item.what for each in items) for items in history.altered.values()) - 1
        yield (f"changed on {trend.nights[night].name}: {item.what}: {item.how}"
               + f" (this changed on {others} other nights too)" * (others > 1))
    if not changed:
        recorded = all(is_recorded(history.samples[night].launches) for night in nights)
        yield "nothing changed in the recorded set-up" if recorded else "the files do not record the set-up"


def _step(trend: Trend, history: History, step: Step) -> Finding:
    name, size = trend.nights[step.night].name, largest(step.levels)
    old, new = step.levels[size]
    details = [f"largest at {size_text(size)}: {value_text(old)} -> {value_text(new)} {history.metric.unit}"]
    first, last = (trend.nights[step.candidates[end]] for end in (0, -1))
    if first is not last:
        details.append(f"it may have begun on any night from {first.name} to {last.name}")
    before = max(night for night in history.samples if night < step.night)
    if (trend.nights[step.night].day - trend.nights[before].day).days > 1:
        details.append(f"the last results before it are of {trend.nights[before].name}")
    if step.gradual:
        details.append("it may be a gradual drift: a straight line fits these nights better than a step")
    details += _set_up(trend, history, step.candidates)
    worse = is_worse(history, step)
    way, kind = "worse" if worse else "better", "a lasting step" if step.lasting else "not yet known to last"
    return Finding(f"{way} from {name}, {kind}: {_amount(history, step.levels)}", details,
                   way if step.lasting else "warning")


def findings(trend: Trend, history: History) -> list[Finding]:
    found = [_step(trend, history, step) for step in history.findings.steps]
    visible = history.findings.visible_pct
    if not found and (visible is None or len(history.samples) < 2 * LASTING_NIGHTS):
        measured = max(Counter(size for sample in history.samples.values() for size in sample.values).values())
        found.append(Finding(f"cannot tell: a lasting step takes {2 * LASTING_NIGHTS} nights to show, and only "
                             f"{measured} {'has' if measured == 1 else 'have'} results", [], "warning"))
    elif not found:
        found.append(Finding(f"no step found; one of less than about {visible:.0f}% could go unseen", []))
    if (last := max(history.samples)) < len(trend.nights) - 1:
        found.append(Finding(f"missing since {trend.nights[last + 1].name}", [], "warning"))
    elif last in history.problems:
        found.append(Finding(f"on {trend.nights[last].name}: {'; '.join(history.problems[last])}", [], "warning"))
    return found


def troubles(trend: Trend) -> list[str]:
    """Returns the warnings, including the nights on which launches failed, benchmarks were missing or nothing ran."""
    found = [(first, f"{first}{f' to {last}' * (last > first)}: no results") for first, last in gaps(trend.nights)]
    for number, night in enumerate(trend.nights):
        texts = failures(night.launches, with_first=True)
        missing = [history.title() for history in trend.histories
                   if number in history.problems and number not in history.samples]
        if missing:
            texts.append(f"missing: {'; '.join(missing[:6])}" + f" and {len(missing) - 6} more" * (len(missing) > 6))
        found += [(night.day, f"{night.name}: {text}") for text in texts]
    return trend.warnings + [text for _, text in sorted(found, key=lambda item: item[0])]


def shown_sizes(history: History) -> list[int]:
    """Chooses the sizes at which the steps are largest, lasting steps first, and then the ends and the middle."""
    sizes, found = history.sizes(), history.findings
    telling = [largest(step.levels) for step in sorted(found.steps, key=lambda step: not step.lasting)]
    wanted = list(dict.fromkeys([*telling, sizes[-1], sizes[0], sizes[len(sizes) // 2]]))
    return sorted(wanted[:_MAX_SIZES])


def grid(trend: Trend, history: History) -> list[list[str]]:
    """Returns the headings, and a row for each night since the first that has results."""
    sizes = shown_sizes(history)
    rows = [["Night", "Launches", *(f"{size_text(size)} ({history.metric.unit})" for size in sizes), "Notes"]]
    for night in range(min(history.samples), len(trend.nights)):
        notes = [f"{'lasting step' if step.lasting else 'step, not yet known to last'}: "
                 f"{'worse' if is_worse(history, step) else 'better'}"
                 for step in history.findings.steps if step.night == night]
        if odd := history.findings.odd.get(night):
            notes.append(f"odd night: {_amount(history, odd)}")
        notes += history.problems.get(night, [])
        notes += [f"{item.what}: {item.how}" for item in history.altered.get(night, [])]
        results = [history.result(night, size) for size in sizes]
        rows.append([trend.nights[night].name,
                     str(len(history.samples[night].launches) if night in history.samples else 0),
                     *("-" if result is None else value_text(result) for result in results), "; ".join(notes)])
    return rows


def as_text(trend: Trend) -> str:
    lines = [span(trend), *(f"warning: {text}" for text in troubles(trend))]
    for history in trend.histories:
        lines += ["", history.title()]
        for finding in findings(trend, history):
            lines += [f"  {finding.headline}", *(f"    {text}" for text in finding.details)]
    for history in trend.histories:
        rows, metric = grid(trend, history), history.metric
        lines += ["", f"{history.title()} ({metric.label}; {'more' if metric.higher_is_better else 'less'} is better)",
                  *aligned(rows, len(rows[0]) - 1)]
    return "".join(printable(line) + "\n" for line in [*lines, "", *textwrap.wrap(METHOD, 100)])
