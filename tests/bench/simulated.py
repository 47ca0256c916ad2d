"""The results that are measured in SimGrid, where the truth is known. Simulated time is repeatable: one launch each."""
import shutil

from harness import SOURCE, STAND_IN, Unavailable, records_of, row, table_of

SHAPES = ((4, 32), (6, 22), (4, 128), (8, 128))
BARRIERS = ("ompi_tree", "ompi_bruck", "ompi_recursivedoubling")
EIGHT_BYTES = ["-m", "8:8", "-i", "3", "-x", "2"]


def built(bench, name):
    if not shutil.which("smpicc"):
        raise Unavailable("needs smpicc")
    targets = ["cb_bcast", "cb_sync"]
    return bench.run([SOURCE / "tests/build-variant", bench.build, "sim", *targets])[0].strip() + "/" + name


def simulate(bench, shape, command, barrier=BARRIERS[0], **world):
    nodes, cores = shape
    (bench.scratch / "hosts").write_text("".join(f"n{node}:{cores}\n" for node in range(nodes)))
    return bench.run(["smpirun", "-np", nodes * cores, "-platform", SOURCE / "tests/sim/cluster.xml",
                      "-hostfile", "hosts", "--log=root.threshold:error", "--cfg=smpi/simulate-computation:no",
                      f"--cfg=smpi/barrier:{barrier}", "--cfg=smpi/bcast:binomial_tree", *command],
                     **world)[0]


def truth(bench, shape):
    return [float(word) for word in simulate(bench, shape, [built(bench, "truth"), 0]).split()]


def ours(bench, shape, barrier=BARRIERS[0], options=EIGHT_BYTES, **world):
    command = [built(bench, "cb_bcast"), *options, "-k", "fixed:0", "--json=/dev/stdout"]
    return records_of(simulate(bench, shape, command, barrier, SIM_CLOCKS="1", **world), "row")[0]


def theirs(bench, shape, barrier):
    command = [bench.osu_smpi] if bench.osu_smpi else [built(bench, "cb_bcast"), "--classic"]
    return table_of(simulate(bench, shape, [*command, *EIGHT_BYTES], barrier), 1)[8]


def peer_name(bench):
    return "OSU" if bench.osu_smpi else STAND_IN


def paradox(bench):
    """A library that changes its barrier between 4 and 8 nodes."""
    for shape, barrier in (((4, 128), "ompi_bruck"), ((8, 128), "ompi_tree")):
        average, true = ours(bench, shape, barrier)["avg_us"], truth(bench, shape)[0]
        yield row(f"8-byte broadcast, {shape[0]} x {shape[1]} ranks, `{barrier}`", f"{average:.2f} us",
                  f"{peer_name(bench)} {theirs(bench, shape, barrier):.2f} us", f"the truth, {true:.2f} us",
                  abs(average / true - 1) <= 0.01)


def error_against_truth(bench):
    for shape in SHAPES:
        average, completion = truth(bench, shape)
        rows = [ours(bench, shape, barrier) for barrier in BARRIERS]
        worst = [max((100 * (each[field] / true - 1) for each in rows), key=abs)
                 for field, true in (("avg_us", average), ("completion_us", completion))]
        peers = ", ".join(f"{theirs(bench, shape, barrier) / average - 1:+.0%}" for barrier in BARRIERS)
        yield row(f"Error at {shape[0]} x {shape[1]} ranks (truth {average:.2f}, {completion:.2f} us), three barriers",
                  f"worst: average {worst[0]:+.2f}%, completion {worst[1]:+.2f}%",
                  f"{peer_name(bench)}: average {peers}", "within 1%", max(map(abs, worst)) <= 1)


def late_wakeups(bench):
    for shape in ((4, 32), (8, 128)):
        found = ours(bench, shape, options=["-m", "8:8", "-i", "100", "-x", "2"], SIM_LATE_WAKEUPS="1")
        share = found["late_rounds"] / found["iterations"]
        yield row(f"{shape[0] * shape[1]} ranks, 1% of wake-ups 5 us late",
                  f"start={found['start']}; {share:.0%} repeated",
                  "-", "clock; under 5%", found["start"] == "clock" and share < 0.05)


def clock_setup(bench):
    command = [built(bench, "cb_sync"), "-i", "1", "-x", "0", "--json=/dev/stdout"]
    times = {nodes: records_of(simulate(bench, (nodes, 1), command, SIM_CLOCKS="1"), "clock")[0]["setup_ms"]
             for nodes in (4, 32, 256)}
    first, second = times[32] - times[4], times[256] - times[32]
    yield row("Clock set-up at 4, 32 and 256 simulated nodes", ", ".join(f"{ms:.2f} ms" for ms in times.values()), "-",
              "O(log nodes): equal steps", second <= 1.5 * first)


def memory_over_ranks(bench):
    heaps = []
    for shape in ((4, 32), (8, 128)):
        ours(bench, shape, SIM_HEAP="heap")
        heaps.append([int(line) for line in (bench.scratch / "heap").read_text().split()])
    added = len(heaps[1]) - len(heaps[0])
    others, first = (max(heaps[1][1:]) - max(heaps[0][1:])) / added, (heaps[1][0] - heaps[0][0]) / added
    yield row("Heap of a rank at 128 and 1024 ranks",
              f"{max(heaps[0][1:]) / 1024:.0f} and {max(heaps[1][1:]) / 1024:.0f} KiB: {others:.0f} bytes a rank more "
              f"(rank 0, which records every binding: {first:.0f})",
              "-", "a few bytes a rank: at most 16", 0 < others <= 16)
