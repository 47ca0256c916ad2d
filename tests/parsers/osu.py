"""Checks output against the layout of OSU 7.5 and what its users' scripts rely on, and prints the rows."""
import re
from collections import namedtuple

from table import TWO_DECIMALS, WHOLE, arguments, cells, doubling, main, numbers, require

MIB = 1 << 20
Layout = namedtuple("Layout", "title columns first last type blank_line", defaults=("MPI_CHAR", True))
LATENCY = ["Avg Latency(us)"]
PROGRAMS = {
    "latency": Layout("MPI Latency", LATENCY, 1, 4 * MIB),
    "bw": Layout("MPI Bandwidth", ["Bandwidth (MB/s)"], 1, 4 * MIB),
    "mbw_mr": Layout("MPI Multiple Bandwidth / Message Rate", ["MB/s", "Messages/s"], 1, 4 * MIB,
                     blank_line=False),
    "bcast": Layout("MPI Broadcast Latency", LATENCY, 1, MIB),
    "allreduce": Layout("MPI Allreduce Latency", LATENCY, 4, MIB, "MPI_INT"),
}

# Other parsers choose units and the kind of test by these.
TELLTALES = ("MB/s", "(us)", "# Size", "MPI Latency", "MPI Bandwidth")


def check_extra_line(line, sizes):
    require(line.startswith("#"), "extra text is in # lines", line)
    require(not re.search(r"\d(\s|$)", line), "no number in a # line ends a word", line)
    require(not any(words in line for words in TELLTALES), "a # line names no unit or test", line)
    require(not re.search(r"(cb|osu)_\w+\s+-", line), "a # line does not echo the command", line)
    require(not any(str(size) in line for size in sizes if size >= 1024), "a # line names no size", line)


def parse_header(lines, layout, options, sizes):
    if layout.blank_line:
        lines.literal("", "the output begins with a blank line")
    lines.match(rf"# OSU {re.escape(layout.title)} Test v\d\S*", "the title comes first")
    own = [f"# Datatype: {options.types[0]}."]
    if options.program == "mbw_mr":
        own.insert(0, f"# [ pairs: {options.pairs} ] [ window size: {options.window} ]")
    extra = []
    while not (lines.peek() or "").startswith("# Size "):
        line = lines.take()
        if own and line == own[0]:
            own.pop(0)
        else:
            check_extra_line(line, sizes)
            extra.append(line)
    require(not own, "the original's header lines are kept", own)
    for key in ("start", "touch", "policy"):
        require(re.search(rf" {key}=[^;]+;", " ".join(extra)), f"the header names the method: {key}")


def columns_of(layout, options):
    """The name, width and pattern of each column after the size."""
    columns = [(name, 18, TWO_DECIMALS) for name in layout.columns[:1 if options.no_rate else None]]
    if options.full:
        columns += [("Min Latency(us)", 18, TWO_DECIMALS), ("Max Latency(us)", 18, TWO_DECIMALS),
                    ("Iterations", 12, WHOLE)]
    if options.validation:
        columns.append(("Validation", 18, " +Pass"))
    tail = "Lat(us)" if layout.columns == LATENCY else "BW(MB/s)"
    return columns + [(f"P{percentile} Tail {tail}", 18, TWO_DECIMALS) for percentile in options.tails]


def parse_table(lines, columns, sizes):
    names, widths, patterns = zip(*columns)
    heading = "# Size".ljust(10) + "".join(name.rjust(width) for name, width in zip(names, widths))
    lines.literal(heading, "the heading is the original's")
    for size in sizes:
        yield cells(lines.take(), (10, *widths), (f"{size} *", *patterns))


def parse(lines, options):
    layout = PROGRAMS[options.program]
    options.types = options.types or [layout.type]
    sizes = options.sizes or doubling(layout.first, layout.last)
    require(sizes == sorted(set(sizes)), "rows ascend")
    parse_header(lines, layout, options, sizes)
    for index, name in enumerate(options.types):
        if index:
            lines.literal(f"# Datatype: {name}.", "each type has its own heading")
        yield from parse_table(lines, columns_of(layout, options), sizes)
    require(lines.peek() is None, "nothing follows the table", lines.peek())


if __name__ == "__main__":
    parser = arguments(__doc__, PROGRAMS)
    parser.add_argument("--types", type=lambda text: text.split(","))
    parser.add_argument("--pairs", type=int, default=1)
    parser.add_argument("--window", type=int, default=64)
    parser.add_argument("--tails", type=numbers, default=[])
    for flag in ("--full", "--validation", "--no-rate"):
        parser.add_argument(flag, action="store_true")
    main(parse, parser.parse_args())
