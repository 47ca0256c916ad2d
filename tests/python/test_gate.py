"""cb_report compare --max-slowdown passes only what it has seen to be fine."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from made_up import SIZES, records, steady, write

from cbtools.report_cli import main

BASE = {size: 10 + size / 1000 for size in SIZES[:12]}
TITLE = "# OSU MPI Latency Test v7.3\n"


def noisy(factors, seed=1, noise=0.03, **fields):
    random = np.random.default_rng(seed)
    return [records({size: time * factor * (1 + noise * random.standard_normal()) for size, time in BASE.items()},
                    **fields) for factor in factors]


def table(times, factor=1):
    return "# Size          Latency (us)\n" + "".join(f"{size} {time * factor:.2f}\n" for size, time in times.items())


@pytest.fixture
def gate(tmp_path, capsys, monkeypatch):
    """A side is a list of launches, each as records or as a log."""
    monkeypatch.chdir(tmp_path)

    def gate(old, new, *options):
        for name, side in ("old", old), ("new", new):
            (tmp_path / name).mkdir(exist_ok=True)
            for index, launch in enumerate(side):
                if isinstance(launch, str):
                    (tmp_path / name / f"{index}.txt").write_text(launch)
                else:
                    write(tmp_path / name / f"{index}.jsonl", launch)
        return (main(["compare", "old", "new", "--max-slowdown=10", *options]), *capsys.readouterr())
    return gate


@pytest.mark.parametrize("count", [5, 10])
def test_a_wild_launch_does_not_hide_a_doubling(gate, count):
    status, out, _ = gate(noisy([1] * count), noisy([2, 2, 20] + [2] * (count - 3), 2))
    assert status == 2 and "new: a wild launch is set aside" in out and "new/2.jsonl:1" in out


@pytest.mark.parametrize("count", [5, 10])
def test_nor_does_one_in_the_baseline(gate, count):
    status, out, _ = gate(noisy([4] + [1] * (count - 1)), noisy([2] * count, 2))
    assert status == 2 and "old/0.jsonl:1" in out


def test_a_wild_launch_among_too_few_is_no_pass(gate):
    assert gate(noisy([1, 1, 1]), noisy([2, 2, 20], 2))[0] == 3


def test_a_wild_baseline_launch_among_too_few_is_no_pass(gate):
    assert gate(noisy([1, 1, 10]), noisy([2, 2, 2], 2))[0] == 3


@pytest.mark.parametrize("slow", [3, 5, 7])
def test_many_slow_launches_are_not_set_aside(gate, slow):
    status, out, _ = gate(noisy([1] * 10), noisy([1] * (10 - slow) + [2] * slow, 2))
    assert status in (2, 3) and "the launches run at two speeds" in out and "wild launch" not in out


def test_equal_sides_pass(gate):
    status, _, err = gate(noisy([1] * 10), noisy([1] * 10, 2))
    assert status == 0 and "no estimate is beyond it" in err


def test_a_pass_admits_what_could_hide(gate):
    status, _, err = gate(noisy([0.8, 1, 1.2], noise=0), noisy([0.8, 1, 1.2], noise=0))
    assert status == 0 and "at 12 size(s) one could still hide" in err


def test_an_estimate_beyond_the_limit_says_what_would_decide(gate):
    status, _, err = gate(noisy([0.9, 1, 1.1], noise=0), noisy([1.1, 1.2, 1.3], noise=0))
    assert status == 3 and "launches a side would decide" in err and "about " in err


def test_a_missing_benchmark(gate):
    status, _, err = gate(steady(BASE) + steady(BASE, benchmark="reduce"), steady(BASE))
    assert status == 3 and "new lacks reduce" in err


def test_no_benchmark_in_common(gate):
    assert gate(steady(BASE), steady(BASE, benchmark="reduce"))[0] == 3


@pytest.mark.parametrize("new", [[], [[]] * 5, [""] * 5, [[], *steady(BASE)]])
def test_empty_files(gate, new):
    status, _, err = gate(steady(BASE), new)
    assert status == 3 and ("lacks bcast" in err or "holds no results" in err)


@pytest.mark.parametrize("whole", [0, 4])
@pytest.mark.parametrize("message", [
    "", "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-03-01T02:00:00 DUE TO TIME LIMIT ***\n"])
def test_logs_that_stop_early(gate, whole, message):
    cut = TITLE + table({size: time for size, time in BASE.items() if size <= 512}) + message
    logs = [TITLE + table(BASE, 1 + index / 100) for index in range(9)]
    status, _, err = gate(logs[:5], logs[5:5 + whole] + [cut])
    assert status == 3 and ("time limit" if message else "stop early" if whole else "lacks latency") in err


@pytest.mark.parametrize("ending", [{"status": 4, "reason": "timed out"}, {"status": 1, "reason": "MPI error"}])
def test_a_failed_launch(gate, ending):
    assert gate(steady(BASE), [*steady(BASE), records(BASE, **ending)])[0] == 3


def test_a_launch_that_was_killed(gate):
    assert gate(steady(BASE), [*steady(BASE), records(BASE)[:-1]])[0] == 3


def test_a_regression_outranks_a_gap(gate):
    status, _, err = gate(steady(BASE) + steady(BASE, benchmark="reduce"), noisy([2] * 5))
    assert status == 2 and "also, new lacks reduce" in err


def test_the_passes_of_a_sweep_are_pairs(tmp_path, capsys):
    for name, times in ("A", (14358, 16887, 7454, 3331)), ("B", (34604, 42481, 29589, 7770)):
        for number, time in enumerate(times, 1):
            write(tmp_path / name / f"bcast-{number:03}.jsonl", records({8: time}, {"labels": {"config": name}}))
    assert main(["compare", str(tmp_path)]) == 0
    assert "no clear difference" in capsys.readouterr().out
    (tmp_path / "sweep.json").write_text('{"experiment": {"configurations": [{"name": "A"}, {"name": "B"}]}}')
    assert main(["compare", str(tmp_path), "--max-slowdown=10"]) == 2
    assert "B is worse at 8 B. The launches are compared pass by pass." in capsys.readouterr().out


CUDA = "# OSU MPI-CUDA Bandwidth Test v7.3\n# Send Buffer on {0} and Receive Buffer on {0}\n"
PUT = "# OSU MPI_Put Bandwidth Test v7.3\n# Window creation: MPI_Win_allocate\n# Synchronization: MPI_Win_{}\n"


@pytest.mark.parametrize("headers, halved", [((CUDA.format("HOST (H)"), CUDA.format("DEVICE (D)")), "CUDA"),
                                             ((PUT.format("flush"), PUT.format("fence")), "fence")])
def test_tables_that_a_header_tells_apart(gate, headers, halved):
    def log(index, factor):
        return "".join(f"{header}# Size      Bandwidth (MB/s)\n1024 {rate * (1 + index / 100):.2f}\n"
                       for header, rate in zip(headers, (9000, 100 * factor)))
    status, out, err = gate([log(index, 1) for index in range(5)], [log(index, 0.5) for index in range(5)])
    assert status == 2 and halved in err
    assert out.count("new has 50% less bandwidth") == out.count("no clear difference") == 1


def test_a_rows_own_warnings_are_shown(gate):
    doubtful = steady(BASE, warnings=["noisy: the figure is known only to within 297%"])
    assert "known only to within 297%" in gate(steady(BASE), doubtful)[1]


def test_no_verdict_does_not_read_as_equal(gate):
    out = gate(noisy([0.9, 1, 1.1], noise=0), noisy([0.95, 1.05, 1.15], noise=0))[1]
    assert "Cannot tell old and new apart" in out and "launches a side would confirm it" in out


@pytest.mark.parametrize("factor, lacking, status, failures, errors", [
    (1, False, 0, 0, 0), (2, False, 2, 1, 0), (1, True, 3, 0, 1)])
def test_junit_and_json_agree_with_the_status(gate, factor, lacking, status, failures, errors):
    old = steady(BASE) + steady(BASE, benchmark="<reduce&\x01") * lacking
    new = noisy([factor] * 5, noise=0.001)
    found, out, _ = gate(old, new, "--format=junit")
    suite = ElementTree.fromstring(out).find("testsuite")
    assert (found, int(suite.get("failures")), int(suite.get("errors"))) == (status, failures, errors)
    assert (len(suite.findall("*/failure")), len(suite.findall("*/error"))) == (failures, errors)
    document = json.loads(gate(old, new, "--format=json")[1])
    assert document["gate"]["status"] == status and len(document["missing"]) == lacking
    assert document["tables"][0]["sizes"][0]["change_pct"] == pytest.approx(100 * factor - 100, abs=3)
