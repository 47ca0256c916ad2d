"""The command lines of `cb_report plot` and `cb_report html`."""

from __future__ import annotations

import argparse
import importlib.util
import re
from pathlib import Path

from ..errors import UserError
from ..metric_options import add_metric_options

KINDS = {
    "size": "time or bandwidth against message size, with confidence intervals",
    "ranks": "the same against the number of ranks",
    "change": "each side relative to the first, with confidence intervals and verdicts",
    "arrivals": "the sides, such as algorithms, against the arrival patterns",
    "trend": "each benchmark over the nights, with its lasting steps",
    "pingpong": "the bandwidth of one message at a time, and of a window of messages",
    "timeline": "when each rank entered and left an iteration; needs a --samples file",
    "distribution": "how the iterations' times are spread; needs a --samples file",
    "matrix": "cb_check's bandwidth and latency for every pair of nodes",
    "congestion": "the times of cb_congestion's victims, quiet and under load",
    "placement": "the ranks on nodes, sockets and cores",
}
FORMATS = ("png", "svg", "pdf")


def add_commands(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    plot = subparsers.add_parser(
        "plot", help="draw one kind of picture",
        description="Draw one kind of picture. If the results give several, each gets a file named after FILE.",
        epilog="kinds:\n" + "\n".join(f"  {kind:14}{text}" for kind, text in KINDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter)
    plot.add_argument("kind", choices=KINDS, metavar="KIND", help="what to draw; see below")
    _add_shared(plot, "the picture: a .png, .svg or .pdf file")
    plot.set_defaults(run=_plot)

    html = subparsers.add_parser(
        "html", help="put the verdicts and all pictures that apply on one page",
        description="Put the verdicts and all pictures that apply on one self-contained page.")
    _add_shared(html, "the page")
    html.add_argument("--title", metavar="TEXT", help="the page's heading")
    html.set_defaults(run=_html)


def _add_shared(parser: argparse.ArgumentParser, output: str) -> None:
    parser.add_argument("paths", nargs="+", metavar="SIDE",
                        help="a file or folder of results or samples; the first is the baseline")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=output)
    parser.add_argument("--by", metavar="LABEL", help="make the sides from this label's values")
    parser.add_argument("--baseline", metavar="NAME", help="the side that the others are compared with")
    add_metric_options(parser)
    parser.add_argument("--benchmark", metavar="NAME", help="only this benchmark, such as bcast")
    parser.add_argument("--ranks", type=count_of, metavar="N", help="only results of this many ranks")
    parser.add_argument("--size", type=size_of, metavar="BYTES",
                        help="the message size for the kinds ranks, arrivals, trend, timeline and distribution; "
                             "takes K, M and G")
    parser.add_argument("--round", type=count_of, metavar="N", help="the timeline's iteration (default: a typical one)")


def count_of(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", word):
        raise argparse.ArgumentTypeError(f"'{word}' is not a whole number")
    return int(word)


def size_of(word: str) -> int:
    match = re.fullmatch(r"([0-9]{1,18})(?:([kmg])(?:ib)?)?", word.lower())
    if not match:
        raise argparse.ArgumentTypeError(f"'{word}' is not a size, such as 8, 64K or 1M")
    return int(match[1]) << {None: 0, "k": 10, "m": 20, "g": 30}[match[2]]


def _need_matplotlib() -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise UserError("pictures need Matplotlib, which this Python lacks; install it (Debian: python3-matplotlib)")


def check_picture(option: str, path: Path) -> None:
    if path.suffix[1:].lower() not in FORMATS:
        raise UserError(f"{option} {path}: the name must end in .png, .svg or .pdf")
    _need_matplotlib()


def _plot(args: argparse.Namespace) -> int:
    check_picture("-o", args.output)
    from .commands import plot
    return plot(args)


def _html(args: argparse.Namespace) -> int:
    _need_matplotlib()
    from .commands import html
    return html(args)
