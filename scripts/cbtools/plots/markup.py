"""Builds HTML in which all text from users' files is escaped."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from . import canvas, gallery

# Further warnings are folded away, so that they do not push the results off the screen.
MAX_WARNINGS = 20


class Html(str):
    """Text that is markup already. Any other text is escaped on its way into the page."""


def tag(name: str, *children: str, **attributes: str) -> Html:
    pairs = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items() if value)
    inside = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{pairs}>" + ("" if name == "img" else f"{inside}</{name}>") + "\n" * (name != "a"))


def grid(headings: Sequence[str], rows: Iterable[Html], style: str = "") -> Html:
    head = tag("tr", *(tag("th", heading) for heading in headings))
    return tag("div", tag("table", head, *rows, class_=style), class_="wide")


def row(*cells: str, style: str = "") -> Html:
    return tag("tr", *(tag("td", cell) for cell in cells), class_=style)


def image(picture: gallery.Picture) -> Html:
    """Embeds the picture as an image. Inline SVG would let the pictures' IDs and styles collide."""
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
