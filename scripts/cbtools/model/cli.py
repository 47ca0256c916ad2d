"""The command line of `cb_report model`."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from ..plots.cli import count_of, size_of
from .machine import DISTANCES, MAPPINGS, MAX_RANKS, NODE
from .trees import ALGORITHMS, DEFAULT_CHAINS, MAX_CHAINS, OPERATIONS

Item = TypeVar("Item")


def add_command(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    model = commands.add_parser(
        "model", help="predict broadcast and reduce from the cost of single messages",
        description="Fit the cost of a message at each distance, and print it. With --ranks, predict Open MPI's "
                    "broadcast and reduce. With --against, state the error. Lists take commas.")
    add = model.add_argument
    add("paths", nargs="+", metavar="PATH", help="ping-pongs and linear collectives: --json files, folders, or CSV")
    add("--against", nargs="+", action="extend", default=[], metavar="PATH",
        help="measured collectives to compare with; never fitted")
    add("--assume", type=_substitution, action="append", default=[], metavar="DISTANCE=OTHER",
        help="give a distance that was not measured the costs of another: cache, core, socket or unbound")

    add = model.add_argument_group("what to predict").add_argument
    add("--ranks", type=_list(_within(2, MAX_RANKS)), metavar="LIST", help="rank counts")
    add("--sizes", type=_list(size_of), metavar="LIST", help="bytes; takes K, M and G (default: those measured)")
    add("--operations", type=_list(_one_of(OPERATIONS)), metavar="LIST", help="bcast, reduce (default: both)")
    add("--algorithms", type=_list(_one_of(ALGORITHMS)), metavar="LIST", help=f"{', '.join(ALGORITHMS)} (default: all)")
    add("--mappings", type=_list(_one_of(MAPPINGS)), metavar="LIST", help=f"{', '.join(MAPPINGS)} (default: core)")
    add("--root", type=count_of, metavar="RANK", help="(default: 0)")
    add("--chain-fanout", type=_within(1, MAX_CHAINS), default=DEFAULT_CHAINS, metavar="N",
        help=f"chains that leave the root (default: {DEFAULT_CHAINS}, as in Open MPI)")

    add = model.add_argument_group("the machine").add_argument
    for option, words in (("--cores-per-node", "needed with --ranks"),
                          ("--sockets-per-node", "without it, the ranks are not bound"),
                          ("--cores-per-cache", "neighbouring cores that share their last cache"),
                          ("--nodes", "(default: as few as hold the ranks)")):
        add(option, type=_within(1, MAX_RANKS), metavar="N", help=words)

    add = model.add_argument_group("output").add_argument
    add("--format", choices=("text", "csv"), default="text", help="csv has every point (default: text)")
    add("-o", "--output", metavar="FILE", help="write here, not to standard output")
    add("--plot", type=Path, metavar="FILE", help="draw predictions and measurements: a .png, .svg or .pdf file")
    add("--placement", type=Path, metavar="FILE", help="draw where the most ranks are, under each mapping")
    model.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    from .command import run
    return run(args)


def _list(item: Callable[[str], Item]) -> Callable[[str], list[Item]]:
    return lambda text: list(dict.fromkeys(item(word.strip()) for word in text.split(",")))


def _within(minimum: int, maximum: int) -> Callable[[str], int]:
    def parse(word: str) -> int:
        if not minimum <= count_of(word) <= maximum:
            raise argparse.ArgumentTypeError(f"{word} is not from {minimum} to {maximum}")
        return int(word)
    return parse


def _one_of(allowed: Sequence[str]) -> Callable[[str], str]:
    def parse(word: str) -> str:
        if word not in allowed:
            raise argparse.ArgumentTypeError(f"'{word}' is not one of {', '.join(allowed)}")
        return word
    return parse


def _substitution(text: str) -> tuple[str, str]:
    name, _, other = text.partition("=")
    within_a_node = _one_of([known for known in DISTANCES if known != NODE])
    return within_a_node(name), within_a_node(other)
