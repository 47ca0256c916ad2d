"""The results that are measured on this machine."""
import math
import re
import statistics
from collections import defaultdict

from harness import STAND_IN, Unavailable, median_with_ci95, records_of, row, spread, table_of

# 40 bytes, so that the shim can tell the measured broadcast from those that a peer uses to agree on a start.
BCAST = ["-m", "40:40", "-i", "2000"]
REPROMPI_OPTIONS = ["--calls-list=MPI_Bcast", "--msizes-list=40", "--nrep=2000", "--summary=median",
                    "--proc-sync=roundtime", "--rt-bench-time-ms=2000"]
REPROMPI_CLOCKS = {"offset only": "--clock-sync=HCA3O --params=alg:HCA3O@skampi_offset@5@20",
                   "drift fit": "--clock-sync=HCA3 --params=alg:HCA3@1@1000@skampi_offset@10@100"}
# The column of each table's result.
PROGRAMS = {"latency": 1, "bw": 1, "mbw_mr": 1, "bcast": 1, "allreduce": 1, "pingpong": 2, "uniband": 3}
BANDWIDTH_BENCHMARKS = [["bw"], ["bibw"], ["mbw_mr"], ["bw_persistent"], ["bibw_persistent"], ["put_bw"], ["get_bw"],
                        ["put_bibw"], ["uniband"], ["imb", "Biband"],
                        ["imb", "PingPong", "PingPing", "Sendrecv", "Exchange"],
                        ["imb_rma", "Unidir_put", "Unidir_get"], ["imb_ext", "Unidir_Put", "Unidir_Get"]]


def skew_us(entries):
    return statistics.median(max(times) - min(times) for times in entries) / 1000


def compare_skew(bench, launch):
    def side(command, **variables):
        return lambda: skew_us(bench.true_entries(launch, command, **variables))

    barrier, stands_in = bench.peer("bcast")
    sides = {"cb": side([bench.cb("bcast"), *BCAST]), "barrier": side([*barrier, *BCAST])}
    if bench.reprompi:
        sides["ReproMPI"] = side([bench.reprompi, *REPROMPI_OPTIONS], MPITS_PARAMS=REPROMPI_CLOCKS["offset only"])
    skews = bench.alternate(sides)
    peers = f"barrier ({STAND_IN if stands_in else 'OSU'}) {spread(skews['barrier'], 'us', 3)}; ReproMPI "
    peers += spread(skews["ReproMPI"], "us", 3) if bench.reprompi else "not given"
    return {name: statistics.median(values) for name, values in skews.items()}, spread(skews["cb"], "us", 3), peers


def skew_between_nodes(bench):
    medians, ours, peers = compare_skew(bench, bench.on_two_nodes)
    times = medians["barrier"] / medians["cb"]
    yield row("True start skew, two TCP nodes", f"{ours}: 1/{times:.1f} of the barrier's", peers,
              "1/15 of the barrier's; no worse than ReproMPI",
              times >= 15 and medians["cb"] <= medians.get("ReproMPI", medians["cb"]))


def skew_within_node(bench):
    medians, ours, peers = compare_skew(bench, bench.locally)
    yield row("True start skew, one node", ours, peers, "no worse than ReproMPI",
              medians["cb"] <= medians["ReproMPI"] if bench.reprompi else None)


def skew_under_drift(bench):
    # A slower call keeps the record of a whole minute small.
    entries = bench.true_entries(bench.on_two_nodes, [bench.cb("bcast"), "-m", "40:40", "--policy=time:60"],
                                 ("delay", "drift"), SHIM_DRIFT_HOST="node2", SHIM_DRIFT_PPM=50,
                                 SHIM_DELAY_CALLS="MPI_Bcast", SHIM_DELAY_US=100)
    seconds = defaultdict(list)
    for times in entries:
        seconds[(times[0] - entries[0][0]) // 10 ** 9].append(times)
    medians = [skew_us(iterations) for iterations in seconds.values()]
    yield row("The same for 60 s, one clock drifting 50 ppm",
              f"worst second {max(medians):.2f} us; all {len(medians)}: {spread(medians, 'us')}", "-",
              "under 1 us in every second", max(medians) < 1)


def clock_record(launch, bench):
    output = launch([bench.cb("sync"), "--json=/dev/stdout"])[0]
    return records_of(output, "clock")[0], records_of(output, "row")


def clock_setup(bench):
    ours = [clock_record(bench.on_two_nodes, bench)[0]["setup_ms"] for _ in range(bench.launches)]
    peers = "ReproMPI not given"
    if bench.reprompi:
        def wall(clock):
            command = ["env", f"MPITS_PARAMS={clock}", bench.reprompi, *REPROMPI_OPTIONS[:2], "--nrep=1"]
            return lambda: bench.on_two_nodes(command)[1]

        walls = bench.alternate({"fit": wall(REPROMPI_CLOCKS["drift fit"]), "none": wall("--clock-sync=None")}, 3)
        extra = [fit - none for fit, none in zip(walls["fit"], walls["none"])]
        peers = f"ReproMPI with drift fit {spread(extra, 's', 1)}"
    yield row("Clock set-up, two nodes", spread(ours, "ms", 1), peers, "under 50 ms", statistics.median(ours) < 50)


def overhead(bench):
    reads = []
    for _ in range(bench.launches):
        clock, rows = clock_record(bench.locally, bench)
        empty = next(each for each in rows if each["benchmark"] == "empty" and each["start"] == "clock")
        reads.append(1000 * empty["p50_us"] / clock["read_ns"])
    yield row("An empty timed iteration", spread(reads, "clock reads"), "-", "under 1.5",
              statistics.median(reads) < 1.5)


def classic_against_peers(bench):
    for name, column in PROGRAMS.items():
        peer, stands_in = bench.peer(name)
        if stands_in:
            yield row(f"`--classic`, {name}", "skipped: OSU or IMB is not given", "", "", None)
            continue
        # The rate tests' larger sizes take half a minute and only repeat what bw shows.
        options = {"allreduce": ["-T", "mpi_int"], "uniband": ["-msglog", "12"],
                   "mbw_mr": ["-m", "262144"]}.get(name, [])
        tables = bench.alternate({
            side: lambda command=command: table_of(bench.locally([*command, *options])[0], column)
            for side, command in (("cb", [bench.cb(name), "--classic"]), ("peer", peer))})
        ratios = [statistics.median(ours[size] / theirs[size] for size in ours if theirs[size] > 0)
                  for ours, theirs in zip(tables["cb"], tables["peer"])]
        middle, low, high = median_with_ci95(ratios)
        yield row(f"`--classic` over OSU or IMB, {name}", f"{middle:.3f} (95%: {low:.3f} to {high:.3f})", "1",
                  "covers 1, or within 3%", low <= 1 <= high or abs(middle - 1) <= 0.03)


def variation(tables):
    """Over sizes, the coefficients of variation between launches."""
    columns = ([table[size] for table in tables] for size in tables[0] if size > 0)
    return [100 * statistics.stdev(column) / statistics.mean(column) for column in columns]


def wall_time(bench):
    launches = max(3, bench.launches // 2)
    walls = {"cb": [0] * launches, "peers": [0] * launches}
    variations = {side: [] for side in walls}
    label = "OSU and IMB"
    for name, column in PROGRAMS.items():
        peer, stands_in = bench.peer(name)
        label = f"OSU and IMB (with {STAND_IN})" if stands_in else label
        runs = bench.alternate({"cb": lambda name=name: bench.locally([bench.cb(name)]),
                                "peers": lambda peer=peer: bench.locally(peer)}, launches)
        for side, results in runs.items():
            walls[side] = [total + seconds for total, (_, seconds) in zip(walls[side], results)]
            variations[side] += variation([table_of(output, column) for output, _ in results])
    share = statistics.median(walls["cb"]) / statistics.median(walls["peers"])
    yield row("Wall time of the seven default runs", f"{spread(walls['cb'], 's', 1)}: {share:.0%}",
              f"{label} {spread(walls['peers'], 's', 1)}", "15%", share <= 0.15)
    records = bench.scratch / "rows.json"
    for _ in range(3):
        for name in PROGRAMS:
            bench.locally([bench.cb(name), f"--json={records}"])
    precisions = [each["ci95_pct"] or math.inf for each in records_of(records.read_text(), "row")]
    yield row("Their rows' 95% confidence intervals", spread(precisions, "%", 1), "no confidence intervals", "-", None)
    yield row("Their variation between launches, over all rows", spread(variations["cb"], "%", 0),
              f"{label} {spread(variations['peers'], '%', 0)}", "no wider",
              statistics.median(variations["cb"]) <= statistics.median(variations["peers"]))


def wall_time_of_imb_parts(bench):
    parts = {part: bench.imb.with_name(f"IMB-{part}") for part in ("RMA", "EXT", "P2P")} if bench.imb else {}
    if not parts or not all(path.exists() for path in parts.values()):
        raise Unavailable("needs IMB-RMA, IMB-EXT and IMB-P2P beside IMB-MPI1")
    walls = bench.alternate({"cb": lambda: [bench.locally([bench.cb(f"imb_{part.lower()}")])[1] for part in parts],
                             "IMB": lambda: [bench.locally([path])[1] for path in parts.values()]}, 3)
    ours, theirs = ([statistics.median(each) for each in zip(*launches)] for launches in walls.values())
    share = sum(ours) / sum(theirs)
    yield row("Wall time of the default runs of IMB-RMA, IMB-EXT and IMB-P2P",
              " + ".join(f"{seconds:.1f}" for seconds in ours) + f" s: {share:.0%}",
              " + ".join(f"{seconds:.1f}" for seconds in theirs) + " s", "half", share <= 0.5)


def paired_ratio(results):
    """Of the first side over the second, launch by launch."""
    middle, low, high = median_with_ci95([first / second for first, second in zip(*results.values())])
    return middle, f"{middle:.2f} (95%: {low:.2f} to {high:.2f})"


def wall_time_of_collectives(bench):
    for name in ("bcast", "allreduce"):
        peer, stands_in = bench.peer(name)
        middle, text = paired_ratio(bench.alternate({
            side: lambda command=command: bench.locally(command)[1]
            for side, command in (("cb", [bench.cb(name)]), ("peer", peer))}))
        yield row(f"Wall time of `cb_{name}` over {STAND_IN if stands_in else 'OSU'}", text, "1", "at most 1.2",
                  middle <= 1.2)


def validated_bandwidth(bench):
    size = 262144
    for name, *words in BANDWIDTH_BENCHMARKS:
        command = [bench.cb(name), *words, f"--sizes={size}"]

        def bandwidth(*options, command=command):
            output = bench.locally([*command, *options, "--json=/dev/stdout"])[0]
            return statistics.geometric_mean(each["mb_per_s"] for each in records_of(output, "row"))

        middle, text = paired_ratio(bench.alternate({"with": lambda run=bandwidth: run("-c"), "without": bandwidth}))
        yield row(f"`{' '.join([f'cb_{name}', *words])}` at 256 KiB, with `-c` over without", text, "-", "at least 0.9",
                  middle >= 0.9)


def ci95_coverage(bench):
    output = bench.run([bench.build / "tests/unit/test_coverage"])[0]
    cases = re.findall(r"# (.*): ([0-9.]+)% covered", output)
    yield row("95% confidence intervals that cover the truth", "; ".join(f"{name} {share}%" for name, share in cases),
              "no confidence intervals", "at least 90%", all(float(share) >= 90 for _, share in cases))


def memory_over_iterations(bench):
    def peak_kib(iterations):
        report = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True); " \
                 "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
        command = ["python3", "-c", report, bench.cb("bcast"), "-m", "8:8", "-i", iterations]
        return lambda: max(map(int, bench.locally(command)[0].split()))

    peaks = bench.alternate({"few": peak_kib(50000), "many": peak_kib(500000)}, 5)
    growth = statistics.median(peaks["many"]) - statistics.median(peaks["few"])
    yield row("Resident memory at 50,000 and 500,000 iterations",
              f"{spread(peaks['few'], 'KiB', 0)}; {spread(peaks['many'], 'KiB', 0)}", "-",
              "flat: under a byte an iteration", growth * 1024 < 450000)
