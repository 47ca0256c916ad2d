"""Writes a comparison for CI servers and scripts, as JUnit XML or as JSON."""

import json
from dataclasses import asdict
from xml.etree import ElementTree

from ..results import Record
from ..results.text import printable
from . import formats, gate
from .model import Change, Comparison, Ranking, Table, Verdict
from .wording import summary

_RESULTS = {gate.PASSED: "passed", gate.REGRESSED: "regressed", gate.UNCONFIRMED: "cannot tell"}


def _change(change: Change) -> Record:
    return {"bytes": change.bytes, "base": asdict(change.base), "other": asdict(change.other),
            "change_pct": change.percent, "low_pct": change.low, "high_pct": change.high, "p_value": change.p_value,
            "paired": change.paired, "verdict": change.verdict.value, "words": change.words}


def _subject(found: Table | Ranking) -> Record:
    return {**found.series._asdict(), "metric": found.metric.field, "unit": found.metric.unit}


def _table(table: Table, result: gate.TableResult | None) -> Record:
    return {**_subject(table), "base": table.base, "other": table.other, "summary": summary(table),
            "warnings": table.notes, "sizes": list(map(_change, table.changes)),
            "gate": result and {"result": _RESULTS[result.status],
                                "regressed_bytes": [change.bytes for change in result.confirmed],
                                "undecided_bytes": sorted(change.bytes for change in result.undecided)}}


def _ranking(ranking: Ranking) -> Record:
    return {**_subject(ranking), "sides": ranking.sides,
            "sizes": [{"bytes": size, "values": [place and place.estimate.value for place in places],
                       "ranks": [place and place.rank for place in places]} for size, places in ranking.places.items()]}


def as_json(comparison: Comparison, outcome: gate.Outcome | None) -> str:
    result = {id(each.table): each for each in outcome.tables} if outcome else {}
    return json.dumps({
        "gate": outcome and {"max_slowdown_pct": outcome.limit_pct, "status": outcome.status,
                             "result": _RESULTS[outcome.status], "reasons": outcome.reasons()},
        "sides": [{"name": name, "launches": count} for name, count in zip(comparison.sides, comparison.launches)],
        "differences": {difference.what: difference.values for difference in comparison.differences},
        "warnings": comparison.warnings,
        "missing": [gap._asdict() for gap in comparison.gaps],
        "tables": [_table(table, result.get(id(table))) for table in comparison.tables],
        "rankings": list(map(_ranking, comparison.rankings))}, indent=1) + "\n"


def _junit_fault(table: Table, result: gate.TableResult | None) -> tuple[str, str]:
    """Returns the JUnit element for the table, "failure" or "error", and its message. The message is "" for a pass."""
    if result:
        return ("failure", result.worst()) if result.confirmed else ("error", "; ".join(result.undecided_reasons()))
    verdicts = {change.verdict for change in table.changes}
    if Verdict.WORSE in verdicts:
        return "failure", summary(table)
    return "error", summary(table) if Verdict.TOO_FEW in verdicts else ""


def as_junit(comparison: Comparison, outcome: gate.Outcome | None) -> str:
    """Writes a test case for each table and for each missing thing. "Cannot tell" is an error, never a pass."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="cb")

    def add(side: str, name: str, kind: str, message: str) -> ElementTree.Element:
        case = ElementTree.SubElement(suite, "testcase", classname=printable(f"cb.{side}"), name=printable(name))
        if message:
            ElementTree.SubElement(case, kind, message=printable(message)).text = printable(message)
        return case

    result = {id(each.table): each for each in outcome.tables} if outcome else {}
    for table in comparison.tables:
        case = add(table.other, table.series.title(), *_junit_fault(table, result.get(id(table))))
        lines = formats.section_lines(formats.section(table))
        ElementTree.SubElement(case, "system-out").text = "\n".join(map(printable, lines))
    missing: dict[tuple[str, str], dict[str, None]] = {}
    for gap in comparison.gaps:
        missing.setdefault((gap.side, gap.subject), {})[gap.text] = None
    for (side, subject), texts in missing.items():
        add(side, f"{subject}: complete", "error", "; ".join(texts))
    if not len(suite):
        add(comparison.sides[0], "results", "error", "there is nothing to compare")
    counts = {"tests": len(suite), "failures": len(suite.findall("*/failure")), "errors": len(suite.findall("*/error"))}
    for element in root, suite:
        element.attrib |= {name: str(count) for name, count in counts.items()}
    ElementTree.SubElement(suite, "system-err").text = "\n".join(map(printable, comparison.warnings))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
