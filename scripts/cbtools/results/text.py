"""Makes text that came from a file safe to print."""


def printable(text: str) -> str:
    """Replaces line breaks and control characters, which a terminal would obey, with question marks."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)
