"""cb_report compare --max-slowdown passes only what it has seen to be fine."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from made_up import SIZES, records, steady, text, write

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
def test_an_outlier_does_not_hide_a_doubling(gate, count):
    status, out, _ = gate(noisy([1] * count), noisy([2, 2, 20] + [2] * (count - 3), 2))
    assert status == 2 and "new: an outlier launch is excluded" in out and "new/2.jsonl:1" in out


@pytest.mark.parametrize("count", [5, 10])
def test_nor_does_one_in_the_baseline(gate, count):
    status, out, _ = gate(noisy([4] + [1] * (count - 1)), noisy([2] * count, 2))
    assert status == 2 and "old/0.jsonl:1" in out


def test_an_outlier_among_too_few_is_no_pass(gate):
    assert gate(noisy([1, 1, 1]), noisy([2, 2, 20], 2))[0] == 3


def test_a_baseline_outlier_among_too_few_is_no_pass(gate):
    assert gate(noisy([1, 1, 10]), noisy([2, 2, 2], 2))[0] == 3


@pytest.mark.parametrize("slow", [3, 5, 7])
def test_many_slow_launches_are_not_excluded(gate, slow):
    status, out, _ = gate(noisy([1] * 10), noisy([1] * (10 - slow) + [2] * slow, 2))
    assert status in (2, 3) and "the launches run at two speeds" in out and "outlier launch" not in out


def test_equal_sides_pass(gate):
    status, _, err = gate(noisy([1] * 10), noisy([1] * 10, 2))
    assert status == 0 and "no estimate is beyond it" in err


def test_a_pass_admits_what_could_hide(gate):
    status, _, err = gate(noisy([0.93, 1, 1.07], noise=0), noisy([0.93, 1, 1.07], noise=0))
    assert status == 0 and "at 12 size(s) one could still hide in the noise, but not one of 20%" in err


def test_noise_that_could_hide_twice_the_limit_is_no_pass(gate):
    status, _, err = gate(noisy([0.8, 1, 1.2], noise=0), noisy([0.8, 1, 1.2], noise=0))
    assert status == 3 and "could hide twice the allowed slowdown; about " in err


def test_nor_is_a_logs_rounding(gate):
    status, _, err = gate([TITLE + table({8: 0.03})] * 5, [TITLE + table({8: 0.03})] * 5)
    assert status == 3 and "two decimals" in err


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
    noisy = steady(BASE, warnings=["noisy: the result is known only to within 297%"])
    assert "known only to within 297%" in gate(steady(BASE), noisy)[1]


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


def logs(factors, times=BASE):
    return [TITLE + table(times, factor * (1 + index / 200)) for index, factor in enumerate(factors)]


SEGFAULT = "Segmentation fault (core dumped)\n"


@pytest.mark.parametrize("message", [SEGFAULT, "bash: osu_latency: command not found\n", "hello\n"])
def test_logs_that_hold_only_a_crash_message(gate, message):
    status, _, err = gate(logs([1] * 10), logs([1.001] * 3) + [message] * 7)
    assert status == 3 and "new: 7 of 10 launches did not finish" in err


@pytest.mark.parametrize("name, content, status", [
    ("slurm-7.err", SEGFAULT, 3), ("other.txt", "error while loading shared libraries\n", 3),
    ("all.txt", SEGFAULT * 7 + logs([1.002])[0], 3), ("slurm-7.err", "", 0), ("notes.txt", "Ran on Monday.\n", 0)])
def test_which_other_files_are_failed_launches(gate, tmp_path, name, content, status):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / name).write_text(content)
    assert gate(logs([1] * 5), logs([1.001] * 5))[0] == status


@pytest.mark.parametrize("options", [[], ["--by=k"]])
def test_a_crash_that_belongs_to_no_side(tmp_path, options):
    for name in "before", "after":
        write(tmp_path / name / "r.jsonl", *steady(BASE, run={"labels": {"k": name}}))
    assert main(["compare", str(tmp_path), "--max-slowdown=10", *options]) == 0
    (tmp_path / "slurm-7.out").write_text(SEGFAULT)
    assert main(["compare", str(tmp_path), "--max-slowdown=10", *options]) == 3


def test_a_log_that_lost_a_row(gate):
    lacking = logs([1.002], {size: time for size, time in BASE.items() if size != 64})
    status, _, err = gate(logs([1] * 5), logs([1.001] * 5) + lacking)
    assert status == 3 and "which lacks 64 B" in err


def test_a_result_of_zero_is_not_passed_over(gate):
    status, _, err = gate(logs([1] * 5, BASE | {1: 0}), logs([1.001] * 5))
    assert status == 3 and "at 1 B, some results" in err


@pytest.mark.parametrize("option", ["--bus", "--completion"])
@pytest.mark.parametrize("factor, status", [(1, 0), (10, 2)])
def test_a_benchmark_without_the_chosen_metric_is_judged_by_its_own(gate, option, factor, status):
    def side(factor):
        return steady(BASE, completion=2, bus_mb_per_s=100) + noisy([factor] * 5, noise=0.001, benchmark="latency")
    assert gate(side(1), side(factor), option)[0] == status


@pytest.mark.parametrize("options", [[], ["--completion"], ["--bus"]])
def test_launches_without_a_completion_time_are_not_dropped(gate, options):
    old = steady({8: 10}, 10, completion=2, max_us=20)
    status, out, _ = gate(old, steady({8: 10}, 3, completion=2, max_us=20) + steady({8: 100}, 7, max_us=200), *options)
    assert status in (2, 3) and "10, 10" in out and "compared by time, maximum over ranks" in out


def test_one_launch_with_only_a_mean_does_not_hide_the_others_completion_times(gate):
    status, _, err = gate(steady(BASE, completion=2), steady(BASE, completion=20) + steady(BASE, 1))
    assert status == 3 and "only the mean over ranks" in err


@pytest.mark.parametrize("fields, options", [({"completion": 1, "bus_mb_per_s": 0}, ["--bus"]),
                                             ({"benchmark": "uniband", "window": 64, "mb_per_s": 0}, [])])
@pytest.mark.parametrize("time, status", [(1, 0), (10, 2)])
def test_empty_messages_have_no_bandwidth_and_are_judged_by_time(gate, fields, options, time, status):
    def side(time):
        return steady({0: time}, **fields) + steady({8: 1}, **fields | {"bus_mb_per_s": 8, "mb_per_s": 8})
    assert gate(side(1), side(time), *options)[0] == status


@pytest.mark.parametrize("launches", [
    lambda factors: text(*noisy(factors, noise=0.001)), lambda factors: "".join(logs(factors)),
    lambda factors: "".join(logs(factors, {8: 20}))], ids=["JSON", "logs", "logs of one row"])
def test_a_launch_counts_on_one_side_only(tmp_path, capsys, launches):
    baseline, results = str(tmp_path / "baseline"), tmp_path / "results"
    results.write_text(launches([1] * 12))
    shutil.copy(results, baseline)
    with results.open("a") as file:
        file.write(launches([10] * 3))
    assert main(["compare", baseline, str(results), "--max-slowdown=10"]) == 2
    out = capsys.readouterr().out
    assert "12 launch(es) in common, which count for baseline only" in out and " 12, 3 " in out


def test_new_launches_that_the_baseline_holds_too_count_as_new(gate):
    new = noisy([10] * 3)
    assert gate(noisy([1] * 3) + new, new)[0] == 2


def test_a_copy_of_the_baseline_is_no_pass(gate):
    launches = steady(BASE)
    status, _, err = gate(launches, launches)
    assert status == 3 and "all their launches in common" in err


def started(start, factors, recorded_in="rows and settings"):
    settings = {"start": start if "settings" in recorded_in else "clock"}
    return noisy(factors, noise=0.001, run={"settings": settings}, start=start)


@pytest.mark.parametrize("recorded_in", ["rows", "rows and settings"])
@pytest.mark.parametrize("side", ["old", "new"])
@pytest.mark.parametrize("factor, status", [(1, 0), (2, 2)])
def test_one_launch_with_another_start_is_named_and_the_others_decide(gate, recorded_in, side, factor, status):
    sides = {"old": started("clock", [1] * 3), "new": started("clock", [factor] * 3)}
    sides[side] += started("dissemination", [1.5], recorded_in)
    found, out, _ = gate(*sides.values())
    assert found == status and f"its start was dissemination and not clock: {side}/3.jsonl:1" in out


def test_many_launches_with_another_start_are_not_excluded(gate):
    assert gate(started("clock", [1] * 10), started("clock", [1] * 6) + started("dissemination", [3] * 4))[0] == 2


@pytest.mark.parametrize("old, new, options, status", [
    ("Before", "After", [], 2), ("OLD", "NEW", [], 2), ("tuned", "han", [], 2), ("v9", "v10", ["--baseline=V9"], 2),
    ("v9", "v10", [], 1), ("untuned", "tuned", [], 1), ("old", "default", [], 1)])
def test_the_baseline_of_one_folder_is_never_a_guess(tmp_path, capsys, old, new, options, status):
    write(tmp_path / old / "r.jsonl", *noisy([1] * 5))
    write(tmp_path / new / "r.jsonl", *noisy([2] * 5))
    assert main(["compare", str(tmp_path), "--max-slowdown=10", *options]) == status
    assert ("--baseline=NAME" in capsys.readouterr().err) == (status == 1)
    assert main(["compare", str(tmp_path)]) == 0


def test_a_launch_that_hung_in_a_sweep_further_down_is_no_pass(gate, tmp_path):
    assert gate(noisy([1] * 8), noisy([1] * 8, 2))[0] == 0
    sweep = tmp_path / "new" / "night"
    sweep.mkdir()
    (sweep / "sweep.json").write_text('{"experiment": {"configurations": [{"name": "A"}]}}')
    (sweep / "journal").write_text(json.dumps({"launch": "A/bcast-n4-001", "case": "A/bcast-n4", "outcome": "hung",
                                               "reason": "it timed out", "command": ["cb_bcast"]}))
    assert gate([], [])[0] == 3


def test_another_window_does_not_stand_in_for_the_baselines(gate):
    assert gate(noisy([1] * 8, window=8), noisy([1] * 8, 2, window=64))[0] == 3
