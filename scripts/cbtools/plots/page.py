"""Builds one HTML page with the verdicts and every picture that applies. The page has no script and loads nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .. import guidelines
from ..compare import METHOD, Change, Comparison, Estimate, Table, Verdict, arrivals, congestion, size_text, summary
from ..compare import ranking as ranks
from ..compare.formats import Section
from ..compare.model import Ranking
from ..errors import UserError
from ..health.nodes import date_of, follow
from ..results import Launch, Side
from ..results.checks import Check, is_check
from . import canvas, gallery
from .curves import unit_of
from .inputs import Inputs
from .markup import Html, document, grid, image, row, section, tag, warning_list
from .page_check import check_section
from .page_nodes import nodes_section
from .page_trend import take_trend

SEE_WARNINGS = " See the warnings in its section."


def build_page(inputs: Inputs, title: str | None = None) -> str:
    trend, nights = take_trend(inputs)
    names = [side.name for side in inputs.sides]
    title = title or nights
    title = title or (f"{', '.join(names[1:])} against {names[0]}" if len(names) > 1 else ", ".join(names) or "Samples")
    comparison = inputs.comparison
    by_ranks = {picture.title: picture for largest in (False, True) for picture in gallery.by_ranks(inputs, largest)}
    checks = list(check_section(inputs.sides))
    findings = [
        *section("cb_congestion", _congestion(inputs)),
        *section("cb_guidelines", _guidelines(inputs.sides)),
        *section("One message against a window", map(image, gallery.pingpongs(inputs))),
        *_benchmarks(inputs),
        *section("Against the number of ranks", map(image, by_ranks.values())),
        *section("Single iterations", map(image, [*gallery.timelines(inputs), *gallery.distributions(inputs)])),
        *section("Placement", map(image, gallery.placements(inputs))),
    ]
    if not findings and not trend and not checks:
        raise UserError("the files hold nothing to show")
    return document(title, [
        tag("h1", title),
        *section("Nodes", _nodes(inputs.sides)),
        *section("cb_check", checks),
        *section("Trend", trend),
        *section("Arrival patterns", _arrivals(inputs)),
        *section("Verdicts", _verdicts(comparison) if comparison else []),
        *section("Warnings", _warnings(inputs)),
        *section("What differs", _differences(comparison) if comparison else []),
        *findings,
        *section("Launches", _launches(inputs.sides)),
        *section("Method", [tag("p", METHOD)] if comparison else [])])


def _nodes(sides: Sequence[Side]) -> Iterator[Html]:
    """Shows the nodes against the days, if there are checks of several days."""
    checks = [Check(side.name, launch) for side in sides for launch in side.launches if is_check(launch)]
    if len({date_of(check.time) for check in checks if check.time}) > 1 and (cluster := follow(checks)).nodes:
        yield from nodes_section(cluster)


def _verdicts(comparison: Comparison) -> Iterator[Html]:
    if not comparison.tables:
        yield tag("p", "The sides have no benchmark, rank count and size in common.")
        return
    if comparison.rankings:
        yield grid(["Benchmark", "Ranking"],
                   (row(tag("a", ranking.series.title(), href=f"#ranking-{place}"),
                        ranks.summary(ranking) + SEE_WARNINGS * bool(ranking.notes))
                    for place, ranking in enumerate(comparison.rankings)))
    if tables := comparison.unranked:
        yield grid(["Benchmark", "Side", "Verdict", "Largest changes"],
                   (row(tag("a", table.series.title(), href=f"#table-{place}"), table.other,
                        summary(table) + SEE_WARNINGS * bool(table.notes), _extremes(table))
                    for place, table in enumerate(tables)))


def _extremes(table: Table) -> Html:
    """Lists the largest confirmed change in each direction, or the largest of all if none could be tested."""
    changes = [change for change in table.changes if change.verdict in (Verdict.BETTER, Verdict.WORSE)]
    if all(change.verdict is Verdict.TOO_FEW for change in table.changes):
        changes = table.changes
    changes = sorted(changes, key=lambda change: change.percent)
    ends = [change for change in changes[:1] if change.percent < 0]
    ends += [change for change in changes[-1:] if change.percent > 0]
    return tag("div", *(tag("div", f"{size_text(change.bytes)}: {change.words}") for change in ends))


def _warnings(inputs: Inputs) -> Iterator[Html]:
    warnings = inputs.result_warnings + inputs.warnings
    said: dict[str, dict[str, None]] = {}
    for side in inputs.sides:
        for text in (text for launch in side.launches for text in launch.run.get("warnings") or []):
            said.setdefault(str(text), {})[side.name] = None
    warnings += [f"{', '.join(names)}: {text}" for text, names in said.items()]
    yield from warning_list(warnings)


def _differences(comparison: Comparison) -> Iterator[Html]:
    if comparison.differences:
        yield grid(["", *comparison.sides], (row(item.what, *item.values) for item in comparison.differences))
    else:
        yield tag("p", "The files record no difference between the sides.")


def _shown(part: Section) -> Iterator[Html]:
    yield tag("p", tag("strong", part.title))
    yield grid(part.grid[0], (row(*cells) for cells in part.grid[1:]), "numbers only" * (part.numbers > 1))
    if part.summary:
        yield tag("p", part.summary)


def _congestion(inputs: Inputs) -> Iterator[Html]:
    if congestion.has_congestion(inputs.sides):
        document = congestion.report(inputs.sides).document
        yield from warning_list(document.warnings)
        yield from (html for part in document.sections for html in _shown(part))
        yield from map(image, gallery.under_load(inputs))
        yield tag("p", document.method)


def _arrivals(inputs: Inputs) -> Iterator[Html]:
    tables = arrivals.tables(inputs.sides, inputs.wanted)
    for table in tables:
        *details, last = arrivals.sections(table)
        yield from _shown(last)
        yield from map(image, gallery.arrival_picture(inputs, table))
        if details:
            yield tag("details", tag("summary", "Each size"), *(html for part in details for html in _shown(part)))
    if tables:
        yield tag("p", arrivals.LEGEND)


def _guidelines(sides: Sequence[Side]) -> Iterator[Html]:
    launches = [(side, found) for side in sides for found in guidelines.findings(side.launches)]
    for side, found in launches:
        yield tag("h3", f"{side.name}: {found.title}")
        yield tag("p", tag("strong", found.summary))
        if found.ranked:
            yield grid([*guidelines.HEADINGS[:-1], "Fastest rival"],
                       (row(*each.cells) for each in found.ranked), "rivals")
        if found.comparisons:
            rows = (row(*each.cells, each.verdict, style="worse" * each.violation) for each in found.comparisons)
            yield tag("details", tag("summary", "Every comparison"),
                      grid([*guidelines.HEADINGS, "Verdict"], rows, "rivals"))
        if found.skipped:
            yield tag("details", tag("summary", "Skipped"), tag("ul", *(tag("li", text) for text in found.skipped)))
    if launches:
        yield tag("p", guidelines.legend([found for _, found in launches]))


def _benchmarks(inputs: Inputs) -> Iterator[Html]:
    pictures = [*gallery.by_size(inputs), *gallery.changes(inputs)]
    tables = inputs.comparison.unranked if inputs.comparison else []
    rankings = inputs.comparison.rankings if inputs.comparison else []
    every_series = {picture.series for picture in pictures if picture.series}
    every_series.update(series for series, _ in gallery.all_series(inputs))
    for series in sorted(every_series, key=lambda item: item.order()):
        yield tag("h2", series.title())
        ranked = [(place, ranking) for place, ranking in enumerate(rankings) if ranking.series == series]
        for place, ranking in ranked:
            yield from _ranking(place, ranking)
        own = [(place, table) for place, table in enumerate(tables) if table.series == series]
        for place, table in own:
            yield tag("p", tag("strong", f"{table.other}:"), summary(table), id=f"table-{place}")
            yield from warning_list(table.notes)
        yield from (image(picture) for picture in pictures if picture.series == series)
        yield from (_changes(table) for _, table in own)
        shown = {name for _, table in own for name in (table.base, table.other)}
        shown.update(name for _, ranking in ranked for name in ranking.sides)
        for side, found in zip(inputs.sides, inputs.estimates):
            if series in found and side.name not in shown:
                metric, points = found[series]
                headings = ["Size", f"{metric.label.capitalize()} ({unit_of(metric)})", "95% confidence interval",
                            "Launches"]
                rows = (_estimate(size, points[size]) for size in sorted(points))
                yield tag("details", tag("summary", f"Results: {side.name}"), grid(headings, rows, "numbers only"))


def _ranking(place: int, ranking: Ranking) -> Iterator[Html]:
    yield tag("p", tag("strong", ranks.summary(ranking)), id=f"ranking-{place}")
    yield from warning_list(ranking.notes)
    headings, *lines = ranks.grid(ranking)
    rows = []
    for size, cells in zip(ranking.places, lines):
        best = ranks.winner(ranking, size)
        styles = ["", *("better" * (side == best) for side in ranking.sides), ""]
        rows.append(tag("tr", *(tag("td", cell, class_=style) for cell, style in zip(cells, styles))))
    yield grid(headings, rows, "numbers")
    better = "More" if ranking.metric.higher_is_better else "Less"
    yield tag("p", f"{better} {ranking.metric.label} is better. {ranks.LEGEND}")


def _estimate(size: int, point: Estimate) -> Html:
    bounds = "" if point.low is None or point.high is None else (
        f"{canvas.number(point.low)} to {canvas.number(point.high)}")
    return row(size_text(size), canvas.number(point.value), bounds, str(point.launches))


def _changes(table: Table) -> Html:
    unit = unit_of(table.metric)
    headings = ["Size", f"{table.base} ({unit})", f"{table.other} ({unit})", "Launches",
                f"Change in {table.metric.label}", "95% confidence interval", "Verdict"]
    return tag("details", tag("summary", f"Results: {table.other} against {table.base}"),
               grid(headings, map(_change, table.changes), "numbers"))


def _change(change: Change) -> Html:
    bounds = "" if change.low is None or change.high is None else f"{change.low:+.1f}% to {change.high:+.1f}%"
    return row(size_text(change.bytes), canvas.number(change.base.value), canvas.number(change.other.value),
               f"{change.base.launches}, {change.other.launches}", f"{change.percent:+.1f}%", bounds, change.words,
               style={Verdict.BETTER: "better", Verdict.WORSE: "worse"}.get(change.verdict, ""))


def _some(values: Iterable[object]) -> str:
    distinct = list(dict.fromkeys(str(value) for value in values if value))
    return ", ".join(distinct[:8]) + (f" and {len(distinct) - 8} more" if len(distinct) > 8 else "")


def _outcome(launch: Launch) -> str:
    if launch.invalid:
        return "failed validation"
    if launch.from_log:
        return "from logs"
    if launch.from_csv:
        return "from CSV"
    return {0: "complete", None: "killed"}.get(launch.status, f"ended with status {launch.status}")


def _facts(launches: Sequence[Launch]) -> dict[str, str]:
    dates = sorted(str(launch.run["date"]) for launch in launches if launch.run.get("date"))
    return {
        "Launches": ", ".join(f"{count} {what}" for what, count in Counter(map(_outcome, launches)).items()),
        "Dates (UTC)": " to ".join(dict.fromkeys(dates[:1] + dates[-1:])),
        "Hosts": _some(host for launch in launches for host in launch.hosts),
        "MPI library": _some(launch.run.get("mpi") for launch in launches),
        "Path": _some(launch.transport.get("path") for launch in launches),
        "Labels": _some(f"{key}={value}" for launch in launches for key, value in launch.labels.items()),
        "Version": _some(launch.run.get("version") for launch in launches),
    }


def _launches(sides: Sequence[Side]) -> Iterator[Html]:
    if facts := [_facts(side.launches) for side in sides]:
        yield grid(["", *(side.name for side in sides)],
                   (row(what, *(side[what] for side in facts)) for what in facts[0]
                    if any(side[what] for side in facts)))
