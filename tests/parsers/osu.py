"""Checks output against the layout of OSU 7.5 and what its users' scripts rely on, and prints the rows."""
import re
from collections import namedtuple

from table import TWO_DECIMALS, WHOLE, arguments, cells, doubling, main, numbers, require

MIB = 1 << 20
Layout = namedtuple("Layout", "title columns first last type blank_line", defaults=(1, 4 * MIB, "MPI_CHAR", True))
LATENCY = ["Avg Latency(us)"]
BANDWIDTH = ["Bandwidth (MB/s)"]
OVERLAP = ["Overall(us)", "Compute(us)", "Pure Comm.(us)", "Overlap(%)"]
FULL_OVERLAP = ["Overall(us)", "Compute(us)", "Coll. Init(us)", "MPI_Test(us)", "MPI_Wait(us)", "Pure Comm.(us)",
                "Min Comm.(us)", "Max Comm.(us)", "Overlap(%)"]
SYNCS = {"flush": "flush", "flush_local": "flush_local", "lock": "lock/unlock", "lock_all": "lock_all/unlock_all",
         "pscw": "post/start/complete/wait", "fence": "fence"}
WINDOWS = {"allocate": "allocate", "create": "create", "dynamic": "create_dynamic"}


def two_sided():
    for name, title, columns in (("latency", "Latency", LATENCY), ("bw", "Bandwidth", BANDWIDTH),
                                 ("bibw", "Bi-Directional Bandwidth", BANDWIDTH)):
        yield name, Layout(f"MPI {title}", columns)
        yield f"{name}_persistent", Layout(f"MPI {title} Persistent", columns)
    for name, title in (("latency_mt", "Multi-threaded"), ("latency_mp", "Multi-process"), ("multi_lat", "Multi"),
                        ("partitioned_latency", "Partitioned")):
        yield name, Layout(f"MPI {title} Latency", LATENCY)
    for name in ("bw_fan_in", "bw_fan_out"):
        yield name, Layout("MPI Bandwidth", BANDWIDTH)
    yield "mbw_mr", Layout("MPI Multiple Bandwidth / Message Rate", ["MB/s", "Messages/s"], blank_line=False)


def one_sided():
    for name, title in (("put_latency", "Put Latency"), ("get_latency", "Get latency"), ("put_bw", "Put Bandwidth"),
                        ("get_bw", "Get Bandwidth"), ("put_bibw", "Put Bi-directional Bandwidth"),
                        ("acc_latency", "Accumulate latency"), ("get_acc_latency", "Get_accumulate latency"),
                        ("fop_latency", "Fetch_and_op latency"), ("cas_latency", "Compare_and_swap latency")):
        yield name, Layout(f"MPI_{title}", BANDWIDTH if name.endswith("bw") else ["Latency (us)"], blank_line=False)


def collectives():
    irregular = {"ibcast": "Non-Blocking Broadcast", "ialltoall": "Non-blocking All-to-All",
                 "neighbor_alltoallv": "Neighborhood All-to-Allv",
                 "neighbor_alltoallw": "All-to-Allw Personalized Exchange"}
    for name in ("allgather allgatherv allreduce alltoall alltoallv alltoallw barrier bcast exscan gather gatherv "
                 "reduce reduce_scatter reduce_scatter_block scan scatter scatterv").split():
        title = "Broadcast" if name == "bcast" else name.capitalize()
        if name.startswith("alltoall"):
            title = f"All-to-All{name[8:]} Personalized Exchange"
        forms = {name: title, f"i{name}": f"Non-blocking {title}", f"{name}_persistent": f"{title} Persistent"}
        if name.startswith(("allgather", "alltoall")):
            forms[f"neighbor_{name}"] = f"Neighborhood {name.capitalize()}"
            forms[f"ineighbor_{name}"] = f"Non-blocking Neighborhood {name.capitalize()}"
        first, datatype = (4, "MPI_INT") if re.search("reduce|scan", name) else (1, "MPI_CHAR")
        for form, words in forms.items():
            columns = OVERLAP if form.startswith("i") else LATENCY
            yield form, Layout(f"MPI {irregular.get(form, words)} Latency", columns, first, MIB, datatype)


PROGRAMS = dict([*two_sided(), *one_sided(), *collectives()])

# Other parsers choose units and the kind of test by these.
TELLTALES = ("MB/s", "(us)", "# Size", "MPI Latency", "MPI Bandwidth")


def check_extra_line(line, sizes):
    require(line.startswith("#"), "extra text is in # lines", line)
    require(not re.search(r"\d(\s|$)", line), "no number in a # line ends a word", line)
    require(not any(words in line for words in TELLTALES), "a # line names no unit or test", line)
    require(not re.search(r"(cb|osu)_\w+\s+-", line), "a # line does not echo the command", line)
    require(not any(str(size) in line for size in sizes if size >= 1024), "a # line names no size", line)


def parse_preamble(lines, program):
    patterns = []
    if program == "latency_mt":
        patterns = [r"# Number of Sender threads: \d+ ", r"# Number of Receiver threads: \d+"]
    elif program == "latency_mp":
        patterns = [rf"# Number of forked processes in {side}: \d+" for side in ("sender", "receiver")]
    elif "neighbor" in program and not (lines.peek() or "").startswith("Time"):
        patterns = [r"Dimensions size = (\d+ )+"]
    if "neighbor" in program:
        patterns.append(r"Time took to create topology graph:\d+\.\d\d us\.")
    for pattern in patterns:
        lines.match(pattern, "OSU's lines before the title are kept")


def osu_header(layout, options):
    program = options.program
    if program == "mbw_mr":
        yield f"# [ pairs: {options.pairs} ] [ window size: {options.window} ]"
    if layout.columns == OVERLAP:
        yield "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait"
        yield ""
    if layout.title.startswith("MPI_"):
        window = options.win or ("create" if program == "get_acc_latency" else "allocate")
        sync = options.sync or {"get_acc_latency": "lock", "put_bibw": "pscw"}.get(program, "flush")
        yield f"# Window creation: MPI_Win_{WINDOWS[window]}"
        yield f"# Synchronization: MPI_Win_{SYNCS[sync]}"
    if "barrier" not in program and program != "get_acc_latency":
        yield f"# Datatype: {options.types[0]}."


def parse_header(lines, layout, options, sizes):
    parse_preamble(lines, options.program)
    if layout.blank_line:
        lines.literal("", "the output begins with a blank line")
    lines.match(rf"# OSU {re.escape(layout.title)} Test v\d\S*", "the title comes first")
    own = list(osu_header(layout, options))
    extra = []
    while not (lines.peek() or "").startswith(("# Size ", "# Avg Latency(us)", "# Overall(us)")):
        line = lines.take()
        if own and line == own[0]:
            own.pop(0)
        else:
            check_extra_line(line, sizes)
            extra.append(line)
    require(not own, "OSU's header lines are kept", own)
    for key in ("start", "touch", "policy"):
        require(re.search(rf" {key}=[^;]+;", " ".join(extra)), f"the header names the method: {key}")


def columns_of(layout, options):
    """The name, width and pattern of each column after the size."""
    columns = [(name, 18, TWO_DECIMALS) for name in layout.columns[:1 if options.no_rate else None]]
    if options.full and layout.columns == OVERLAP:
        columns = [(name, 18, TWO_DECIMALS) for name in FULL_OVERLAP]
    elif options.full:
        columns += [("Min Latency(us)", 18, TWO_DECIMALS), ("Max Latency(us)", 18, TWO_DECIMALS),
                    ("Iterations", 12, WHOLE)]
    if options.validation:
        columns.append(("Validation", 18, " +passed" if layout.title.startswith("MPI_") else " +Pass"))
    tail = "BW(MB/s)" if "MB/s" in layout.columns[0] else "Lat(us)"
    columns += [(f"P{percentile} Tail {tail}", 18, TWO_DECIMALS) for percentile in options.tails]
    return columns + [("Transmit Size", 18, WHOLE)] * options.ddt


def parse_barrier(lines, columns):
    names, widths, patterns = zip(*columns)
    first = f"# {names[0]}"
    heading = first + "".join(name.rjust(width) for name, width in zip(names[1:], widths[1:]))
    lines.literal(heading, "the heading is OSU's")
    return cells(lines.take(), (len(first), *widths[1:]), patterns)


def parse_table(lines, columns, sizes):
    names, widths, patterns = zip(*columns)
    heading = "# Size".ljust(10) + "".join(name.rjust(width) for name, width in zip(names, widths))
    lines.literal(heading, "the heading is OSU's")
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
        if "barrier" in options.program:
            yield parse_barrier(lines, columns_of(layout, options))
        else:
            yield from parse_table(lines, columns_of(layout, options), sizes)
    require(lines.peek() is None, "nothing follows the table", lines.peek())


if __name__ == "__main__":
    parser = arguments(__doc__, PROGRAMS)
    parser.add_argument("--types", type=lambda text: text.split(","))
    parser.add_argument("--pairs", type=int, default=1)
    parser.add_argument("--window", type=int, default=64)
    parser.add_argument("--tails", type=numbers, default=[])
    parser.add_argument("--win", choices=WINDOWS)
    parser.add_argument("--sync", choices=SYNCS)
    for flag in ("--full", "--validation", "--no-rate", "--ddt"):
        parser.add_argument(flag, action="store_true")
    main(parse, parser.parse_args())
