"""Files with prefixes, spreadsheet changes or gzip give the results of clean files, and are never overwritten."""

import csv
import gzip
import io
from pathlib import Path

import pytest
from made_up import steady, write

from cbtools.report_cli import main
from cbtools.results import load

RELEASED = Path(__file__).parents[1] / "released/schema-1"
LOG = "# OSU MPI Latency Test v7.3\n# Size          Latency (us)\n4     7.25\n8    17.50\n"


def rows_of(path):
    results = load([path])
    return [(row.series, row.bytes, row.value(row.metric.field)) for each in results.launches for row in each.rows]


def rows_in(tmp_path, text, name="kept.txt"):
    (tmp_path / name).write_text(text)
    return rows_of(tmp_path / name)


@pytest.mark.parametrize("prefix", [
    "Sun Mar  1 02:00:00 2026<stdout>:", "Sun Mar  1 02:00:00 2026[1,0]<stdout>:", "[1,0]<stdout>:",
    "[Sun Mar  1 02:00:00 2026]<stdout>: ", "[Sun Mar  1 02:00:00 2026][1,0]<stdout>: ", "0: ",
    "2026-03-01T02:00:00.123Z "])
def test_a_log_with_a_prefix_on_each_line(tmp_path, prefix):
    assert rows_in(tmp_path, "".join(prefix + line for line in LOG.splitlines(True))) == rows_in(tmp_path, LOG) != []


@pytest.mark.parametrize("stamp", [
    "2026-03-01T02:00:00.123Z", "2026-03-01T02:00:00+01:00", "2026-03-01 02:00:00", "02:00:00", "[02:00:00.123]",
    "Mar 01 02:00:00", "Sun Mar  1 02:00:00 2026", "Sun Mar  1 02:00:00 UTC 2026", "Sun 01 Mar 2026 02:00:00 AM UTC"])
def test_a_time_stamp_joined_to_a_row(tmp_path, stamp):
    expected = rows_in(tmp_path, LOG)
    assert rows_in(tmp_path, LOG.replace("\n8", f"\n{stamp}8")) == expected
    assert rows_in(tmp_path, "".join(stamp + line for line in LOG.splitlines(True))) == expected


def test_a_log_with_decimal_commas(tmp_path):
    assert rows_in(tmp_path, LOG.replace("7.25", "7,25").replace(".50", ",50")) == rows_in(tmp_path, LOG)


def test_a_heading_without_its_hash(tmp_path):
    (series, *rest), = rows_in(tmp_path, "# OSU MPI Non-blocking Barrier Latency Test v5.7\n"
                               "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n"
                               "       Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)\n"
                               "              3.25              1.75              1.50              0.00\n")
    assert (series.benchmark, *rest) == ("ibarrier", 0, 3.25)


def test_two_headings_over_five_columns(tmp_path):
    (tmp_path / "log").write_text("# OSU MPI Reduce Latency Test v7.3\n# Datatype: MPI_INT.\n"
                                  "# Size       Avg Latency(us)\n4   1.50   0.50   2.50   1000\n")
    row, = load([tmp_path / "log"]).launches[0].rows
    assert [row.value(name) for name in ("time_us", "min_us", "max_us", "iterations")] == [1.5, 0.5, 2.5, 1000]


@pytest.mark.parametrize("above, separator", [
    ("", ";"), ("", "\t"), ("sep=;\n", ";"), ("sep=,\n", ","), ("Cluster B, March,,\n,,\n", ","), ("Results\n", ";")])
def test_csv_saved_by_a_spreadsheet(tmp_path, above, separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(csv.reader((RELEASED / "osu.csv").read_text().splitlines()))
    assert rows_in(tmp_path, above + out.getvalue(), "saved.csv") == rows_of(RELEASED / "osu.csv") != []


@pytest.mark.parametrize("name", ["r.jsonl.gz", "r.jsonl", "r.bak"])
def test_a_gzipped_file(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress((RELEASED / "osu.jsonl").read_bytes()))
    assert rows_of(tmp_path / name) == rows_of(tmp_path) == rows_of(RELEASED / "osu.jsonl")


@pytest.mark.parametrize("target", ["keep.jsonl", "other/r.jsonl", "elsewhere.txt", "link", "sweep/sweep.json"])
@pytest.mark.parametrize("command", ["compare", "summary", "export", "html", "trend", "rules"])
def test_results_are_never_overwritten(tmp_path, monkeypatch, capsys, command, target):
    monkeypatch.chdir(tmp_path)
    write(Path("keep.jsonl"), *steady({8: 1}))
    write(Path("other/r.jsonl"), *steady({8: 2}))
    write(Path("sweep/sweep.json"), [{"schema": 1}])
    Path("elsewhere.txt").write_text(LOG)
    Path("link").symlink_to("keep.jsonl")
    before = Path(target).read_bytes()
    assert main([command, "keep.jsonl", "other", "-o", target]) == 1
    assert "write to another file" in capsys.readouterr().err and Path(target).read_bytes() == before


@pytest.mark.parametrize("words", [["export"], ["summary"], ["summary", "--format=csv"], ["summary", "--format=json"],
                                   ["compare", "--format=csv"], ["compare", "--format=junit"], ["compare"]])
def test_a_report_beside_the_results_is_replaced_and_not_read(tmp_path, words):
    for name in "a", "b":
        write(tmp_path / name / "r.jsonl", *steady({8: 1}))
    before = rows_of(tmp_path)
    for _ in range(2):
        assert main([*words, str(tmp_path), "-o", str(tmp_path / "report.csv")]) == 0
    assert rows_of(tmp_path) == before
