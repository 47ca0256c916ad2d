"""cb_report on one side, and on three or more."""

import json

import pytest
from made_up import records, steady, write

from cbtools.report_cli import main


@pytest.mark.parametrize("command", ["summary", "compare"])
def test_one_side_gets_its_summary(tmp_path, capsys, command):
    path = write(tmp_path / "r.jsonl", *(records({8: time}) for time in (5, 10, 20)))
    assert main([command, path]) == 0
    row, = (line.split() for line in capsys.readouterr().out.splitlines() if line.lstrip().startswith("8 B"))
    assert row[2] == "10.00" and {"3", "5.00", "20.00"} <= set(row)


def test_one_side_never_passes_the_gate(tmp_path):
    assert main(["compare", write(tmp_path / "r.jsonl", *steady({8: 1})), "--max-slowdown=10"]) == 3


@pytest.fixture
def sides(tmp_path):
    return [write(tmp_path / f"{name}.jsonl", *steady(dict(zip((8, 1024), times))))
            for name, times in (("a", (10, 30)), ("b", (20, 10)), ("c", (30, 10)))]


def test_three_sides_are_ranked_in_one_table(sides, capsys):
    assert main(["compare", *sides]) == 0
    out = capsys.readouterr().out
    assert [" ".join(line.split()) for line in out.splitlines() if " [" in line] == [
        "8 B 10.10 [1] 20.20 [2] 30.30 [3] a", "1 KiB 30.30 [3] 10.10 [1] 10.10 [1] b or c"]
    assert "The best is a at 8 B. Cannot tell which is best at 1 KiB." in out and " against " not in out


def test_the_pairwise_tables_remain(sides, capsys):
    assert main(["compare", *sides, "--pairwise"]) == 0
    assert capsys.readouterr().out.count(" against a ") == 2
    assert main(["compare", *sides, "--format=json", "--max-slowdown=10"]) == 2
    found = json.loads(capsys.readouterr().out)
    assert len(found["tables"]) == 2 and found["rankings"][0]["sizes"][1]["ranks"] == [3, 1, 1]
