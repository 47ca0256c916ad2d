"""Checks the links of the manual: links.py SOURCE_FOLDER.

Every link in README.md and docs/ must lead to a file, and to a heading if it names one. Every page and picture must be
the target of a link from another page. A path under docs/ that is named anywhere else in the source must exist.
"""

import re
import sys
from collections import Counter
from pathlib import Path

SOURCE_FOLDERS = (".ci", "collective", "common", "examples", "packaging", "pt2pt", "scripts", "suite", "tests")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """The anchors that GitHub gives the headings."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.*?) *$", prose(page), flags=re.M):
        name = re.sub(r"[^\w -]", "", re.sub(r"\]\([^)]*\)", "", heading).lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def broken_links(root):
    manual = [root / "README.md", *sorted(path for path in (root / "docs").rglob("*") if path.is_file())]
    reached = {root / "README.md"}
    for page in (path for path in manual if path.suffix == ".md"):
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            name, _, anchor = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            if not target.exists():
                yield f"{page.relative_to(root)}: {link}: there is no such file"
            elif anchor and anchor not in anchors(target):
                yield f"{page.relative_to(root)}: {link}: there is no such heading"
            if target != page:
                reached.add(target)
    for path in manual:
        if path not in reached:
            yield f"{path.relative_to(root)}: no page links to it"


def broken_mentions(root):
    for path in sorted(path for folder in SOURCE_FOLDERS for path in (root / folder).rglob("*")):
        if path.is_file() and b"\0" not in (data := path.read_bytes()):
            for name in re.findall(r"(?<![\w-])docs/[\w/-]+\.md", data.decode(errors="replace")):
                if not (root / name).exists():
                    yield f"{path.relative_to(root)}: {name}: there is no such file"


if __name__ == "__main__":
    source = Path(sys.argv[1]).resolve()
    sys.exit("\n".join([*broken_links(source), *broken_mentions(source)]) or None)
