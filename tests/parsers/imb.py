"""Checks output against the layout of IMB-MPI1 and what its users' scripts rely on, and prints the rows."""
import re
from collections import namedtuple

from table import TWO_DECIMALS, WHOLE, arguments, cells, doubling, main, numbers, require

WIDTH = 13
Layout = namedtuple("Layout", "name columns merged_columns")
RATES = ["Mbytes/sec", "Msg/sec"]
PROGRAMS = {
    "pingpong": Layout("PingPong", ["t[usec]", "Mbytes/sec"],
                       ["t_min[usec]", "t_max[usec]", "t_avg[usec]", "Mbytes/sec"]),
    "uniband": Layout("Uniband", RATES, RATES),
}
WHOLE_COLUMNS = ("Group", "#bytes", "#repetitions", "Msg/sec")


def parse_banner(lines, layout, options):
    require(re.fullmatch(r"#-+", lines.peek()), "the banner comes first", lines.peek())
    while lines.peek() != "# List of Benchmarks to run:":
        line = lines.take()
        require(line == "" or line.startswith("#"), "the banner has only # lines", line)
        require(not re.search("benchmarking|#repetitions", line, re.I), "the banner is unlike a table", line)
    lines.take()
    lines.literal("", "a blank line precedes the list")
    lines.literal(f"# {layout.name}", "the list names the benchmark")
    for word in options.unknown:
        lines.literal(f"Invalid benchmark name {word}", "an unknown word is reported before the tables")


def parse_ranks(lines, prefix, count):
    lines.match(rf"{prefix}( [ \d]{{3}}\d){{{count}}}", "the ranks are listed")
    lines.literal("# ", "a list of ranks is closed")


def parse_title(lines, name, ranks, groups, options):
    if groups > 1:
        lines.literal(f"# Benchmarking Multi-{name} ", "several groups get the Multi- prefix")
        lines.literal(f"# ( {groups} groups of {ranks} processes each running simultaneous ) ", "the groups")
        for group in range(groups):
            parse_ranks(lines, f"# Group {group:2}: ", ranks)
    else:
        lines.literal(f"# Benchmarking {name} ", "the title follows the rule")
        if options.mapped:
            lines.literal(f"# #processes = {ranks}; rank order (rowwise): ", "the rank count follows")
            while lines.peek() != "# ":
                lines.match(r"# ( [ \d]{3}\d)+", "the ranks are listed")
            lines.take()
        else:
            lines.literal(f"# #processes = {ranks} ", "the rank count follows the title")
    # Uniband does not count an odd rank out as waiting.
    idle = options.ranks - (options.ranks % 2 if name == "Uniband" else 0) - ranks * groups
    if idle:
        plural = "es" if idle > 1 else ""
        lines.literal(f"# ( {idle} additional process{plural} waiting in MPI_Barrier)", "idle ranks are counted")


def parse_table(lines, layout, ranks, options):
    groups = 1 if options.multi is None else options.ranks // ranks
    by_group = options.multi == 1
    names = ["#bytes", "#repetitions"] + (layout.merged_columns if options.multi == 0 else layout.columns)
    names = ["Group"] * by_group + names + ["defects"] * options.validation
    rule = "#".ljust(WIDTH * len(names), "-")

    lines.literal("", "a blank line precedes each table")
    lines.literal(rule, "a rule opens the table")
    parse_title(lines, layout.name, ranks, groups, options)
    lines.literal(rule, "a rule precedes the heading")
    lines.literal("".join(name.rjust(WIDTH) for name in names), "the heading is the original's")
    for size in options.sizes or [0] + doubling(1, 4 << 20):
        if by_group:
            lines.literal("", "a blank line precedes each size")
        for group in range(groups if by_group else 1):
            known = {"Group": f" +{group}", "#bytes": f" +{size}", "#repetitions": r" +[1-9]\d*"}
            patterns = [known.get(name, WHOLE if name in WHOLE_COLUMNS else TWO_DECIMALS) for name in names]
            yield cells(lines.take(), [WIDTH] * len(names), patterns)


def parse_footer(lines):
    lines.literal("", "a blank line ends the last table")
    finalized = False
    while lines.peek() is not None:
        line = lines.take()
        finalized |= line == "# All processes entering MPI_Finalize"
        require(line == "" or line.startswith("#"), "only # lines follow the tables", line)
        require(not re.search(r"\s[-+]?[\d.]+(\s|$)", line), "no bare number follows the tables", line)
    require(finalized, "the footer is printed")


def parse(lines, options):
    layout = PROGRAMS[options.program]
    parse_banner(lines, layout, options)
    for ranks in options.tables:
        yield from parse_table(lines, layout, ranks, options)
    parse_footer(lines)


if __name__ == "__main__":
    parser = arguments(__doc__, PROGRAMS)
    parser.add_argument("--ranks", type=int, default=2, help="how many were started")
    parser.add_argument("--tables", type=numbers, default=[2], help="the group size of each table")
    parser.add_argument("--multi", type=int, choices=(0, 1))
    parser.add_argument("--unknown", type=str.split, default=[], help="words that must be reported")
    for flag in ("--mapped", "--validation"):
        parser.add_argument(flag, action="store_true")
    main(parse, parser.parse_args())
