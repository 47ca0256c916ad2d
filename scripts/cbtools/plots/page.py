"""One HTML page with the verdicts and every picture that applies. It has no script and loads nothing."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from .. import guidelines
from ..compare import METHOD, Change, Comparison, Estimate, Table, Verdict, size_text, summary
from ..errors import UserError
from ..results import Launch, Side
from . import canvas, gallery
from .curves import unit_of
from .inputs import Inputs

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 62em; margin: 2em auto;
       padding: 0 1em; overflow-wrap: break-word; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc; }
img { display: block; width: 100%; max-width: 56em; margin: 1em 0; }
a { color: #005a8e; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; margin: .6em 0; font-variant-numeric: tabular-nums; }
th, td { padding: .25em .7em; border-bottom: 1px solid #e4e4e4; text-align: left; vertical-align: top; }
th { background: #f4f4f4; }
.figures :is(th, td):not(:last-child), .figures.only :is(th, td) { text-align: right; white-space: nowrap; }
.rivals :is(th, td):nth-child(n+2):nth-child(-n+6) { text-align: right; white-space: nowrap; }
.better { background: #e0f1fa; }
.worse { background: #fde9dc; }
.warnings { background: #fff7dc; border-left: 4px solid #e69f00; padding: .6em 1em .6em 2em; }
summary { cursor: pointer; margin: .4em 0; }
"""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
MOST_WARNINGS = 20


class Html(str):
    """Text that is markup already. Any other text is escaped on its way into the page."""


def _tag(name: str, *children: str, **attributes: str) -> Html:
    pairs = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items() if value)
    inside = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{pairs}>" + ("" if name == "img" else f"{inside}</{name}>") + "\n" * (name != "a"))


def _table(headings: Sequence[str], rows: Iterable[Html], style: str = "") -> Html:
    head = _tag("tr", *(_tag("th", heading) for heading in headings))
    return _tag("div", _tag("table", head, *rows, class_=style), class_="wide")


def _row(*cells: str, style: str = "") -> Html:
    return _tag("tr", *(_tag("td", cell) for cell in cells), class_=style)


def _image(picture: gallery.Picture) -> Html:
    """As an image and not inline, so that the pictures' ids and styles stay apart."""
    data = b64encode(canvas.render(picture.draw(), "svg")).decode()
    return _tag("img", alt=picture.title, src=f"data:image/svg+xml;base64,{data}")


def _section(heading: str, parts: Iterable[Html]) -> list[Html]:
    content = list(parts)
    return [_tag("h2", heading), *content] if content else []


def build_page(inputs: Inputs, title: str | None = None) -> str:
    names = [side.name for side in inputs.sides]
    title = title or (f"{', '.join(names[1:])} against {names[0]}" if len(names) > 1 else ", ".join(names) or "Samples")
    comparison = inputs.comparison
    by_ranks = {picture.title: picture for largest in (False, True) for picture in gallery.by_ranks(inputs, largest)}
    findings = [
        *_section("cb_check", [*_checks(inputs.sides), *map(_image, gallery.matrices(inputs))]),
        *_section("cb_guidelines", _guidelines(inputs.sides)),
        *_benchmarks(inputs),
        *_section("Against the number of ranks", map(_image, by_ranks.values())),
        *_section("Single rounds", map(_image, [*gallery.timelines(inputs), *gallery.distributions(inputs)])),
        *_section("Placement", map(_image, gallery.placements(inputs))),
    ]
    if not findings:
        raise UserError("the files hold nothing to show")
    body = _tag(
        "body", _tag("h1", title),
        *_section("Verdicts", _verdicts(comparison) if comparison else []),
        *_section("Warnings", _warnings(inputs)),
        *_section("What differs", _differences(comparison) if comparison else []),
        *findings,
        *_section("Launches", _launches(inputs.sides)),
        *_section("Method", [_tag("p", METHOD)] if comparison else []))
    return ('<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'{_tag("title", title)}<style>{STYLE}</style>\n</head>\n{body}</html>\n')


def _verdicts(comparison: Comparison) -> Iterator[Html]:
    if not comparison.tables:
        yield _tag("p", "The sides have no benchmark, rank count and size in common.")
        return
    yield _table(["Benchmark", "Side", "Verdict", "Largest changes"],
                 (_row(_tag("a", table.series.title(), href=f"#table-{place}"), table.other,
                       summary(table) + " See the warnings in its section." * bool(table.notes), _extremes(table))
                  for place, table in enumerate(comparison.tables)))


def _extremes(table: Table) -> Html:
    """The largest each way among the confirmed changes; or among all, if none could be tested."""
    changes = [change for change in table.changes if change.verdict in (Verdict.BETTER, Verdict.WORSE)]
    if all(change.verdict is Verdict.TOO_FEW for change in table.changes):
        changes = table.changes
    changes = sorted(changes, key=lambda change: change.percent)
    ends = [change for change in changes[:1] if change.percent < 0]
    ends += [change for change in changes[-1:] if change.percent > 0]
    return _tag("div", *(_tag("div", f"{size_text(change.bytes)}: {change.words}") for change in ends))


def _warnings(inputs: Inputs) -> Iterator[Html]:
    warnings = inputs.doubts + inputs.warnings
    said: dict[str, dict[str, None]] = {}
    for side in inputs.sides:
        for text in (text for launch in side.launches for text in launch.run.get("warnings") or []):
            said.setdefault(str(text), {})[side.name] = None
    warnings += [f"{', '.join(names)}: {text}" for text, names in said.items()]
    items = [_tag("li", text) for text in dict.fromkeys(warnings)]
    if items:
        yield _tag("ul", *items[:MOST_WARNINGS], class_="warnings")
    if rest := items[MOST_WARNINGS:]:
        yield _tag("details", _tag("summary", f"{len(rest)} more"), _tag("ul", *rest, class_="warnings"))


def _differences(comparison: Comparison) -> Iterator[Html]:
    if comparison.differences:
        yield _table(["", *comparison.sides], (_row(item.what, *item.values) for item in comparison.differences))
    else:
        yield _tag("p", "The files record no difference between the sides.")


def _checks(sides: Sequence[Side]) -> Iterator[Html]:
    """Of each side's last check, which the matrix shows."""
    for side in sides:
        for launch in [launch for launch in side.launches if launch.of_type("pair", "retest")][-1:]:
            results = [str(record.get("result")).upper() for record in launch.of_type("verdict")]
            lacking = "a CSV file has no verdict" if launch.from_csv else "no verdict; it ended early"
            yield _tag("p", _tag("strong", f"{side.name}: {results[-1] if results else lacking}"))
            if texts := [str(record["text"]) for record in launch.of_type("finding", "ladder") if record.get("text")]:
                yield _tag("ul", *(_tag("li", text) for text in texts))


def _guidelines(sides: Sequence[Side]) -> Iterator[Html]:
    launches = [(side, found) for side in sides for found in guidelines.findings(side.launches)]
    for side, found in launches:
        yield _tag("h3", f"{side.name}: {found.title}")
        yield _tag("p", _tag("strong", found.summary))
        if found.ranked:
            yield _table([*guidelines.HEADINGS[:-1], "Fastest rival"],
                         (_row(*each.cells) for each in found.ranked), "rivals")
        if found.comparisons:
            rows = (_row(*each.cells, each.verdict, style="worse" * each.violation) for each in found.comparisons)
            yield _tag("details", _tag("summary", "Every comparison"),
                       _table([*guidelines.HEADINGS, "Verdict"], rows, "rivals"))
        if found.skipped:
            yield _tag("details", _tag("summary", "Skipped"), _tag("ul", *(_tag("li", text) for text in found.skipped)))
    if launches:
        yield _tag("p", guidelines.LEGEND)


def _benchmarks(inputs: Inputs) -> Iterator[Html]:
    pictures = [*gallery.by_size(inputs), *gallery.changes(inputs)]
    tables = inputs.comparison.tables if inputs.comparison else []
    for series in sorted({picture.series for picture in pictures if picture.series}, key=lambda item: item.order()):
        yield _tag("h2", series.title())
        own = [(place, table) for place, table in enumerate(tables) if table.series == series]
        for place, table in own:
            yield _tag("p", _tag("strong", f"{table.other}:"), summary(table), id=f"table-{place}")
            if table.notes:
                yield _tag("ul", *(_tag("li", note) for note in table.notes), class_="warnings")
        yield from (_image(picture) for picture in pictures if picture.series == series)
        yield from (_changes(table) for _, table in own)
        for side, found in zip(inputs.sides, inputs.estimates):
            if series in found and not any(side.name in (table.base, table.other) for _, table in own):
                metric, points = found[series]
                headings = ["Size", f"{metric.name.capitalize()} ({unit_of(metric)})", "95% interval", "Launches"]
                rows = (_estimate(size, points[size]) for size in sorted(points))
                yield _tag("details", _tag("summary", f"Figures: {side.name}"), _table(headings, rows, "figures only"))


def _estimate(size: int, point: Estimate) -> Html:
    interval = "" if point.low is None or point.high is None else (
        f"{canvas.number(point.low)} to {canvas.number(point.high)}")
    return _row(size_text(size), canvas.number(point.value), interval, str(point.launches))


def _changes(table: Table) -> Html:
    unit = unit_of(table.metric)
    headings = ["Size", f"{table.base} ({unit})", f"{table.other} ({unit})", "Launches",
                f"Change in {table.metric.name}", "95% interval", "Verdict"]
    return _tag("details", _tag("summary", f"Figures: {table.other} against {table.base}"),
                _table(headings, map(_change, table.changes), "figures"))


def _change(change: Change) -> Html:
    interval = "" if change.low is None or change.high is None else f"{change.low:+.1f}% to {change.high:+.1f}%"
    return _row(size_text(change.bytes), canvas.number(change.base.value), canvas.number(change.other.value),
                f"{change.base.launches}, {change.other.launches}", f"{change.percent:+.1f}%", interval, change.words,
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
        yield _table(["", *(side.name for side in sides)],
                     (_row(what, *(side[what] for side in facts)) for what in facts[0]
                      if any(side[what] for side in facts)))
