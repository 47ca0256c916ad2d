"""cb_report compare and cb_report summary."""

from __future__ import annotations

import argparse

from ..console import say, warn, write
from ..errors import UserError
from ..results import BUS, COMPLETION, Metric, Side, load_sides
from ..results.sides import load_side
from . import ci_formats, formats, gate, one_side
from .comparison import compare
from .model import Comparison, Gap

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
        help="end with status 0 only if no side is more than PCT per cent slower, and nothing is missing")
    comparing.set_defaults(run=_compare)

    summary = commands.add_parser(
        "summary", help="give one set-up's figures over its launches",
        description="For each benchmark and size: the mean over launches, its interval, and their range.")
    summary.add_argument("paths", nargs="+", metavar="PATH", help="result files, logs, or folders of them")
    summary.add_argument("--format", choices=(*_LAYOUTS, "csv", "json"), default="text", help="(default: text)")
    summary.set_defaults(run=_summary)

    for command in comparing, summary:
        figure = command.add_mutually_exclusive_group()
        figure.add_argument("--completion", action="store_true",
                            help="judge by the time from first entry to last exit, not by the table's figure")
        figure.add_argument("--bus", action="store_true", help="judge collectives by their bus bandwidth")
        command.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")


def _metric(args: argparse.Namespace) -> Metric | None:
    return COMPLETION if args.completion else BUS if args.bus else None


def _compare(args: argparse.Namespace) -> int:
    gated = args.max_slowdown is not None
    sides, results = load_sides(args.paths, args.by, args.baseline, may_be_empty=gated)
    warn(results.warnings)
    if len(sides) > 1:
        comparison = compare(sides, _metric(args), rank=not args.pairwise and args.format in (*_LAYOUTS, "json"))
    elif gated or args.format == "junit":
        alone = Gap(sides[0].name, "sides", f"found only one side, {sides[0].name}")
        comparison = Comparison([alone.side], [len(sides[0].launches)], [], [alone.text], [], [alone])
    else:
        say("found only one side, so this is its summary; to compare, name two, or split it with --by=LABEL")
        return _write_summary(sides[0], args)
    if not comparison.tables and not (gated and comparison.gaps):
        wanted = "completion time" if args.completion else "bus bandwidth" if args.bus else "benchmark and size"
        raise UserError("; ".join([f"the sides have no {wanted} in common", *comparison.warnings[:2]]))
    outcome = gate.judge(comparison, args.max_slowdown) if gated else None
    write(args.output, _written(comparison, outcome, args.format))
    if args.format == "csv":
        warn(comparison.warnings + comparison.table_notes())
    for line in outcome.lines() if outcome else []:
        say(line)
    return outcome.status if outcome else 0


def _written(comparison: Comparison, outcome: gate.Outcome | None, form: str) -> str:
    if form in _LAYOUTS:
        return _LAYOUTS[form](formats.document(comparison))
    if form == "csv":
        return formats.as_csv(comparison)
    return (ci_formats.as_json if form == "json" else ci_formats.as_junit)(comparison, outcome)


def _summary(args: argparse.Namespace) -> int:
    side, results = load_side(args.paths)
    warn(results.warnings)
    return _write_summary(side, args)


def _write_summary(side: Side, args: argparse.Namespace) -> int:
    found = one_side.overview(side, _metric(args))
    if not found.tables:
        wanted = "completion times" if args.completion else "bus bandwidths" if args.bus else "table of figures"
        raise UserError("; ".join([f"{side.name} has no {wanted}", *found.warnings[:2]]))
    if args.format == "csv":
        warn(found.warnings + [f"{table.series.title()}: {note}" for table in found.tables for note in table.notes])
    write(args.output, _LAYOUTS[args.format](one_side.document(found)) if args.format in _LAYOUTS else
          (one_side.as_csv if args.format == "csv" else one_side.as_json)(found))
    return 0
