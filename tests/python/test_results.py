"""cb's own files, and how they become sides."""

import json

import pytest
from made_up import records, steady, text, write

from cbtools.errors import UserError
from cbtools.results import load, load_sides

TIMES = {1: 2.0, 2: 3.0, 4: 5.0}


def names(*paths, **options):
    return [side.name for side in load_sides([str(path) for path in paths], **options)[0]]


def test_launches_that_share_a_file_are_told_apart(tmp_path):
    a, b = records(TIMES, {"labels": {"k": "x=y"}}), records({8: 7.0})
    b.insert(1, {"type": "clock", "run_id": b[0]["run_id"], "error_us": 0.5})
    first, second = load([write(tmp_path / "r.jsonl", a[:2], b, a[2:])]).launches
    assert [(row.bytes, row.value("time_us")) for row in first.rows] == list(TIMES.items())
    assert (first.labels, first.hosts, first.status) == ({"k": "x=y"}, ["n1", "n2"], 0)
    assert second.of_type("clock")[0]["error_us"] == 0.5
    assert second.rows[0].value("mb_per_s") is None


def test_a_cut_at_any_byte_loses_only_that_record(tmp_path):
    whole, path = text(records(TIMES)), tmp_path / "r.jsonl"
    for length in range(whole.index("\n") + 1, len(whole)):
        path.write_text(whole[:length])
        results = load([path])
        complete = whole[:length + 1].count("\n")
        assert len(results.launches[0].rows) == min(complete - 1, 3)
        cut = "\n" not in whole[length - 1:length + 1]
        assert results.warnings == [f"{path}:{complete + 1}: a record is cut off, and was left out"] * cut


@pytest.mark.parametrize("between", ["", "\n"])
def test_a_launch_appended_after_a_cut_is_whole(tmp_path, between):
    path = tmp_path / "r.jsonl"
    path.write_text(text(records(TIMES)[:-1])[:-30] + between + text(records(TIMES)))
    results = load([path])
    assert [(len(launch.rows), launch.status) for launch in results.launches] == [(2, None), (3, 0)]
    assert results.warnings == [f"{path}:4: a record is cut off, and was left out"]


@pytest.mark.parametrize("line, old, new", [
    (3, '"bytes":2', '"bytes"2'), (3, '"bytes":2', '"bytes":"2"'), (3, '"bytes":2', '"bytes":-2'),
    (3, '"time_us":3.0', '"time_us":NaN'), (3, '"time_us":3.0', '"time_us":"3"'), (2, '"benchmark"', '"b"'),
    (1, '"labels":{}', '"labels":[]'), (1, '"n1"', "1"), (1, '"schema":1', '"schema":2'), (2, '"type":"row",', ""),
    (5, '"status":0', '"status":"0"')])
def test_damage_is_named_with_its_line(tmp_path, line, old, new):
    path = tmp_path / "r.jsonl"
    path.write_text(text(records(TIMES)).replace(old, new, 1))
    with pytest.raises(UserError, match=f"r.jsonl:{line}: damaged"):
        load([tmp_path])


def test_paths_without_results_are_refused(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"\xff\x00 nothing here")
    for path, message in (("absent", "No such file"), ("notes.txt", "found no result"), (".", "no results")):
        with pytest.raises(UserError, match=message):
            load([tmp_path / path])


def test_a_launch_counts_once_in_however_many_forms(tmp_path):
    launch = records(TIMES)
    write(tmp_path / "a.jsonl", launch)
    write(tmp_path / "copy.jsonl", launch)
    (tmp_path / "a.csv").write_text(
        f"run_id,nodes,mpi,path,labels,benchmark,bytes,time_us\n{launch[0]['run_id']},2,,,,bcast,1,2\n")
    (tmp_path / "a.out").write_text(
        "# OSU MPI Broadcast Latency Test v7.5-cb0.1\n# Size Avg Latency(us)\n1 2.00\n2 3.00\n4 5.00\n")
    (tmp_path / "samples.csv").write_text("run_id,benchmark,entry_ns,exit_ns\n")
    results = load([tmp_path])
    assert [launch.path for launch in results.launches] == [str(tmp_path / "a.jsonl")]
    assert len(results.warnings) == 1 and "counts once" in results.warnings[0]
    assert results.samples == [str(tmp_path / "samples.csv")]


def test_csv(tmp_path):
    path = tmp_path / "r.csv"
    path.write_text("run_id,nodes,mpi,path,labels,benchmark,bytes,time_us,validation\n"
                    "0123,2,M,tcp,\"'=k=a=b;m=c\",pingpong,8,1.5,\n4e56,2,M,tcp,,bcast,8,2,Fail\n0123,2,M,tc")
    results = load([path])
    good, bad = results.launches
    assert (good.labels["m"], good.rows[0].series.suite, good.rows[0].value("time_us")) == ("c", "imb", 1.5)
    assert bad.invalid and not good.invalid
    assert results.warnings[0] == f"{path}:4: a record is cut off, and was left out"


def test_csv_that_has_been_through_a_spreadsheet(tmp_path):
    path = tmp_path / "r.csv"
    path.write_text("Remarks, time_us, bytes, benchmark, nodes, run_id\nchecked, 1.5, 8, bcast, 2, 01\n")
    assert load([path]).launches[0].rows[0].value("time_us") == 1.5
    path.write_text("run_id;nodes;benchmark;time_us\n01;2;bcast;1,5\n")
    assert load([path]).launches[0].rows[0].value("time_us") == 1.5


def test_sides_get_short_distinct_names(tmp_path):
    paths = [write(tmp_path / folder / "out" / "r.jsonl", records(TIMES)) for folder in ("x", "y")]
    assert names(*paths) == ["x/out/r", "y/out/r"]
    assert names(tmp_path / "y", tmp_path / "x") == ["y", "x"]
    assert names(tmp_path) == ["x", "y"]
    assert names(tmp_path, baseline="y") == ["y", "x"]
    with pytest.raises(UserError, match="the sides are x, y"):
        names(tmp_path, baseline="z")


def test_a_folder_is_split_by_its_files_names(tmp_path):
    for name in "osu_bcast-han-1", "osu_bcast-han-2", "bcast_tuned.run1":
        write(tmp_path / f"{name}.jsonl", records(TIMES))
    assert names(tmp_path) == ["tuned", "han"]


def test_a_sweep_keeps_its_order_and_its_failures(tmp_path):
    for name in "zeta", "tuned":
        write(tmp_path / name / "r.jsonl", *steady(TIMES, 2, run={"labels": {"config": name}}))
    write(tmp_path / "logs" / "partial.jsonl", records(TIMES))
    (tmp_path / "sweep.json").write_text('{"experiment": {"configurations": [{"name": "zeta"}, {"name": "tuned"}]}}')
    attempts = [(1, "failed", "cb_bcast: validation failed on rank 1"), (1, "ok", ""), (2, "hung", ""), (2, "ok", "")]
    (tmp_path / "journal").write_text("".join(json.dumps({
        "launch": f"zeta/bcast-n4-{repeat}", "case": "zeta/bcast-n4", "outcome": outcome, "reason": reason,
        "command": ["mpirun", "/bin/cb_bcast", "--label=config=zeta"]}) + "\n" for repeat, outcome, reason in attempts))
    for paths in [tmp_path], [tmp_path / "zeta", tmp_path / "tuned"]:
        sides, results = load_sides([str(path) for path in paths])
        assert [(side.name, len(side.launches)) for side in sides] == [("zeta", 3), ("tuned", 2)]
        assert results.warnings == [
            f"{tmp_path}/journal:1: this launch failed validation, so none of its results count"]
