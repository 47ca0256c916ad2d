"""Text that came from a file."""


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)
