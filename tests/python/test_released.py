"""Every result file that a released version wrote opens whole."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from cbtools.report_cli import main
from cbtools.results import load
from cbtools.sweep.cli import main as sweep

SCHEMA_1 = Path(__file__).parent.parent / "released" / "schema-1"
KINDS = ("osu", "imb", "sync", "run", "check", "guidelines")


def results_by_size(rows):
    return [(row["benchmark"], int(row["bytes"]), float(row["time_us"])) for row in rows]


@pytest.mark.parametrize("kind", KINDS)
def test_json_lines_open_whole(kind):
    path = SCHEMA_1 / f"{kind}.jsonl"
    records = [json.loads(line) for line in path.read_text().splitlines()]
    results = load([path])
    assert results.warnings == []
    assert [launch.run for launch in results.launches] == [one for one in records if one["type"] == "run"]
    assert [launch.status for launch in results.launches] == [one["status"] for one in records if one["type"] == "end"]
    assert (results_by_size(row.fields for launch in results.launches for row in launch.rows)
            == results_by_size(one for one in records if one["type"] == "row"))
    assert ([one for launch in results.launches for one in launch.records]
            == [one for one in records if one["type"] not in ("run", "row", "end")])


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "sync"])
def test_csv_opens_whole(kind):
    path = SCHEMA_1 / f"{kind}.csv"
    with path.open(newline="") as file:
        lines = list(csv.DictReader(file))
    results = load([path])
    assert results.warnings == []
    assert sum(len(launch.rows) + len(launch.records) for launch in results.launches) == len(lines) > 0
    assert (results_by_size(row.fields for launch in results.launches for row in launch.rows)
            == results_by_size(line for line in lines if "type" not in line))


def test_samples_are_drawn(tmp_path):
    picture = tmp_path / "timeline.svg"
    assert main(["plot", "timeline", str(SCHEMA_1 / "samples.csv"), "-o", str(picture)]) == 0
    assert "allreduce" in picture.read_text()


def test_a_sweep_is_compared_and_can_be_extended(tmp_path, capsys, monkeypatch):
    for name in "srun", "cb_latency":
        (tmp_path / name).write_text("#!/bin/sh\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    folder = shutil.copytree(SCHEMA_1 / "sweep", tmp_path / "sweep")
    assert main(["compare", str(folder)]) == 0
    assert " 2, 2 " in capsys.readouterr().out
    assert sweep(["-o", str(folder), "--launches=3", "--dry-run"], tmp_path) == 0
    assert capsys.readouterr().out.count("cb_latency") == 2
