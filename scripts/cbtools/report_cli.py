"""cb_report's command line. The commands import NumPy and SciPy themselves, so that --help needs neither."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from .compare.cli import add_commands as add_compare
from .console import say
from .errors import UserError
from .export.cli import add_command as add_export
from .guidelines import add_command as add_guidelines
from .health.cli import add_command as add_status
from .model.cli import add_command as add_model
from .overwriting import refuse_to_overwrite
from .plots.cli import add_commands as add_plots
from .trend.cli import add_command as add_trend
from .tuning.cli import add_command as add_rules


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse's status 2 means a regression here.
        raise UserError(f"{message}; see {self.prog} --help")


def make_parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(
        prog="cb_report", description="Compare and draw cb's result files, and the tables of OSU and IMB.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for add in add_compare, add_trend, add_status, add_export, add_plots, add_guidelines, add_model, add_rules:
        add(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """`argv` is without the program's name."""
    try:
        args = make_parser().parse_args(argv)
        refuse_to_overwrite(args)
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
