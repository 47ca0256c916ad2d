"""Results under arrival patterns: they are compared by the time after the last entry, and never pooled."""

import csv
import io
import json
from pathlib import Path

import pytest
from made_up import records, steady, write
from test_plots import draw
from test_plots_data import write_samples

from cbtools.plots import gallery
from cbtools.plots.inputs import Choice, Inputs
from cbtools.report_cli import main
from cbtools.results import load

RELEASED = Path(__file__).parents[1] / "released/schema-1"


def late(after_last_entry_us, pattern="last:200", **fields):
    return steady({8: 20}, completion=10, arrival=pattern, after_last_entry_us=after_last_entry_us, **fields)


@pytest.fixture
def report(capsys):
    def report(*words):
        return main(list(map(str, words))), *capsys.readouterr()
    return report


@pytest.fixture
def sweep(tmp_path):
    for name, together, after in ("binomial", 7.43, 7.43), ("chain", 17.99, 2.2):
        write(tmp_path / "sweep" / name / "r.jsonl", *steady({8: together}, completion=1), *late(after))
    return tmp_path / "sweep"


@pytest.mark.parametrize("options", [[], ["--completion"], ["--bus"]])
def test_the_time_after_the_last_entry_decides(tmp_path, report, options):
    paths = [write(tmp_path / name, *late(time, bus_mb_per_s=1)) for name, time in (("a", 2), ("b", 3))]
    status, out, _ = report("compare", *paths, "--max-slowdown=10", *options)
    assert status == 2 and "arrival last:200" in out and "b takes 50% more time after the last entry" in out


@pytest.mark.parametrize("other", [steady({8: 20}, completion=10), late(2, "last:100")])
def test_different_patterns_are_not_compared_even_as_a_last_resort(tmp_path, report, other):
    paths = write(tmp_path / "a", *late(2)), write(tmp_path / "b", *other)
    assert report("compare", *paths)[0] == 1 and report("compare", *paths, "--max-slowdown=10")[0] == 3


def test_the_best_side_under_each_pattern(sweep, report):
    status, out, _ = report("arrivals", sweep)
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0 and "Side none last:200 Worst case" in lines
    assert "binomial 7.50 [1] 7.43 [2] 3.38x" in lines and "chain 18.17 [2] 2.20 [1] 2.42x" in lines
    assert "Best: binomial under none; chain under last:200. Safest across these patterns: chain" in out


def test_a_side_that_lacks_a_pattern_is_not_called_safest(sweep, report):
    write(sweep / "partial" / "r.jsonl", *steady({8: 1}, completion=1))
    assert "Safest across these patterns: binomial" in report("arrivals", sweep)[1]


def test_the_picture_and_the_page(sweep, report, tmp_path):
    axes = draw("arrivals", [sweep]).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["none", "last:200", "worst case"]
    assert [(round(frame.get_x()), round(frame.get_y())) for frame in axes.patches] == [(0, 0), (1, 1)]
    assert report("html", sweep, "-o", tmp_path / "page.html")[0] == 0
    assert 'alt="bcast, MPI_CHAR, 4 ranks, 8 B: by arrival pattern"' in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("words", [["export"], ["compare", "--format=csv"], ["summary", "--format=csv"]])
def test_csv_names_the_pattern(sweep, report, words):
    rows = csv.DictReader(io.StringIO(report(*words, sweep)[1]))
    assert {row["arrival"] for row in rows} == {"", "last:200"}


def test_prometheus_labels_the_pattern(sweep, report):
    lines = report("export", "--format=prometheus", sweep / "chain")[1].splitlines()
    line, = (line for line in lines if line.startswith("cb_after_last_entry_seconds"))
    assert 'arrival="last:200"' in line and line.endswith(" 2.2e-06")
    assert sum(line.startswith("cb_completion_seconds") for line in lines) == 2


OSU = "# OSU MPI Broadcast Latency Test v7.5-cb0.1\n# cb: start=clock;{}\n# Size Avg Latency(us)\n8 {:.2f}\n"
IMB = ("# cb 0.1, in the layout of IMB\n# cb: start=clock;{}\n# Benchmarking Bcast\n# #processes = 4\n"
       "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n8 9 1.00 {:.2f} 5.00\n")


@pytest.mark.parametrize("log", [OSU, IMB])
def test_a_printed_table_keeps_its_pattern_but_cannot_pass_the_gate(tmp_path, report, log):
    for name in "ab":
        (tmp_path / name).write_text(log.format(" arrival=last:200;", 200) * 3 + log.format("", 5) * 3)
    assert [launch.rows[0].series.arrival for launch in load([tmp_path / "a"]).launches] == ["last:200"] * 3 + [""] * 3
    status, _, err = report("compare", tmp_path / "a", tmp_path / "b", "--max-slowdown=10")
    assert status == 3 and "no time after the last entry" in err


def test_samples_of_different_patterns_get_a_picture_each(tmp_path):
    heading, *lines = write_samples(tmp_path / "late.csv", run_id="late").read_text().splitlines()
    (tmp_path / "late.csv").write_text(f"{heading},arrival\n" + "".join(f"{line},last:200\n" for line in lines))
    write_samples(tmp_path / "together.csv")
    titles = [picture.title for picture in gallery.distributions(Inputs([str(tmp_path)], Choice()))]
    assert ["arrival last:200" in title for title in titles] == [False, True]


def test_the_model_leaves_them_out(tmp_path, report):
    (tmp_path / "p2p.csv").write_text("distance,size,latency\nnode,8,5\n")
    err = report("model", tmp_path / "p2p.csv", write(tmp_path / "r.jsonl", *late(2, algorithm="linear")))[2]
    assert "5 row(s) were left out: the ranks had an arrival pattern" in err


def test_guidelines_name_the_pattern(tmp_path, report):
    launch = [json.loads(line) | {"arrival": "last:200"}
              for line in (RELEASED / "guidelines.jsonl").read_text().splitlines()]
    out = report("guidelines", write(tmp_path / "r.jsonl", launch))[1]
    assert "arrival last:200" in out and "begin at the last rank's entry" in out


def test_the_trend_follows_the_time_after_the_last_entry(tmp_path, report):
    write(tmp_path / "r.jsonl", *(records({8: 20}, {"date": f"2026-03-0{day}T00:00:00Z"}, arrival="last:200",
                                          after_last_entry_us=2.25) for day in (1, 2, 3)))
    assert "2.25" in report("trend", tmp_path)[1]
