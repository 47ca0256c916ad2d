"""Makes every kind of settings that cb_report rules writes, from made-up sweeps, and says what each should bring about.

    prepare.py RELEASE FOLDER

FOLDER/KIND is a home folder with the settings in .openmpi. Its file `expected` has a line for each call in
FOLDER/calls: the call, and the name of the reference launch whose traffic it should have.
"""

import contextlib
import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[2] / folder) for folder in ("scripts", "tests/python")]
from made_up import steady, write  # noqa: E402

from cbtools.report_cli import main  # noqa: E402

RANKS = (4, 6, 8)
COLLECTIVES = ("allgather", "allreduce", "barrier", "bcast", "gather", "reduce", "scatter")
LARGE = 192 << 10
# Large enough for the algorithms to differ. Open MPI 4.1.4's HAN is given only an allreduce of one segment.
SIZES = dict.fromkeys(COLLECTIVES, (LARGE // 2, LARGE)) | {"allreduce": (8 << 10, 16 << 10)}
CALLS = [(collective, ranks, size) for collective in COLLECTIVES for ranks in RANKS for size in SIZES[collective]]
# tests/tuning/launches forces the same.
ALGORITHMS = {"bcast": 3, "allgather": 4}


def sweep(release, winners, sides):
    """`winners` is by collective, rank count and size. `sides` gives the labels and the rows' fields of each."""
    launches = []
    for collective, ranks in sorted({call[:2] for call in winners}):
        for name, (labels, fields) in sides(collective).items():
            times = {size: 5 if winners[collective, ranks, size] == name else 10 for size in SIZES[collective]}
            run = {"mpi": f"Open_MPI-{release}", "ranks": ranks, "labels": labels}
            if any(call[0] == "gather" for call in winners):
                run["requested"] = {"OMPI_MCA_coll_han_use_simple_gather": "1"}
            launches += steady(times, 10, run=run, benchmark=collective, ranks=ranks, **fields)
    return launches


def components(collective):
    names = ["tuned", "han"] + ["adapt"] * (collective in ("bcast", "reduce"))
    return {name: ({"config": name}, {"component": name}) for name in names}


def algorithms(collective):
    return {"tuned": ({"algorithm": "0"}, {}),
            "forced": ({"algorithm": str(ALGORITHMS[collective])}, {"algorithm": "some"})}


def table(*rows):
    return {(collective, ranks, size): name for collective, ranks, *names in rows
            for size, name in zip(SIZES[collective], names)}


def prepare(release, top):
    default, other = ("tuned", "han") if release.startswith("4.") else ("han", "tuned")
    mixed = table(("bcast", 4, other, "adapt"), ("bcast", 8, default, "adapt"), ("allreduce", 6, default, other),
                  ("allgather", 8, other, default), ("reduce", 6, "adapt", other), ("scatter", 8, default, other),
                  ("gather", 6, other, default))
    forced = table(("bcast", 4, "forced", "forced"), ("bcast", 8, "tuned", "forced"),
                   ("allgather", 6, "forced", "tuned"))
    adapted = {call: "adapt" for call in CALLS if call[0] in ("bcast", "reduce")}
    numbers = tuple(map(int, release.split(".")))
    faulty = ["gather"] * (numbers < (5,)) + ["allreduce"] * (numbers < (4, 1, 6))
    spared = {call: "tuned" for call in CALLS if call[0] in faulty}
    # The winners of the sweep, what else should move, and what serves the rest.
    kinds = {"han-rules": (mixed, components, {("bcast", 6, LARGE): "adapt"}, default),
             "priority": (table(("bcast", 8, other, other)), components, spared, other),
             "adapt-priority": (table(("bcast", 8, "adapt", "adapt")), components, adapted, default),
             "tuned-rules": (forced, algorithms, {("bcast", 6, LARGE): "forced"}, "tuned")}
    for kind, (winners, sides, also, rest) in kinds.items():
        results = write(top / kind / "sweep.jsonl", *sweep(release, winners, sides))
        with contextlib.redirect_stdout(sys.stderr):
            assert main(["rules", results, "--between-ranks", "--directory", str(top / kind / ".openmpi")]) == 0
        (top / kind / "expected").write_text("".join(
            f"{':'.join(map(str, call))} {(winners | also).get(call, rest)}\n" for call in CALLS))
    (top / "calls").write_text("".join(":".join(map(str, call)) + "\n" for call in CALLS))


if __name__ == "__main__":
    prepare(sys.argv[1], Path(sys.argv[2]))
