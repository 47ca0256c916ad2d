"""cb_sweep --max-slowdown, with benchmarks that give the times that they are told to."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from test_sweep_run import programs, results, script  # noqa: F401

from cbtools.report_cli import main as report
from cbtools.sweep.cli import main

# Each launch takes the next of the times in the variable of the benchmark's name, and then starts again.
BENCHMARK = """\
for word; do json=${word#--json=}; done
name=${0##*_} pass=$(echo "${json##*-}" | sed 's/^0*//; s/[.].*//')
eval "set -- \\${$name:-100 101 102}"
shift $(((pass - 1) % $#))
[ "$1" != kill ] || kill -9 $$
cat >"$json" <<END
{"type":"run","run_id":"$json$$","schema":1,"ranks":2}
{"type":"row","run_id":"$json$$","benchmark":"$name","bytes":8,"ranks":2,"time_us":$1}
{"type":"end","run_id":"$json$$","status":0}
END
"""


@pytest.fixture(autouse=True)
def benchmarks(programs):  # noqa: F811
    for name in "bcast", "barrier":
        script(Path(f"bin/cb_{name}"), BENCHMARK)


def sweep(*words):
    return main(["-o", "out", "--no-report", "-b", "bcast,barrier", "-n", "2", "-l", "3", *words], Path())


def against_a(bcast, *words):
    return sweep("--max-slowdown=10", *words, "--config=a", "--config=b", f"--env=bcast={bcast}")


def launches():
    counts = Counter(name.split("-")[0] for name in results())
    return [counts[case] for case in ("a/bcast", "b/bcast", "a/barrier", "b/barrier")]


@pytest.mark.parametrize("bcast, status, count", [
    ("101 100 102", 0, 3), ("200 201 202", 2, 3),
    ("125 135 150", 2, 6),
    ("90 104 115", 0, 12),
    ("80 115 160", 3, 12)])
def test_only_what_is_undecided_is_launched_again(capsys, bcast, status, count):
    assert against_a(bcast) == status
    assert launches() == [count, count, 3, 3]
    assert "compared pass by pass" in capsys.readouterr().out
    assert report(["compare", "out", "--max-slowdown=10"]) == status


def test_collectives_are_judged_by_completion_time_unless_the_sweep_was_told_otherwise():
    script(Path("bin/cb_bcast"), BENCHMARK.replace('"time_us":$1', '"time_us":100,"completion_us":$1'))
    assert against_a("700 701 702") == 2
    assert main(["-o", "out", "--no-report", "--mean"], Path()) == 0
    assert main(["-o", "out", "--no-report"], Path()) == 0


def test_the_cap_sets_the_looks_that_the_test_allows_for():
    assert against_a("115 80 160", "--max-launches=7") == 3
    assert launches()[0] == 7 and json.loads(Path("out/sweep.json").read_text())["looks"] == 3


def test_a_resumed_sweep_keeps_its_gate_and_its_decisions():
    assert against_a("80 115 160") == 3
    for number in range(5, 13):
        Path(f"out/b/bcast-n2-{number:03}.jsonl").unlink()
    assert main(["-o", "out", "--no-report"], Path()) == 3
    assert launches() == [12, 12, 3, 3]


@pytest.mark.parametrize("side", ["a", "b"])
@pytest.mark.parametrize("times", ["kill", "100 101 102 kill"])
def test_a_killed_launch_is_no_pass(capsys, side, times):
    assert sweep("--max-slowdown=10", "-l4", "--config=a", "--config=b", f"--config={side}",
                 f"--env=bcast={times}") == 3
    assert "cannot rule out" in capsys.readouterr().err


@pytest.mark.parametrize("bcast, status", [("100 101 102", 0), ("200 201 202", 2), ("kill", 3)])
def test_against_an_earlier_sweep(bcast, status):
    assert sweep() == 0
    shutil.move("out", "earlier")
    assert sweep("--max-slowdown=10", "--against=earlier", f"--env=bcast={bcast}") == status


@pytest.mark.parametrize("words, message", [
    (["--max-slowdown=10"], "needs a baseline"), (["--against=bin"], "needs --max-slowdown"),
    (["--max-launches=9"], "needs --max-slowdown"), (["--max-slowdown=nan"], "not a percentage"),
    (["--max-slowdown=10", "--against=absent"], "No such file"),
    (["--max-slowdown=10", "--against=bin/srun"], "no result"),
    (["--max-slowdown=10", "--against=."], "must not overlap"),
    (["--max-slowdown=10", "--against=bin", "--config=a", "--config=b"], "takes one configuration"),
    (["--max-slowdown=10", "--max-launches=2", "--config=a", "--config=b"], "is less than")])
def test_a_gate_that_cannot_work_is_refused_before_any_launch(capsys, words, message):
    assert sweep(*words) == 1
    assert message in capsys.readouterr().err and not Path("out").exists()
