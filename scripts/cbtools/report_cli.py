"""cb_report's command line. The commands import NumPy and SciPy themselves, so that --help needs neither."""

import argparse
import math
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from .console import say, warn, write
from .errors import UserError
from .guidelines import add_command as add_guidelines
from .model.cli import add_command as add_model
from .plots.cli import add_commands
from .results import COMPLETION, TIME, load, load_sides


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse's status 2 means a regression here.
        raise UserError(f"{message}; see {self.prog} --help")


def _percent(word: str) -> float:
    try:
        value = float(word.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"'{word}' is not a percentage of 0 or more")
    return value


def make_parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(
        prog="cb_report", description="Compare and draw cb's result files, and the tables of OSU and IMB.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    compare = commands.add_parser(
        "compare", help="say at which sizes one set-up is faster than another",
        description="Compare each side with the first, size by size. One folder alone is split into sides by the "
                    "label config, by its subfolders, or by its files' names.",
        epilog="status: 0 done; 1 bad command line or file; with --max-slowdown, 2 a confirmed regression and "
               "3 too few launches, or failed ones")
    compare.add_argument("paths", nargs="+", metavar="SIDE", help="a file or folder; the first is the baseline")
    compare.add_argument("--by", metavar="LABEL", help="split all launches into sides by this label")
    compare.add_argument("--baseline", metavar="NAME", help="the side that the others are compared with")
    compare.add_argument("--format", choices=("text", "markdown", "csv"), default="text", help="(default: text)")
    compare.add_argument("--max-slowdown", type=_percent, metavar="PCT",
                         help="end with status 2 if a side is confirmed to be more than PCT per cent slower")
    compare.set_defaults(run=_compare)

    add_commands(commands)
    add_guidelines(commands)
    add_model(commands)

    rules = commands.add_parser(
        "rules", help="make a rules file for Open MPI from an algorithm sweep",
        description="Write a coll_tuned rules file that keeps the default wherever no algorithm is confirmed better.")
    rules.add_argument("paths", nargs="+", metavar="PATH", help="the sweep's folder, or result files")
    rules.add_argument("--mapping", metavar="NAME",
                       help="only launches with this mapping (default: an algorithm must win under each)")
    rules.set_defaults(run=_rules)

    for command in compare, rules:
        command.add_argument("--completion", action="store_true",
                             help="judge by the time from first entry to last exit, not by the table's figure")
        command.add_argument("-o", "--output", metavar="FILE", help="write here, not to standard output")
    return parser


def _compare(args: argparse.Namespace) -> int:
    from .compare import compare, formats, gate

    sides, results = load_sides(args.paths, args.by, args.baseline)
    warn(results.warnings)
    comparison = compare(sides, COMPLETION if args.completion else None)
    if not comparison.tables:
        wanted = "completion time" if args.completion else "benchmark and size"
        raise UserError("; ".join([f"the sides have no {wanted} in common", *comparison.warnings[:2]]))
    write(args.output, formats.FORMATS[args.format](comparison))
    if args.format == "csv":
        warn(comparison.warnings + comparison.table_notes())
    if args.max_slowdown is None:
        return 0
    status, why = gate.judge(comparison, args.max_slowdown)
    say(why)
    return status


def _rules(args: argparse.Namespace) -> int:
    from . import rules

    results = load(args.paths)
    warn(results.warnings)
    launches = [launch for launch in results.launches if args.mapping in (None, launch.labels.get("mapping"))]
    if not launches and args.mapping is not None:
        raise UserError(f"--mapping={args.mapping}: no launch has that mapping")
    found = rules.derive(launches, COMPLETION if args.completion else TIME)
    warn(found.warnings)
    write(args.output, rules.as_file(found))
    if not found.by_collective:
        say("no algorithm is confirmed better than the default, so the file has no rules")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    """`argv` is without the program's name."""
    try:
        args = make_parser().parse_args(argv)
        return int(args.run(args))
    except UserError as error:
        say(str(error))
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in ("numpy", "scipy", "matplotlib"):
            raise
        say(f"{sys.executable} lacks {library}; install it (Debian: python3-{library})")
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        say(f"{error.filename or 'output'}: {error.strerror}")
    except MemoryError:
        say("out of memory")
    except KeyboardInterrupt:
        return 130
    return 1
