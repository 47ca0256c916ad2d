"""Parses cb_sweep's command line."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from cbtools.errors import UserError
from cbtools.metric_options import MEAN_HELP
from cbtools.sweep.design import LAUNCHES, TIMEOUT
from cbtools.sweep.experiment import MAX_GROWTH
from cbtools.sweep.presets import PRESETS
from cbtools.sweep.request import SWEEP_KEYS, Request, read_file, read_request, words

DESCRIPTION = """\
Runs configurations x benchmarks x rank counts x mappings x arrival patterns,
repeatedly and in random order, and compares the configurations on one page.
Run it again to resume. Words after -- go to every benchmark."""

EPILOG = "presets:\n" + "".join(f"  {name:<12}{preset.about}\n" for name, preset in PRESETS.items()) + """
examples:
  cb_sweep -o han --preset han --launcher 'srun --mpi=pmix -N8' --ranks 256
  cb_sweep -o late --preset algorithms -b reduce --arrivals none,last:200
  cb_sweep -o rndv -b latency,bw -n 2 --config usual \\
      --config early --env UCX_RNDV_THRESH=1024 -- -m 64K"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if "--options: expected" in message or "--arguments: expected" in message:
            message += "; join a value that begins with a dash by =, as in --options=-N2"
        elif "unrecognized" in message:
            message += "; options for the benchmarks go after --"
        raise UserError(f"{message} (see --help)")


class Scoped(argparse.Action):
    """An option that belongs to the last --config before it, or to all configurations if there is none."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: argparse.Namespace,
                 values: str | Sequence[Any] | None, option_string: str | None = None) -> None:
        value = str(values)
        if self.dest == "config":
            namespace.scope = namespace.named.setdefault(value, {})
        elif self.dest == "env":
            name, equals, setting = value.partition("=")
            if not equals:
                parser.error(f"--env: expected NAME=VALUE, found {value!r}")
            namespace.scope.setdefault("env", {})[name] = setting
        elif self.dest in ("options", "arguments"):
            try:
                namespace.scope.setdefault(self.dest, []).extend(words(value))
            except ValueError as error:
                parser.error(f"--{self.dest}: {error}")
        else:
            namespace.scope[self.dest] = value


def make_parser() -> Parser:
    parser = Parser(prog="cb_sweep", usage="cb_sweep [FILE.toml] -o FOLDER [OPTION...] [-- BENCHMARK_OPTION...]",
                    description=DESCRIPTION, epilog=EPILOG, formatter_class=argparse.RawDescriptionHelpFormatter,
                    allow_abbrev=False)
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE.toml", help="describes the sweep; the command line overrides it")
    add("-o", "--output", metavar="FOLDER", help="the folder for the results; all nodes must see it")
    add("-p", "--preset", dest="presets", action="append", metavar="LIST", help="ready-made configurations; see below")
    add("-b", "--benchmarks", action="append", metavar="LIST", help="such as bcast,allreduce or 'imb PingPong'")
    add("-n", "--ranks", action="append", metavar="LIST", help="rank counts (default: the launcher's)")
    add("--mappings", action="append", metavar="LIST", help="core, socket, node (default: the launcher's)")
    add("--arrivals", action="append", metavar="LIST",
        help="arrival patterns of the collectives, such as none,first:200,last:200")
    add("-l", "--launches", metavar="N", help=f"launches of each combination (default {LAUNCHES})")
    add("--timeout", metavar="SECS", help=f"end a launch after this long (default {TIMEOUT:g})")
    add("--seed", metavar="N", help="the seed of the random order")
    add("--mean", action="store_true", default=None, help=MEAN_HELP)
    add("--dry-run", action="store_true", help="print the commands in order; launch and write nothing")
    add("--no-report", action="store_true", help="do not make the page")
    add = parser.add_argument_group(
        "regression test", "Exits with 0 if it passes, 2 for a confirmed slowdown, 3 if it cannot tell.").add_argument
    add("--max-slowdown", dest="max-slowdown", metavar="PCT",
        help="the largest allowed slowdown; undecided cases get more launches")
    add("--against", metavar="PATH", help="earlier results as the baseline (default: the first --config)")
    add("--max-launches", dest="max-launches", metavar="N",
        help=f"the maximum for an undecided case (default {MAX_GROWTH} x --launches)")
    add = parser.add_argument_group(
        "configurations", "These apply to the --config before them, or to all if there is none.").add_argument
    add("--config", action=Scoped, metavar="NAME", help="begin a configuration; the first is the baseline")
    add("--env", action=Scoped, metavar="NAME=VALUE", help="a variable for the launcher and every rank")
    add("--launcher", action=Scoped, metavar="WORDS", help="default: srun in a Slurm job, otherwise mpirun")
    add("--options", action=Scoped, metavar="WORDS", help="more options for the launcher")
    add("--arguments", action=Scoped, metavar="WORDS", help="options for the benchmarks")
    add("--mpi", action=Scoped, metavar="PREFIX", help="an MPI installation, whose bin and lib come first")
    add("--bin", action=Scoped, metavar="FOLDER", help="cb's benchmarks (default: beside cb_sweep, then PATH)")
    return parser


def parse(argv: list[str]) -> tuple[Request, argparse.Namespace]:
    cut = argv.index("--") if "--" in argv else len(argv)
    data: dict[str, Any] = {}
    options = make_parser().parse_args(argv[:cut], argparse.Namespace(scope=data, named={}))
    data |= {key: getattr(options, key) for key in SWEEP_KEYS if getattr(options, key) is not None}
    data["config"] = options.named
    data["arguments"] = data.get("arguments", []) + argv[cut + 1:]
    request = read_request(data, "", Path())
    if options.file:
        request = read_file(Path(options.file)).overridden(request)
    if not request.output:
        raise UserError("name a folder for the results with --output (see --help)")
    return request, options
