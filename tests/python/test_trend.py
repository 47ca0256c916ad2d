"""Tests of cb_report trend."""

import json
import shutil
from pathlib import Path

import made_up
import pytest
from made_up_nights import findings, outcomes, simulate, write_night

from cbtools.report_cli import main

# Nightly noise of about 1%.
QUIET = [1, 1.02, 0.99, 1.01, 0.98, 1, 1.015, 0.985, 1.005, 0.995] * 3


@pytest.fixture
def trend(tmp_path, capsys):
    def run(*words):
        assert main(["trend", *map(str, words or [tmp_path])]) == 0
        return capsys.readouterr().out
    return run


def write_nights(folder, factors, run=lambda night: {}, **how):
    """Multiplies the larger size's time by each night's factor. A factor of None leaves that night out."""
    return [write_night(folder, night, [{8: 2 * quiet * spread, 1024: 10 * quiet * spread * factor}
                                        for spread in (0.99, 1, 1.01)], run=run(night), **how)
            for night, (factor, quiet) in enumerate(zip(factors, QUIET)) if factor]


def headlines(text):
    return [line.strip() for line in text.splitlines() if line.startswith(("  worse", "  better", "  no s", "  cann"))]


def night_row(text, name):
    return next(line for line in text.splitlines() if line.startswith(name))


@pytest.mark.parametrize("factors, expected", [
    ([1] * 6 + [1.3] * 3, ["worse from 2026-03-07, a lasting step"]),
    ([1] * 3 + [0.5] * 3, ["better from 2026-03-04, a lasting step"]),
    ([1] * 6 + [1.3] * 2, ["worse from 2026-03-07, not yet known to last"]),
    ([1] * 6 + [1.3], ["worse from 2026-03-07, not yet known to last"]),
    ([1] * 5 + [2] * 4 + [1] * 4, ["worse from 2026-03-06, a lasting step", "better from 2026-03-10, a lasting step"]),
    ([1] * 6 + [2] * 6 + [1], ["worse from 2026-03-07, a lasting step", "better from 2026-03-13, not yet known"]),
    ([1, 1, 3, 1, 1.3, 1.3, 1.3, 1.3], ["worse from 2026-03-05, a lasting step"]),
    ([1] * 8 + [3, 1] + [1.3] * 5, ["worse from 2026-03-11, a lasting step"]),
    ([1] * 15 + [2, 3.5, 2.6], ["worse from 2026-03-16, a lasting step"]),
    ([1] * 5 + [3] + [1] * 5, ["no step found"]),
    ([1] * 5 + [3, 3] + [1] * 5, ["no step found"]),
    ([3] + [1] * 8, ["no step found"]),
    ([1] * 6 + [3, 1], ["no step found"]),
    ([1] * 5, ["cannot tell"]),
    ([1], ["cannot tell"]),
])
def test_what_is_a_step(factors, expected, tmp_path, trend):
    write_nights(tmp_path, factors)
    found = headlines(trend())
    assert len(found) == len(expected) and all(map(str.startswith, found, expected)), found


def test_a_step_has_its_sizes_and_an_odd_night_is_marked(tmp_path, trend):
    write_nights(tmp_path, [1, 1, 2, 1, 1, 1] + [1.3] * 4)
    text = trend()
    assert "30% more time at 1 KiB\n" in text and "nothing changed in the recorded set-up" in text
    assert night_row(text, "2026-03-03").endswith("odd night: 98% more time at 1 KiB")


def test_less_bandwidth_is_worse(tmp_path, trend):
    for night in range(8):
        write_night(tmp_path, night, [{8: 1}], benchmark="bw", window=64, mb_per_s=100 if night < 4 else 60)
    assert headlines(trend()) == ["worse from 2026-03-05, a lasting step: 40% less bandwidth"]


def test_a_wild_launch_on_every_late_night_is_no_step(tmp_path, trend):
    for night, quiet in enumerate(QUIET[:10]):
        write_night(tmp_path, night, [{8: quiet}, {8: quiet * 1.01}, {8: 10 if night > 5 else 1}])
    assert headlines(trend())[0].startswith("no step found")


@pytest.mark.parametrize("change, words", [
    ({"mpi": "MPICH-4"}, "MPI library: Open_MPI-4.1.4 -> MPICH-4"),
    ({"transport": {"path": "rdma(measured)", "provider": "efa"}}, "fabric: tcp -> rdma"),
    ({"transport": {"path": "tcp(measured)", "provider": "efa"}}, "provider: none -> efa"),
    ({"hosts": ["n1", "n9"]}, "hosts: n2 left, n9 joined"),
    ({"settings": {"touch": "none"}}, "setting touch: write -> none"),
    ({"requested": {"UCX_TLS": "tcp"}}, "UCX_TLS: unset -> tcp"),
    ({"labels": {"config": "renamed", "kernel": "6.1"}}, "label kernel: unset -> 6.1"),
    ({"binding": [{"node": rank // 2, "cpus": "0"} for rank in range(4)]}, "CPUs by rank: 0 1 0 1 -> 0 0 0 0"),
])
def test_a_step_comes_with_what_changed_that_night(change, words, tmp_path, trend):
    write_nights(tmp_path, [1] * 4 + [2] * 4,
                 lambda night: {**(change if night > 3 else {}), "version": f"{night > 1}"})
    text = trend()
    assert f"changed on 2026-03-05: {words}\n" in text and "changed on 2026-03-03" not in text
    assert "program: cb False -> cb True" in night_row(text, "2026-03-03")


def test_a_change_of_hosts_says_how_often_they_change(tmp_path, trend):
    write_nights(tmp_path, [1] * 4 + [2] * 4, lambda night: {"hosts": [f"n{night}"]})
    assert "hosts: n3 left, n4 joined (this changed on 6 other nights too)" in trend()


def test_a_run_across_midnight_is_one_night(tmp_path, trend):
    write_nights(tmp_path, [1] * 3, hour=23.75)
    text = trend()
    assert text.startswith("3 nights, 2026-03-01 to 2026-03-03\n") and night_row(text, "2026-03-03").split()[1] == "3"


def test_a_night_has_its_folders_local_date_or_else_the_recorded_one(tmp_path, trend):
    first, last = write_nights(tmp_path, [1] * 2)
    first.rename(tmp_path / "2026-02-28-1")
    last.rename(tmp_path / "copied-2026-06-01")
    assert trend().startswith("2 nights, 2026-02-28 to 2026-03-02\n")


@pytest.mark.parametrize("link", [True, False])
def test_a_copy_of_a_night_as_the_baseline_is_not_another_night(link, tmp_path, trend):
    first, _ = write_nights(tmp_path, [1] * 2)
    (tmp_path / "baseline").symlink_to(first) if link else shutil.copytree(first, tmp_path / "baseline")
    for text in trend(), trend(*sorted(tmp_path.iterdir())):
        assert text.startswith("2 nights") and night_row(text, "2026-03-01").split()[1] == "3"


def write_log(path, time):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# OSU MPI Latency Test v7.4\n# Size       Avg Latency(us)\n8    {time:.2f}\n")


@pytest.mark.parametrize("name", ["2026-03-{:02}/osu.txt", "osu_latency-202603{:02}.log", "2026/03/{:02}/out.txt",
                                  "run_202603{:02}0215/latency.txt"])
def test_logs_are_dated_by_their_path(name, tmp_path, trend):
    top = tmp_path / "project-2025-01-01/logs"
    for day in range(1, 9):
        write_log(top / name.format(day), 2 if day < 5 else 3)
    write_log(top / "stray.txt", 9)
    text = trend(top)
    assert headlines(text) == ["worse from 2026-03-05, a lasting step: 50% more time"]
    assert "the files do not record the set-up" in text and "left out 1 launch(es) with no date" in text


def test_a_logs_last_decimal_is_no_step(tmp_path, trend):
    for day in range(1, 21):
        write_log(tmp_path / f"2026-03-{day:02}.txt", 0.15 if day < 11 else 0.16)
    assert headlines(trend())[0].startswith("no step found")


def test_results_without_dates_are_refused(tmp_path, capsys):
    write_log(tmp_path / "osu.txt", 2)
    assert main(["trend", str(tmp_path)]) == 1
    assert "no launch has a date" in capsys.readouterr().err


def write_journal(sweep, *outcomes):
    sweep.mkdir(exist_ok=True)
    (sweep / "sweep.json").write_text(json.dumps({"experiment": {"configurations": [{"name": "cb"}]}}))
    (sweep / "journal").write_text("".join(
        json.dumps({"launch": f"cb/bcast-9{number:02}", "case": "cb/bcast", "outcome": outcome, "reason": "signal 9",
                    "command": ["srun", "/bin/cb_bcast", "--label=config=cb"]}) + "\n"
        for number, outcome in enumerate(outcomes)))


def test_failed_and_missing_launches_show(tmp_path, trend):
    sweeps = write_nights(tmp_path, [1, 1, 1, None, None, 1, 1, 1])
    write_nights(tmp_path, [1] * 3, lambda _: {"program": "cb_gather"}, benchmark="gather")
    write_journal(sweeps[1], "failed")
    made_up.write(sweeps[2] / "cb/bcast-004.jsonl", made_up.records({8: 2}, {"labels": {"config": "cb"}})[:-1])
    write_night(tmp_path, 6, [{8: 2}] * 3)
    write_journal(tmp_path / "2026-03-09-708", "hung", "hung")
    for text in trend(), trend(*sorted(tmp_path.iterdir())):
        assert "warning: 2026-03-02: 1 of 7 launches failed (first: " in text and "journal:1: signal 9)" in text
        assert "warning: 2026-03-04 to 2026-03-05: no results" in text
        assert night_row(text, "2026-03-02").endswith("1 of 4 launches failed")
        assert night_row(text, "2026-03-03").endswith("1 of 4 launches did not finish")
        assert night_row(text, "2026-03-07").endswith("lacks 1 size(s) of earlier nights")
        assert night_row(text, "2026-03-09").endswith("missing; 2 of 2 launches timed out")
        assert "  missing since 2026-03-09\n" in text and "  missing since 2026-03-06\n" in text


def test_a_sweep_that_was_stopped_says_what_it_did_not_run(tmp_path, trend):
    shutil.copytree(Path(__file__).parent.parent / "released/schema-1/sweep", tmp_path / "night")
    (tmp_path / "night/b/latency-002.jsonl").unlink()
    (tmp_path / "night/journal").write_text("")
    assert "has not run 1 launch(es) of b/latency" in trend()


def test_configurations_of_one_night_are_followed_apart(tmp_path, trend):
    write_nights(tmp_path, [1] * 8, config="tuned")
    write_nights(tmp_path, [2] * 4 + [3] * 4, config="han")
    text = trend()
    assert "(han)\n  worse from 2026-03-05" in text and "(tuned)\n  no step found" in text


def test_arrival_patterns_are_followed_apart(tmp_path, trend):
    for night, quiet in enumerate(QUIET[:8]):
        sweep = write_night(tmp_path, night, [{8: 2 * quiet}])
        run = {"labels": {"config": "cb"}, "date": f"2026-03-0{night + 1}T03:00:00Z"}
        for number, (arrival, time) in enumerate([("last:200", 5 if night < 4 else 8), ("first:200", 3)], 2):
            made_up.write(sweep / f"cb/bcast-00{number}.jsonl", made_up.records(
                {8: 150}, run, arrival=arrival, completion_us=200 + time, after_last_entry_us=time * quiet))
    text = trend()
    assert "4 ranks\n  no step found" in text and "arrival first:200\n  no step found" in text
    assert "arrival last:200\n  worse from 2026-03-05, a lasting step: 58% more time after the last entry\n" in text


def test_a_collective_is_followed_by_the_metric_that_compare_uses(tmp_path, trend):
    for night in range(8):
        write_night(tmp_path, night, [{8: 4 if night < 4 else 2}], completion_us=10 if night < 4 else 20)
    assert headlines(trend()) == ["worse from 2026-03-05, a lasting step: 100% more completion time"]
    assert headlines(trend(tmp_path, "--mean")) == ["better from 2026-03-05, a lasting step: 50% less time"]


def test_nights_without_completion_times_are_not_dropped(tmp_path, trend):
    for night in range(8):
        write_night(tmp_path, night, [{8: 4}], completion_us=None if night < 4 else 20)
    text = trend()
    assert headlines(text)[0].startswith("no step found") and "(time, mean over ranks; less is better)" in text


def test_logs_are_told_apart_by_their_names(tmp_path, trend):
    for day in range(1, 9):
        for name, time in ("tcp-1", 20), ("tcp-2", 20.1), ("efa", 2 if day < 5 else 3):
            write_log(tmp_path / f"2026-03-0{day}-{100 + day}/osu_latency-{name}.txt", time)
    text = trend()
    assert "(efa)\n  worse from 2026-03-05" in text and "(tcp)\n  no step found" in text


@pytest.mark.parametrize("nights, titles", [(range(8), 2), ([4], 1)])
def test_only_set_ups_that_meet_night_after_night_are_followed_apart(nights, titles, tmp_path, trend):
    sweeps = write_nights(tmp_path, [1] * 8)
    for night in nights:
        run = {"nodes": 1, "labels": {"config": "cb"}, "date": f"2026-03-0{night + 1}T03:00:00Z"}
        made_up.write(sweeps[night] / "cb/bcast-004.jsonl", made_up.records({8: 0.2, 1024: 1}, run))
    text = trend()
    assert len(headlines(text)) == titles and ("mixes launches that differ in nodes" in text) == (titles == 1)


def test_a_step_at_many_sizes_is_one_finding(tmp_path, trend):
    times = simulate(0, nights=14, launches=3, step=0.25, since=8)
    for night, sizes in enumerate(times):
        write_night(tmp_path, night, [dict(zip(made_up.SIZES, launch)) for launch in sizes.T.tolist()])
    found, = headlines(trend())
    assert found.startswith("worse from 2026-03-09, a lasting step") and found.endswith("at every size")


@pytest.mark.parametrize("noise", [{}, {"wild": 0.05, "spikes": 0.05}, {"tails": 3}, {"nights": 8}])
def test_noise_is_rarely_a_lasting_step(noise):
    assert outcomes(40, **noise)["lasting"] <= 0.05


@pytest.mark.parametrize("histories, noise", [
    (200, {}), (200, {"sizes": 1}), (40, {"launch_noise": 0.005}), (200, {"launch_noise": 0.005, "sizes": 1})])
def test_correlated_nights_are_rarely_a_step(histories, noise):
    found = outcomes(histories, correlation=0.9, **noise)
    assert found["lasting"] + found["recent"] <= 0.05


def test_a_step_is_found_among_correlated_nights():
    assert outcomes(30, step=0.1, correlation=0.9)["near"] >= 0.9


def test_the_step_that_could_go_unseen_allows_for_correlated_nights():
    noise = dict(correlation=0.9, launch_noise=0.005, sizes=1, since=27)
    visible = [findings(simulate(seed, **noise)).visible_pct for seed in range(60)]
    found = [any(step.lasting for step in findings(simulate(seed, step=1.2 * percent / 100, **noise)).steps)
             for seed, percent in enumerate(visible)]
    assert sum(found) >= 0.6 * len(found)


def test_a_step_at_one_size_is_found_and_a_drift_is_called_one():
    found = outcomes(30, step=0.1, at=10)
    assert found["within"] >= 0.8 and found["drift"] <= 0.1
    assert outcomes(10, drift=0.2)["drift"] >= 0.9
