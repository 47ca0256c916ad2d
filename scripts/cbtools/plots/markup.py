"""Builds HTML in which all text from users' files is escaped."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .gallery import Picture

# Further warnings are folded away, so that they do not push the results off the screen.
MAX_WARNINGS = 20
# So are the further rows of a table.
MAX_ROWS = 20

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
.numbers :is(th, td):not(:last-child), .numbers.only :is(th, td) { text-align: right; white-space: nowrap; }
.rivals :is(th, td):nth-child(n+2):nth-child(-n+6) { text-align: right; white-space: nowrap; }
.better { background: #e0f1fa; }
.worse { background: #fde9dc; }
.warning { background: #fff7dc; }
td ul { margin: .2em 0; padding-left: 1.2em; }
.warnings { background: #fff7dc; border-left: 4px solid #e69f00; padding: .6em 1em .6em 2em; }
summary { cursor: pointer; margin: .4em 0; }
.verdict { font-size: 1.4em; font-weight: bold; padding: .4em .7em; }
table.digest td:first-child { white-space: nowrap; }
table.days { border-collapse: separate; border-spacing: 1px; font-size: 12px; line-height: 15px; }
.days :is(th, td) { padding: 0; border: 0; text-align: center; background: none; }
.days td { width: 24px; min-width: 12px; }
.days th { font-weight: normal; white-space: nowrap; }
.days th:first-child { padding-right: .6em; text-align: right; max-width: 11em; overflow: hidden;
                       text-overflow: ellipsis; }
.days .month { text-align: left; padding-left: 2px; border-left: 1px solid #999; }
.days .day { font-size: 9px; }
.days .failed { background: #c43c00; color: #fff; }
.days .was-failed { background: #f5b48f; }
.days .undecided { background: #f0c419; }
.days .was-undecided { background: #fff0b3; }
.days .overdue { background: #d6d6d6; }
.days .passed { background: #8cc4e6; }
.days .was-passed { background: #e0f1fa; }
.key { font-size: 13px; }
.key span { display: inline-block; margin-right: 1em; }
.key b { display: inline-block; width: 15px; height: 15px; line-height: 15px; margin-right: .3em; text-align: center;
         vertical-align: middle; font-weight: normal; outline: 1px solid #ddd; }
@media print {
  body { font-size: 10pt; margin: 0; max-width: none; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
  h2, h3 { break-after: avoid; }
  tr, img { break-inside: avoid; }
  .wide { overflow: visible; }
}
"""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Html(str):
    """Text that is markup already. Any other text is escaped on its way into the page."""


def tag(name: str, *children: str, **attributes: str) -> Html:
    pairs = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items() if value)
    inside = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{pairs}>" + ("" if name == "img" else f"{inside}</{name}>") + "\n" * (name != "a"))


def document(title: str, body: Iterable[Html]) -> str:
    return ('<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'{tag("title", title)}<style>{STYLE}</style>\n</head>\n{tag("body", *body)}</html>\n')


def grid(headings: Sequence[str], rows: Iterable[Html], style: str = "") -> Html:
    head = tag("tr", *(tag("th", heading) for heading in headings))
    return tag("div", tag("table", head, *rows, class_=style), class_="wide")


def folded_table(headings: list[str], rows: list[Html], style: str = "") -> Iterator[Html]:
    if rows:
        yield grid(headings, rows[:MAX_ROWS], style)
    if rest := rows[MAX_ROWS:]:
        yield tag("details", tag("summary", f"{len(rest)} more"), grid(headings, rest, style))


def row(*cells: str, style: str = "") -> Html:
    return tag("tr", *(tag("td", cell) for cell in cells), class_=style)


def image(picture: Picture) -> Html:
    """Embeds the picture as an image. Inline SVG would let the pictures' IDs and styles collide."""
    from . import canvas  # A page without pictures needs no Matplotlib.

    data = b64encode(canvas.render(picture.draw(), "svg")).decode()
    return tag("img", alt=picture.title, src=f"data:image/svg+xml;base64,{data}")


def section(heading: str, parts: Iterable[Html]) -> list[Html]:
    content = list(parts)
    return [tag("h2", heading), *content] if content else []


def warning_list(texts: Iterable[str]) -> list[Html]:
    items = [tag("li", text) for text in dict.fromkeys(texts)]
    parts = [tag("ul", *items[:MAX_WARNINGS], class_="warnings")] if items else []
    if rest := items[MAX_WARNINGS:]:
        parts.append(tag("details", tag("summary", f"{len(rest)} more"), tag("ul", *rest, class_="warnings")))
    return parts
