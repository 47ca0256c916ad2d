"""By which time or bandwidth cb_report compares a collective."""

import csv
import io

import pytest
from made_up import records, steady, write

from cbtools.report_cli import main
from cbtools.results import load

TREE = {"times": {8: 14.9}, "completion": 19.9 / 14.9, "max_us": 19.0}
LINEAR = {"times": {8: 4.79}, "completion": 153 / 4.79, "max_us": 152.0}


@pytest.fixture
def compare(tmp_path, capsys):
    """A side is a list of launches, or the text of a log."""
    def compare(a, b, *options):
        for name, side in ("A", a), ("B", b):
            (tmp_path / name).write_text(side) if isinstance(side, str) else write(tmp_path / name, *side)
        return main(["compare", str(tmp_path / "A"), str(tmp_path / "B"), *options]), capsys.readouterr().out
    return compare


@pytest.mark.parametrize("options", [[], ["--completion"]])
@pytest.mark.parametrize("name", ["reduce", "igatherv", "bcast_persistent", "neighbor_alltoall", "reduce_scatter"])
def test_a_collective_is_judged_by_completion_time(compare, name, options):
    status, out = compare(steady(**TREE, benchmark=name), steady(**LINEAR, benchmark=name),
                          "--max-slowdown=10", *options)
    assert status == 2 and "(completion time; less is better)" in out
    assert "B takes 669% more completion time (7.7 times slower), but by the mean B takes 68% less time" in out


def test_the_mean_is_an_option_that_also_warns(compare):
    status, out = compare(steady(**TREE), steady(**LINEAR), "--max-slowdown=10", "--mean")
    assert status == 0 and "(time, mean over ranks; less is better)" in out and "7.7 times slower" in out


def test_metrics_that_agree_get_no_warning(compare):
    assert "warning:" not in compare(steady({8: 10}, completion=2), steady({8: 20}, completion=3))[1]


@pytest.mark.parametrize("name", ["latency", "reduce_local"])
def test_other_benchmarks_keep_their_tables_time(compare, name):
    assert "B takes 68% less time" in compare(steady(**TREE, benchmark=name), steady(**LINEAR, benchmark=name))[1]


OSU = "# OSU MPI Broadcast Latency Test v7.3\n# Size Avg Latency(us){}\n8 4.79{}\n"
IMB = ("# Benchmarking Bcast\n# #processes = 4\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n"
       "8 9 1.00 {} 5.00\n")


@pytest.mark.parametrize("a, b, metric, values", [
    (steady(**TREE, count=1), OSU.format("", ""), "mean", "14.90 4.79"),
    (steady(**TREE, count=1), OSU.format(" Min Latency(us) Max Latency(us) Iterations", " 1.00 152.00 9"), "maximum",
     "19.00 152.00"),
    (IMB.format("19.00"), IMB.format("152.00"), "maximum", "19.00 152.00")])
def test_both_sides_are_judged_by_the_best_column_that_a_log_has(compare, a, b, metric, values):
    out = " ".join(compare(a, b)[1].split())
    assert f"(time, {metric} over ranks; less is better)" in out and f"8 B {values} " in out


def gather(time_used_us, **fields):
    """8 ranks send 1000 bytes each. The mean is 2 us, and completion 10 us."""
    bandwidths = {"algorithm_mb_per_s": 8000 / time_used_us, "bus_mb_per_s": 7000 / time_used_us}
    return records({1000: 2}, **{"benchmark": "gather", "ranks": 8, "completion": 5, **bandwidths, **fields})


@pytest.mark.parametrize("launch, bus", [
    (gather(2), 700), (gather(10), 700), (gather(10, bus_time_us=10), 700),
    (gather(2, completion=None, max_us=7), 1000), (gather(16, completion=8), 437.5), (gather(2, completion=8), 437.5),
    (gather(1, pure_us=1, pure_max_us=4), 1750), (gather(5, pure_us=1, pure_max_us=4), 1400),
    (gather(2, benchmark="reduce_scatter", bytes=8000), 700), (gather(10, benchmark="reduce_scatter_share"), 700)])
def test_bus_bandwidth_is_rescaled_to_the_completion_time_once(tmp_path, launch, bus):
    row, = load([write(tmp_path / "r.jsonl", launch)]).launches[0].rows
    assert (row.value("bus_mb_per_s"), row.value("algorithm_mb_per_s")) == pytest.approx((bus, bus * 8 / 7))


def test_old_and_new_rows_of_one_csv_file_agree(tmp_path, capsys):
    path = tmp_path / "r.csv"
    path.write_text("run_id,nodes,benchmark,bytes,ranks,time_us,completion_us,algorithm_mb_per_s,bus_mb_per_s\n"
                    "old,8,gather,1000,8,2,10,4000,3500\nnew,8,gather,1000,8,2,10,800,700\n")
    for words, column in (["export"], "bus_mb_per_s"), (["summary", "--bus", "--format=csv"], "most"):
        assert main([*words, str(path)]) == 0
        assert {float(row[column]) for row in csv.DictReader(io.StringIO(capsys.readouterr().out))} == {700}
