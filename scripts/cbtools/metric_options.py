"""The options that choose the metric, which several of cb_report's commands share."""

import argparse

from .results import BUS, COMPLETION, MEAN_OVER_RANKS, Metric

MEAN_HELP = "compare collectives by the mean over ranks, as OSU prints it, and not by completion time"


def add_metric_options(parser: argparse.ArgumentParser, bus: bool = True) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--mean", action="store_true", help=MEAN_HELP)
    add("--completion", action="store_true",
        help="compare every benchmark that has one by its completion time, from first entry to last exit; "
             "this is the default for collectives")
    if bus:
        add("--bus", action="store_true", help="compare collectives by their bus bandwidth")


def wanted_metric(args: argparse.Namespace) -> Metric | None:
    if args.mean:
        return MEAN_OVER_RANKS
    return COMPLETION if args.completion else BUS if getattr(args, "bus", False) else None
