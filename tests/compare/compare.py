#!/usr/bin/env python3
"""Runs cb beside installed OSU and IMB programs on this machine, on the command lines in shape.txt or calls.txt.

shape  Under --like, the output must have the same lines, headings, sizes and widths, and stderr no line of cb's.
calls  Under --classic, a timed iteration must make the same MPI calls on every rank. Each program runs with two
       iteration counts, and the difference between the recordings is what the added iterations did; so neither
       suite's bookkeeping counts.

Both suites must be built with the MPI library whose mpirun is first on PATH, and cb with `make all check-programs`.
"""
import argparse
import difflib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, namedtuple
from pathlib import Path

HERE = Path(__file__).resolve().parent
ITERATIONS = (10, 22)
SIGNED_ARITHMETIC = re.compile(r"(MPI_\w*(?:reduce|accumulate)\w* \d+ bytes )MPI_SIGNED_CHAR", re.IGNORECASE)
INPUTS = {
    "lengths": "# sizes\n100\n\n1k\n3\n",
    "one": "64\n",
    "names": "# benchmarks\nBcast\nPingPing\n",
    "indices": "# displacement, length\n0,2\n4,2\n",
    "graph": "# source, destination\n0,1\n1,2\n2,0\n1,0\n2,1\n0,2\n",
}
Case = namedtuple("Case", "ranks program words reason")


class LaunchFailed(Exception):
    pass


def expand(text):
    """Expands {a,b} as a shell does."""
    found = re.search(r"\{([^{}]*)\}", text)
    if not found:
        return [text]
    return list(dict.fromkeys(line for choice in found[1].split(",")
                              for line in expand(text[:found.start()] + choice + text[found.end():])))


def read_cases(mode):
    for line in (HERE / f"{mode}.txt").read_text().splitlines():
        command, _, reason = line.partition("#")
        for text in expand(command) if command.strip() else []:
            ranks, program, *words = text.split()
            yield Case(ranks, program, words, reason.strip())


def launch(ranks, path, words, variables, folder):
    """ranks is a number, or NODESxRANKS for the test cluster."""
    nodes, _, each = ranks.rpartition("x")
    command = ["mpirun", "-np", str(int(nodes or 1) * int(each)), "env", *variables, str(path), *words]
    if nodes:
        command = ["env", f"CLUSTER_NODES={nodes}", str(HERE.parent / "cluster/run"), *command]
    else:
        command = ["bash", "-c", '. "$0" && use_local_mpi && OMPI_MCA_odls_base_sigkill_timeout=0 exec "$@"',
                   str(HERE.parents[1] / "scripts/lib/local-mpi.sh"), *command]
    # OSU 7.4's latency_mt ends without MPI_Finalize.
    lenient = {"OMPI_MCA_orte_allowed_exit_without_sync": "1"} if path.name == "osu_latency_mt" else {}
    done = subprocess.run(["timeout", "-k", "2", "20", *command], cwd=folder, env={**os.environ, **lenient},
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise LaunchFailed(f"status {done.returncode}: {' '.join(done.stderr.replace('--', '').split())[:200]}")
    return done.stdout + "".join(re.findall(r"(?m)^(?:# )?cb.*\n", done.stderr))


def shape(text):
    """The lines, with each measured value replaced by a placeholder of the same width."""
    lines = []
    for line in text.split("\n"):
        line = re.sub(r"-cb[\d.]+(?=$|, )|(?<=^# Date).*", "", line)
        line = re.sub(r"^# \S*/(IMB-)", r"# \1", line)
        line = re.sub(r"\d+(?= ms)|[\d.]+(?= us\.$)", "N", line)
        if re.match(r" *\d", line):
            # A rate may overflow its place in osu_mbw_mr's matrix.
            line = re.sub(r"(?<=\d)  \d{8,9}\.\d\d\b", "  1000000.00", line) if line.count(".") == 8 else line
            line = re.sub(r" +-?\d+\.(\d+)", lambda found: f"N.{len(found[1])}".rjust(len(found[0])), line)
            if len(line) % 13 == 0 and "Msg/sec" in next((old for old in lines[::-1] if "#bytes" in old), ""):
                line = line[:-13] + "N".rjust(13)
        lines.append(line)
    return lines


def observe_shape(case, path, words, variables, folder, options):
    return shape(launch(case.ranks, path, words, variables, folder))


def record(case, path, words, variables, folder, options):
    with tempfile.TemporaryDirectory(dir=folder) as calls:
        shim = [f"LD_PRELOAD={options.build}/tests/shims/record.so", "SHIM_RECORD_CALLS=all",
                f"SHIM_RECORD_DIR={calls}"]
        launch(case.ranks, path, words, variables + shim, folder)
        found = (json.loads(line) for file in Path(calls).iterdir() for line in file.read_text().splitlines())
        return Counter("rank {rank}: {call} {bytes} bytes {type} root={root} peer={peer} in_place={in_place}"
                       .format(**{**call, "type": call["type"] if call["type"].startswith("MPI_") else "-"})
                       for call in found)


def observe_calls(case, path, words, variables, folder, options):
    count, passes = ["-x2", "-i"], 1
    if case.program.startswith("IMB"):
        count = ["-iter_policy", "off", "-warm_up", "off", "-iter"]
        # IMB makes an untimed trial, which under this policy is exactly as long as the timed loop.
        passes = 1 if path.resolve().name.startswith("cb_") else 2
    if case.program == "IMB-P2P":
        # Its warm-up is a tenth as many iterations, rounded down but one at least, and cannot be turned off.
        count, passes = ["-warm_up", "off", "-pause", "0", "-iter"], 1 if passes == 1 else 13 / 12
    few, many = (record(case, path, [*words, *count, str(n)], variables, folder, options) for n in ITERATIONS)
    many.subtract(few)
    iterations = passes * (ITERATIONS[1] - ITERATIONS[0])
    lines = [f"{call}: {added / iterations:.3g} per iteration" for call, added in sorted(many.items()) if added]
    if not lines:
        raise LaunchFailed("no call was recorded")
    return lines


def our_name(program):
    return "cb_" + re.sub("^osu_|-mpi1|-nbc", "", program.lower()).replace("-", "_")


def compare(case, options, folder):
    """Returns a verdict and the lines that explain it."""
    observe = observe_shape if options.mode == "shape" else observe_calls
    peer = next((path for root in options.peers for path in root.rglob(case.program)), None)
    if not peer:
        return "missing in OSU or IMB", []
    ours = Path(folder, case.program)
    if not ours.is_symlink():
        ours.symlink_to(options.build / our_name(case.program))
    variables = [f"CB_LIKE={options.osu}"] + ["CB_CLASSIC=1"] * (options.mode == "calls")
    try:
        theirs = observe(case, peer, case.words, [], folder, options)
    except LaunchFailed as failure:
        return "failed in OSU or IMB", [str(failure)]
    try:
        mine = observe(case, ours, case.words, variables, folder, options)
    except LaunchFailed as failure:
        return "DIFFERENT", [f"cb: {failure}"]
    if mine == theirs:
        return "same", []
    if sorted(SIGNED_ARITHMETIC.sub(r"\1MPI_CHAR", line) for line in mine) == theirs:
        return "documented", ["arithmetic on MPI_SIGNED_CHAR"]
    changes = [f"{line}|" for line in difflib.unified_diff(theirs, mine, n=0, lineterm="") if line[:2] != "@@"][2:]
    return ("documented", [case.reason, *changes]) if case.reason else ("DIFFERENT", changes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=("shape", "calls"))
    parser.add_argument("build", type=lambda text: Path(text).resolve(), help="cb's build folder")
    parser.add_argument("peers", type=lambda text: Path(text).resolve(), nargs="+",
                        help="folders that hold osu_* and IMB-*, at any depth")
    parser.add_argument("--osu", default="osu-7.5", choices=("osu-7.5", "osu-7.4", "osu-5"), help="the release of OSU")
    parser.add_argument("--only", default="", help="a pattern that the command line must contain")
    parser.add_argument("--lines", type=int, default=12, help="the maximum number of lines to show of a difference")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("CB_")]:
        del os.environ[name]

    verdicts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for name, text in INPUTS.items():
            Path(folder, name).write_text(text)
        for case in read_cases(options.mode):
            command = " ".join([case.ranks, case.program, *case.words])
            if re.search(options.only, command):
                verdict, details = compare(case, options, folder)
                verdicts[verdict] += 1
                print(f"{verdict}: {command}", *details[:options.lines], sep="\n    ", flush=True)
    print(f"{sum(verdicts.values())} command lines:", ", ".join(f"{n} {kind}" for kind, n in verdicts.most_common()))
    return "DIFFERENT" in verdicts or not verdicts["same"]


if __name__ == "__main__":
    sys.exit(main())
