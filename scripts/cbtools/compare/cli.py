"""The commands `cb_report compare`, `summary` and `arrivals`."""

from __future__ import annotations

import argparse

from ..console import say, warn, write
from ..errors import UserError
from ..metric_options import add_metric_options, wanted_metric
from ..results import Side, load_sides
from ..results.sides import load_side
from . import arrivals, ci_formats, congestion, formats, gaps, gate, one_side, setups
from .comparison import compare, side_warnings
from .model import Comparison, Gap
from .shared_launches import separate

_LAYOUTS = {"text": formats.as_text, "markdown": formats.as_markdown}


def percentage(word: object) -> float:
    try:
        return gate.read_limit(word)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_commands(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    comparing = commands.add_parser(
        "compare", help="say at which sizes one set-up is faster than another",
        description="Compare each side with the first, size by size, or rank three or more. One folder alone is split "
                    "into sides by the label config, by its subfolders, or by its files' names.",
        epilog="status: 0 done; 1 bad command line or file; with --max-slowdown, 2 a confirmed regression and "
               "3 cannot tell")
    add = comparing.add_argument
    add("paths", nargs="+", metavar="SIDE", help="a file or folder; the first is the baseline")
    add("--by", metavar="LABEL", help="split all launches into sides by this label")
    add("--baseline", metavar="NAME", help="the side that the others are compared with")
    add("--format", choices=(*_LAYOUTS, "csv", "json", "junit"), default="text", help="(default: text)")
    add("--pairwise", action="store_true", help="a table for each side against the baseline, in place of a ranking")
    add("--max-slowdown", type=percentage, metavar="PCT",
        help="end with status 0 only if everything in the baseline was compared, and a slowdown of more than PCT "
             "per cent was ruled out")
    comparing.set_defaults(run=_compare)

    summary = commands.add_parser(
        "summary", help="summarise one set-up's results over its launches",
        description="For each benchmark and size: the mean over launches, its confidence interval, and their range.")
    summary.add_argument("paths", nargs="+", metavar="PATH", help="result files, logs, or folders of them")
    summary.add_argument("--format", choices=(*_LAYOUTS, "csv", "json"), default="text", help="(default: text)")
    summary.set_defaults(run=_summary)

    patterns = commands.add_parser(
        "arrivals", help="say which algorithm is best under each arrival pattern, and across all of them",
        description="For each collective that ran under several arrival patterns: a table of the sides against the "
                    "patterns at each size, and the side that loses least in its worst case.")
    patterns.add_argument("paths", nargs="+", metavar="SIDE", help="a file or folder; one folder alone is split")
    patterns.add_argument("--by", metavar="LABEL", help="split all launches into sides by this label")
    patterns.add_argument("--format", choices=tuple(_LAYOUTS), default="text", help="(default: text)")
    patterns.set_defaults(run=_arrivals)

    for command in comparing, summary, patterns:
        add_metric_options(command, bus=command is not patterns)
        command.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")


def _compare(args: argparse.Namespace) -> int:
    gated = args.max_slowdown is not None
    sides, results = load_sides(args.paths, args.by, args.baseline, may_be_empty=gated)
    warn(results.warnings)
    if _is_about_congestion(sides):
        if gated:
            raise UserError("--max-slowdown does not judge cb_congestion; give that program --max-impact instead")
        return _write_congestion(sides, args)
    if len(sides) > 1:
        if gated and sides[0].guessed_baseline:
            raise UserError(f"nothing says which of {', '.join(side.name for side in sides)} is the baseline, and the "
                            "wrong one would let a slowdown pass; name it with --baseline=NAME")
        rank = not args.pairwise and args.format in (*_LAYOUTS, "json")
        comparison = compare(sides, wanted_metric(args), rank, for_gate=gated)
        comparison.gaps += gaps.unassigned_failures(results.unassigned, sides[1].name)
    elif gated or args.format == "junit":
        alone = Gap(sides[0].name, "sides", f"found only one side, {sides[0].name}")
        comparison = Comparison([alone.side], [len(sides[0].launches)], [], [alone.text], [], [alone])
    else:
        say("found only one side, so this is its summary; to compare, name two, or split it with --by=LABEL")
        return _write_summary(sides[0], args)
    if not comparison.tables and not (gated and comparison.gaps):
        raise UserError("; ".join(["the sides have no benchmark and size in common", *comparison.warnings[:2]]))
    outcome = gate.evaluate(comparison, args.max_slowdown) if gated else None
    write(args.output, _written(comparison, outcome, args.format))
    if args.format == "csv":
        warn(comparison.warnings + comparison.table_notes())
    for line in outcome.lines() if outcome else []:
        say(line)
    return outcome.status if outcome else 0


def _is_about_congestion(sides: list[Side]) -> bool:
    """Benchmarks come first if the sides have both."""
    if not congestion.has_congestion(sides):
        return False
    has_rows = any(launch.rows for side in sides for launch in side.launches)
    if has_rows:
        warn(["the launches of cb_congestion are left out; name their files alone, or use cb_report html"])
    return not has_rows


def _write_congestion(sides: list[Side], args: argparse.Namespace) -> int:
    found = congestion.report(sides)
    if not found.document.sections or (len(sides) > 1 and not found.changes):
        raise UserError("; ".join(found.document.warnings[:2]) or "the launches of cb_congestion have no results")
    if args.format in _LAYOUTS:
        write(args.output, _LAYOUTS[args.format](found.document))
    elif args.format == "junit" or len(sides) == 1:
        raise UserError(f"--format={args.format} is not offered here for cb_congestion; see cb_report export")
    else:
        warn(found.document.warnings if args.format == "csv" else [])
        write(args.output, (congestion.as_csv if args.format == "csv" else congestion.as_json)(found))
    return 0


def _written(comparison: Comparison, outcome: gate.Outcome | None, form: str) -> str:
    if form in _LAYOUTS:
        return _LAYOUTS[form](formats.document(comparison))
    if form == "csv":
        return formats.as_csv(comparison)
    return (ci_formats.as_json if form == "json" else ci_formats.as_junit)(comparison, outcome)


def _arrivals(args: argparse.Namespace) -> int:
    sides, results = load_sides(args.paths, args.by)
    sides, shared, _ = separate(sides)
    warn(results.warnings + shared)
    tables = arrivals.tables(sides, wanted_metric(args))
    if not tables:
        raise UserError("no collective ran under two arrival patterns; measure some with cb_sweep --arrivals")
    warn(text for side in sides for text in side_warnings(side, wanted_metric(args)))
    head = [["Side", "Launches"], *([side.name, str(len(side.launches))] for side in sides)]
    sections = [section for table in tables for section in arrivals.sections(table)]
    remarks = [text for side in sides for text in setups.serious_warnings(side.launches, side.name)]
    write(args.output, _LAYOUTS[args.format](formats.Document(head, remarks, sections, arrivals.LEGEND)))
    return 0


def _summary(args: argparse.Namespace) -> int:
    side, results = load_side(args.paths)
    warn(results.warnings)
    return _write_congestion([side], args) if _is_about_congestion([side]) else _write_summary(side, args)


def _write_summary(side: Side, args: argparse.Namespace) -> int:
    found = one_side.overview(side, wanted_metric(args))
    if not found.tables:
        raise UserError("; ".join([f"{side.name} has no table of results", *found.warnings[:2]]))
    if args.format == "csv":
        warn(found.warnings + [f"{table.series.title()}: {note}" for table in found.tables for note in table.notes])
    write(args.output, _LAYOUTS[args.format](one_side.document(found)) if args.format in _LAYOUTS else
          (one_side.as_csv if args.format == "csv" else one_side.as_json)(found))
    return 0
