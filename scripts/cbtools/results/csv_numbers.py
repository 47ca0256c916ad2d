"""Reads numbers as a spreadsheet saves them in any locale, such as 1,234.5 or 1.234,5."""

import re
from collections.abc import Iterable

_OTHER = {".": ",", ",": "."}
# For each decimal mark, the pattern of a number whose thousands are grouped.
_GROUPED = {mark: re.compile(rf"-?[1-9]\d{{0,2}}([{other} '\u2019\u00a0\u202f]\d{{3}})+([{mark}]\d+)?")
            for mark, other in _OTHER.items()}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Returns the decimal mark of the first number that can be read in only one way. "1.234" can be read in two."""
    for text in cells:
        mark = max(".,", key=text.rfind)
        if mark in text and not _GROUPED[_OTHER[mark]].fullmatch(text):
            return mark
    return None


def number(text: str, mark: str | None, whole: bool) -> float:
    """Reads one cell. The text of a ValueError continues the caller's sentence "'x' cannot be 'y'"."""
    if text.isascii() and text.isdigit() and len(text) < 20:
        return int(text)
    if whole and any((found := form.fullmatch(text)) and not found[2] for form in _GROUPED.values()):
        return int(re.sub(r"[^-\d]", "", text))
    if mark is None and re.search("[.,]", text):
        raise ValueError(": nothing in the file shows whether that mark is decimal or groups thousands; "
                         "save it without grouping, and with more decimals")
    mark = mark or "."
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-\d{mark}]", "", text)
    elif _OTHER[mark] in text:
        raise ValueError(f": the file's decimal mark is '{mark}'")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        raise ValueError("") from None
    if whole and (not value.is_integer() or "e" in text.lower()):
        raise ValueError(": save it as a whole number, with all its digits")
    return int(value) if whole else value
