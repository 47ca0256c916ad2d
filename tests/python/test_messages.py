"""docs/reference/messages.md quotes messages so that a search finds them. These tests keep it in step with the code."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/reference/messages.md").read_text(encoding="utf-8")
ENTRIES = [" ".join(entry.split()) for entry in re.findall(r"^- (.*(?:\n  .*)*)", PAGE, re.MULTILINE)]
ENTRY_FORM = re.compile(r"((?:`[^`]+`(?:, )?)+): .+ \*\*Try\*\* .+")

C_STRING = r'"(?:\\.|[^"\\\n])*"'
C_TOKEN = re.compile(rf"/\*.*?\*/|'(?:\\.|[^'\\])'|({C_STRING}(?:\s*(?:PRI\w+\s*)?{C_STRING})*)", re.DOTALL)


def c_texts(source):
    """Returns the strings outside comments, with adjacent literals joined as the compiler joins them."""
    return ["".join(part[1:-1] for part in re.findall(C_STRING, literals)).replace("%%", "%")
            for literals in C_TOKEN.findall(source) if literals]


def python_texts(source):
    """Returns the strings other than docstrings. Each field of an f-string becomes {}."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return (["".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
             for node in nodes if isinstance(node, ast.JoinedStr)]
            + [node.value for node in nodes
               if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings])


def sources(pattern, *folders):
    return [path.read_text(encoding="utf-8") for folder in folders for path in (ROOT / folder).rglob(pattern)]


def quotes():
    """Returns a pattern for each quoted message, in which "…" matches anything."""
    return [re.compile(".*".join(map(re.escape, quote.split("…"))))
            for entry in ENTRIES for quote in re.findall(r"`([^`]+)`", ENTRY_FORM.fullmatch(entry)[1])]


def test_every_entry_has_a_quote_a_meaning_and_a_cure():
    assert len(ENTRIES) > 50
    assert [entry for entry in ENTRIES if not ENTRY_FORM.fullmatch(entry)] == []


def test_every_quoted_message_is_in_the_source():
    texts = [text for source in sources("*.c", "common", "suite") for text in c_texts(source)]
    texts += [text for source in sources("*.py", "scripts/cbtools") for text in python_texts(source)]
    assert [quote.pattern for quote in quotes() if not any(map(quote.search, texts))] == []


def test_every_warning_of_the_benchmarks_has_an_entry():
    calls = [call for source in sources("*.c", "common", "suite")
             for call in re.findall(r"^ +cb_warn\(.*?\);$", source, re.MULTILINE | re.DOTALL)]
    calls += re.findall(r"^ +SAY\(.*?\);$", *sources("concerns.c", "common"), re.MULTILINE | re.DOTALL)
    # A format without words, such as "on (%s), %s", only passes on a text that was made elsewhere.
    formats = [text for text in (c_texts(call)[0] for call in calls) if re.search(r"[a-z]{3}", text)]
    assert len(formats) > 25
    patterns = quotes()
    assert [text for text in formats if not any(quote.search(text) for quote in patterns)] == []


def test_every_kind_of_finding_has_an_entry():
    names = re.search(r"cb_fault_names\[\] = \{.*?\};", *sources("findings.c", "suite/check"), re.DOTALL)[0]
    assert {*c_texts(names)} == {*re.findall(r"\[([a-z]+)\] ", PAGE)}
