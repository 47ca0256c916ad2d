"""The command `cb_report status`."""

from __future__ import annotations

import argparse
import contextlib
import gc
import os
import re
import time
from datetime import UTC, datetime

from ..console import warn, write
from ..errors import UserError
from ..export.prometheus import nodes_as_prometheus
from ..plots.page_nodes import nodes_page
from ..results.host_lists import expand
from .digest import as_table, as_text
from .nodes import BAD, DAY_S, HEALTHY, OVERDUE_DAYS, date_of, follow
from .reading import read_checks

_FORMAT_OF_SUFFIX = {".html": "html", ".htm": "html", ".prom": "prometheus", ".tsv": "table"}


def add_command(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    command = commands.add_parser(
        "status", help="say which nodes are bad, since when, and which have not been checked",
        description="Give each node its state from a folder of cb_check's --json files, each of which may have other "
                    "nodes. Dates are in UTC.",
        epilog="status: 0 all nodes are healthy; 1 bad command line or file; 2 a node is bad; 3 none is, but one is "
               "undecided or not checked")
    command.add_argument("paths", nargs="+", metavar="FOLDER", help="a folder or file of checks")
    command.add_argument("--nodes", type=_hosts_of, metavar="HOSTLIST",
                         help="only these nodes, even if they were never checked; as in n[1-4],n7")
    command.add_argument("--at", type=_time_of, metavar="DATE",
                         help="the state at the end of this day, as in 2026-03-01 or yesterday, or at a time, as in "
                              "2026-03-01T14:30 (default: now)")
    command.add_argument("--recent", type=_days_of, default=1, metavar="DAYS",
                         help="what happened in this many days before then is new (default: 1)")
    command.add_argument("--overdue", type=_days_of, default=OVERDUE_DAYS, metavar="DAYS",
                         help=f"a node counts as not checked after this many days (default: {OVERDUE_DAYS})")
    command.add_argument("--format", choices=("text", "table", "html", "prometheus"),
                         help="table has a line for each node, the longest unchecked first (default: by the output's "
                              "ending, which may be .tsv, .html or .prom, and otherwise text)")
    command.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")
    command.set_defaults(run=_status)


def _hosts_of(word: str) -> list[str]:
    try:
        hosts = expand(word)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"'{word:.80}': {error}") from None
    if not hosts:
        raise argparse.ArgumentTypeError("the list is empty")
    return hosts


def _days_of(word: str) -> float:
    if not re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", word) or not float(word):
        raise argparse.ArgumentTypeError(f"'{word}' is not a number of days above 0")
    return float(word)


def _time_of(word: str) -> float:
    """A day means its last second, or the present if the day has not ended."""
    now = time.time()
    text = {"today": date_of(now), "yesterday": date_of(now - DAY_S)}.get(word, word)
    with contextlib.suppress(ValueError):
        if re.match(r"(19[7-9]|2[0-9]{2})[0-9]-[0-9]{2}-[0-9]{2}", text):
            moment = datetime.fromisoformat(text)
            start = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            end = start + (DAY_S - 1) * (len(text) == len("2026-03-01"))
            return now if start <= now < end else end
    raise argparse.ArgumentTypeError(f"'{word}' is not a date, such as 2026-03-01, 2026-03-01T14:30 or yesterday")


def _status(args: argparse.Namespace) -> int:
    warnings: list[str] = []
    # The garbage collector would walk the growing heap again and again, and these records have no cycles.
    gc.disable()
    try:
        checks = read_checks(args.paths, warnings)
        # A node's clock may be ahead of this one.
        until = max([time.time(), *(check.time for check in checks)]) if args.at is None else args.at
        cluster = follow(checks, until, args.nodes)
    finally:
        gc.enable()
    warn(warnings)
    if not cluster.nodes:
        raise UserError(f"{', '.join(args.paths)}: found no check from cb_check --json"
                        + f" that began by {date_of(until, '%Y-%m-%d %H:%M')} UTC" * bool(checks))
    cluster.overdue_days = args.overdue
    form = args.format or _FORMAT_OF_SUFFIX.get(os.path.splitext(args.output or "")[1].lower(), "text")
    write(args.output, as_text(cluster, args.recent) if form == "text" else
          as_table(cluster) if form == "table" else
          nodes_page(cluster, args.recent) if form == "html" else nodes_as_prometheus(cluster))
    return 2 if cluster.having(BAD) else 0 if len(cluster.having(HEALTHY)) == len(cluster.nodes) else 3
