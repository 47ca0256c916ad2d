"""The command line of `cb_report trend`."""

from __future__ import annotations

import argparse

from ..console import warn, write
from ..errors import UserError
from ..metric_options import add_metric_options, wanted_metric
from ..results import Side, load, load_sides


def add_command(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    trend = commands.add_parser(
        "trend", help="follow each benchmark over the nights, and find lasting steps",
        description="Follow each benchmark over the nights. Say on which night a lasting step began, and what changed "
                    "in the recorded set-up on that night. Logs need a date, such as 2026-03-01, in "
                    "their name or their folder's.",
        epilog="status: 0 done, whatever was found; 1 bad command line or file")
    trend.add_argument("paths", nargs="+", metavar="FOLDER", help="a folder or file with the results of many nights")
    trend.add_argument("--by", metavar="LABEL", help="follow each value of this label on its own")
    add_metric_options(trend, bus=False)
    trend.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")
    trend.set_defaults(run=_trend)


def _trend(args: argparse.Namespace) -> int:
    # These modules need NumPy, which --help must work without.
    from .history import follow
    from .losses import add_lost
    from .wording import as_text

    if args.by:
        sides, results = load_sides(args.paths, args.by)
    else:
        # Among several nights, a night that left no results is reported and is not an error.
        results = load(args.paths, may_be_empty=len(args.paths) > 1)
        sides = [Side("", results.launches)]
    warn(results.warnings)
    trend = follow(add_lost(sides, args.paths), wanted_metric(args))
    if not trend.nights:
        raise UserError("no launch has a date; logs need one, such as 2026-03-01, in their name or "
                        "their folder's")
    if not trend.histories:
        raise UserError("the dated launches hold no benchmark table")
    write(args.output, as_text(trend))
    return 0
