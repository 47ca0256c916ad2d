"""Made-up results for the tests of pictures and of the page, and the tests of reading them."""

import argparse
import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from cbtools.errors import UserError
from cbtools.plots.cli import add_commands
from cbtools.plots.matrix import matrix_of
from cbtools.plots.samples import HEADING, Iterations, read_samples
from cbtools.results import load

HOSTS = ["=a$x^$", "_<b>&\\c"]
SIDES = ["_$\\old$", "<script>x=1"]
SIZES = [0, 8, 1024, 1 << 20]
Record = dict[str, Any]


def report(*words: object) -> int:
    parser = argparse.ArgumentParser()
    add_commands(parser.add_subparsers())
    args = parser.parse_args([str(word) for word in words])
    return int(args.run(args))


def write_launch(path: Path, records: list[Record], ranks: int = 4, **run: Any) -> Path:
    binding = [{"node": rank % 2, "cpus": str(rank // 2), "cores": str(rank // 2), "sockets": "0"}
               for rank in range(ranks)]
    head = {"type": "run", "schema": 1, "program": "cb_bcast", "ranks": ranks, "nodes": 2, "hosts": HOSTS,
            "binding": binding, "mpi": "Open MPI", **run}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({**record, "run_id": str(path)}) + "\n"
                            for record in [head, *records, {"type": "end", "status": 0}]))
    return path


def write_sides(folder: Path, launches: int = 6, counts: tuple[int, ...] = (4,), sizes: list[int] = SIZES,
                bandwidth: bool = False) -> list[Path]:
    """The second side takes 30% less time at the last size, and the same at the others."""
    for index, name in enumerate(SIDES):
        for ranks in counts:
            for launch in range(launches):
                rows = []
                for size in sizes:
                    time = ranks * (1 + size / 1000) * (1 + launch / 200) * (0.7 if index and size == sizes[-1] else 1)
                    rows.append({"type": "row", "benchmark": "bcast", "bytes": size, "ranks": ranks, "time_us": time})
                    if bandwidth:
                        rows[-1].update(benchmark="bw", window=64, mb_per_s=size / time)
                write_launch(folder / name / f"{ranks}-{launch}.jsonl", rows, ranks, labels={"config": name},
                             mpi=f"<i>MPI {index}</i>")
    return [folder / name for name in SIDES]


def write_samples(path: Path, starts: tuple[str, ...] = ("clock",), run_id: str = "run") -> Path:
    """Rank r enters r us late, and stays 10, 30 or 20 us in the three iterations."""
    with path.open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(HEADING.split(","))
        for start in starts:
            for number, stay in enumerate((10, 30, 20)):
                for rank, host in enumerate(("'" + HOSTS[0], HOSTS[1])):
                    entry = 2 ** 60 + number * 10 ** 6 + rank * 1000
                    out.writerow([run_id, "bcast", "", 8, 2, "", start, number, 1, rank, host, entry,
                                  entry + stay * 1000])
    return path


def write_check(path: Path) -> Path:
    pair = {"host_a": HOSTS[0], "host_b": HOSTS[1]}
    return write_launch(path, [
        {"type": "pair", **pair, "latency_us": 9, "a_to_b_mb_per_s": 10, "b_to_a_mb_per_s": 40},
        {"type": "retest", **pair, "latency_us": 5, "a_to_b_mb_per_s": 30, "b_to_a_mb_per_s": 20},
        {"type": "retest", **pair, "latency_us": 7, "a_to_b_mb_per_s": None, "b_to_a_mb_per_s": 25},
        {"type": "finding", "text": f"node {HOSTS[1]} is slow"},
        {"type": "verdict", "result": "fail"},
    ], 2, program="cb_check")


def read_all(path: Path) -> list[Iterations]:
    return read_samples(path, lambda *_: True)


def test_samples_count_from_each_iterations_first_entry(tmp_path: Path) -> None:
    iterations, = read_all(write_samples(tmp_path / "s.csv"))
    assert iterations.entry_us.tolist() == [[0, 1]] * 3
    assert iterations.completion_us.tolist() == [11, 31, 21]
    assert iterations.mean_us.tolist() == [10, 30, 20]
    assert list(iterations.hosts.values()) == HOSTS


def test_the_later_attempt_counts(tmp_path: Path) -> None:
    iterations, = read_all(write_samples(tmp_path / "s.csv", ("clock", "dissemination")))
    assert (iterations.start, iterations.numbers.size) == ("dissemination", 3)


def test_a_cut_line_loses_only_its_iteration(tmp_path: Path) -> None:
    path = write_samples(tmp_path / "s.csv")
    path.write_bytes(path.read_bytes()[:-5])
    assert read_all(path)[0].completion_us.tolist() == [11, 31]


def test_a_damaged_sample_is_named_with_its_line(tmp_path: Path) -> None:
    path = write_samples(tmp_path / "s.csv")
    path.write_text(path.read_text().replace("clock,1,1,0", "clock,x,1,0"))
    with pytest.raises(UserError, match="s.csv:4: "):
        read_all(path)


def test_a_cut_time_before_another_launch_is_damage(tmp_path: Path) -> None:
    path = write_samples(tmp_path / "s.csv")
    path.write_bytes(path.read_bytes()[:-5] + b"\n")
    with pytest.raises(UserError, match="s.csv:7: "):
        read_all(path)


def test_iterations_that_all_lack_a_rank_do_not_count(tmp_path: Path) -> None:
    path = write_samples(tmp_path / "s.csv")
    path.write_text("".join(line for line in path.read_text().splitlines(True) if HOSTS[1] not in line))
    assert read_all(path) == []


def test_the_matrix_has_each_pairs_best(tmp_path: Path) -> None:
    matrix = matrix_of(load([write_check(tmp_path / "c.jsonl")]).launches[0])
    assert matrix and matrix.hosts == HOSTS
    np.testing.assert_equal(matrix.minimum_grid(matrix.mb_per_s), [[np.nan, 30], [40, np.nan]])
    np.testing.assert_equal(matrix.minimum_grid(matrix.latency_us), [[np.nan, 5], [5, np.nan]])
