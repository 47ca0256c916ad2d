"""The options of cb_report rules."""

from __future__ import annotations

import argparse

from ..metric_options import add_metric_options


def add_command(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    rules = commands.add_parser(
        "rules", help="make settings for Open MPI from a sweep of algorithms or components",
        description="Write settings for Open MPI that keep its default wherever nothing is confirmed better: tuned's "
                    "rules from an algorithm sweep, and priorities or HAN's rules from a sweep of HAN or ADAPT against "
                    "tuned. The latter ends with 3 if it cannot tell.")
    rules.add_argument("paths", nargs="+", metavar="PATH", help="the sweep's folder, or result files")
    rules.add_argument("--mapping", metavar="NAME",
                       help="only launches with this mapping (default: a choice must win under each)")
    rules.add_argument("--between-ranks", action="store_true",
                       help="also cover the rank counts between two swept ones, at the sizes where those agree")
    rules.add_argument("--arrival", metavar="PATTERN",
                       help="only launches with this arrival pattern, or none (default: a choice must win under each)")
    add_metric_options(rules, bus=False)
    where = rules.add_mutually_exclusive_group()
    where.add_argument("-d", "--directory", metavar="DIR", help="write mca-params.conf here, with the rules it names")
    where.add_argument("-o", "--output", metavar="FILE", help="write tuned's rules here, not to standard output")
    rules.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from .command import run

    return run(args)
