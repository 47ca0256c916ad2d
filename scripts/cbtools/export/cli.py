"""The command `cb_report export`."""

from __future__ import annotations

import argparse

from ..compare.notes import excluded_starts
from ..compare.samples import collect
from ..console import warn, write
from ..errors import UserError
from ..results import load
from ..results.pooling import pooling_warnings
from .flat import as_csv
from .prometheus import as_prometheus


def add_command(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    command = commands.add_parser(
        "export", help="write results for pandas, a spreadsheet or Prometheus",
        description="csv has one flat row for each measurement. prometheus is the node exporter's text format, with "
                    "each result's mean over the launches. Both take cb_check's results too.")
    command.add_argument("paths", nargs="+", metavar="PATH", help="result files, logs, or folders of them")
    command.add_argument("--format", choices=("csv", "prometheus"),
                         help="(default: prometheus for an output that ends in .prom, and otherwise csv)")
    command.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")
    command.set_defaults(run=_export)


def _export(args: argparse.Namespace) -> int:
    results = load(args.paths)
    if not results.launches:
        raise UserError("these files hold only samples, which are flat CSV already; name the result files")
    warn(results.warnings)
    scraped = (args.output or "").endswith(".prom")
    form = args.format or ("prometheus" if scraped else "csv")
    if form == "prometheus":
        warn(text for series, sample in collect(results.launches).items()
             for text in pooling_warnings(sample.launches) + excluded_starts(sample, series.title()))
    text = (as_csv if form == "csv" else as_prometheus)(results.launches)
    write(args.output, text)
    return 0
