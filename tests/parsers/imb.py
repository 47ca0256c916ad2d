"""Checks output against the layout of IMB-MPI1 or IMB-NBC and what scripts rely on, and prints the rows."""
import re
from collections import namedtuple

from table import TWO_DECIMALS, WHOLE, arguments, cells, doubling, main, numbers, require

WIDTH = 13
Layout = namedtuple("Layout", "name columns merged_columns")
RATES = ["Mbytes/sec", "Msg/sec"]
TIMES = ["t_min[usec]", "t_max[usec]", "t_avg[usec]"]
OVERLAP = ["t_ovrl[usec]", "t_pure[usec]", "t_CPU[usec]", "overlap[%]"]
PROGRAMS = {"pingpong": "PingPong", "uniband": "Uniband", "imb": None}
WHOLE_COLUMNS = ("Group", "#bytes", "#repetitions", "Msg/sec")


def layout_of(name):
    if name.startswith("Ping"):
        return Layout(name, ["t[usec]", "Mbytes/sec"], TIMES + ["Mbytes/sec"])
    if name.endswith("band"):
        columns = RATES
    elif name in ("Sendrecv", "Exchange"):
        columns = TIMES + ["Mbytes/sec"]
    else:
        columns = OVERLAP if name.startswith("I") and not name.endswith("_pure") else TIMES
    return Layout(name, columns, columns)


def sizes_of(name, options):
    """A reduction rounds up to whole floats. A barrier has one row, without a size."""
    sizes = options.sizes or [0] + doubling(1, 4 << 20)
    if "reduce" in name.lower():
        return list(dict.fromkeys(-(-size // 4) * 4 for size in sizes))
    return [None] if "barrier" in name.lower() else sizes


def parse_banner(lines, names, options):
    require(re.fullmatch(r"#-+", lines.peek()), "the banner comes first", lines.peek())
    while lines.peek() != "# List of Benchmarks to run:":
        line = lines.take()
        require(line == "" or line.startswith("#"), "the banner has only # lines", line)
        require(not re.search("benchmarking|#repetitions", line, re.I), "the banner is unlike a table", line)
    lines.take()
    lines.literal("", "a blank line precedes the list")
    for name in names:
        lines.literal(f"# {name}", "the list names the benchmarks")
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
    # Uniband and Biband do not count an odd rank out as waiting.
    idle = options.ranks - (options.ranks % 2 if name.endswith("band") else 0) - ranks * groups
    if idle:
        plural = "es" if idle > 1 else ""
        lines.literal(f"# ( {idle} additional process{plural} waiting in MPI_Barrier)", "idle ranks are counted")


def parse_table(lines, layout, ranks, options):
    groups = 1 if options.multi is None else options.ranks // ranks
    by_group = options.multi == 1
    sizes = sizes_of(layout.name, options)
    names = ["#bytes"] * (sizes != [None]) + ["#repetitions"]
    names += layout.merged_columns if options.multi == 0 else layout.columns
    names = ["Group"] * by_group + names + ["defects"] * (options.validation and sizes != [None])
    rule = "#".ljust(WIDTH * len(names), "-")

    lines.literal("", "a blank line precedes each table")
    lines.literal(rule, "a rule opens the table")
    parse_title(lines, layout.name, ranks, groups, options)
    lines.literal(rule, "a rule precedes the heading")
    lines.literal("".join(name.rjust(WIDTH) for name in names), "the heading is IMB's")
    for size in sizes:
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
    names = options.names or [PROGRAMS[options.program]]
    parse_banner(lines, names, options)
    for name in names:
        ladder = options.tables
        if name.startswith("Ping"):
            ladder = [2]
        elif name.endswith("band"):
            ladder = dict.fromkeys(ranks - ranks % 2 for ranks in ladder)
        for ranks in ladder:
            yield from parse_table(lines, layout_of(name), ranks, options)
    parse_footer(lines)


if __name__ == "__main__":
    parser = arguments(__doc__, PROGRAMS)
    parser.add_argument("--names", type=str.split, help="the benchmarks that cb_imb must have run, in order")
    parser.add_argument("--ranks", type=int, default=2, help="how many were started")
    parser.add_argument("--tables", type=numbers, default=[2], help="the group size of each table")
    parser.add_argument("--multi", type=int, choices=(0, 1))
    parser.add_argument("--unknown", type=str.split, default=[], help="words that must be reported")
    for flag in ("--mapped", "--validation"):
        parser.add_argument(flag, action="store_true")
    main(parse, parser.parse_args())
