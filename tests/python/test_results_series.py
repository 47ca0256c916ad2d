"""Results of different tests never fall into one series."""

from made_up import records, write
from test_results_logs import IMB, OSU

from cbtools.results import load


def rows(path, text):
    path.write_text(text)
    return [row for launch in load([path]).launches for row in launch.rows]


def test_other_reductions_and_run_times_are_other_series(tmp_path):
    kinds = [{}, {"reduction": "sum", "run_time": "average"}, {"reduction": "max"}, {"run_time": "global"}]
    path = write(tmp_path / "r.jsonl", *(records({8: 1.0}, **kind) for kind in kinds))
    assert [each.rows[0].series.variant for each in load([path]).launches] == ["", "", "max", "global time"]


def test_a_log_names_its_reduction(tmp_path):
    chosen = OSU.replace("# Size", "# cb: start=clock; op=max;\n# Size")
    assert [row.series.variant for row in rows(tmp_path / "osu.log", chosen + OSU)] == ["max"] * 3 + [""] * 3
    chosen = IMB.replace("# Benchmarking PingPong", "# MPI_Op      :   MPI_BOR  \n# Benchmarking PingPong")
    assert [row.series.benchmark for row in rows(tmp_path / "imb.log", chosen) if "bor" in row.series.variant] == [
        "allreduce"]


def test_a_csv_file_names_its_suite(tmp_path):
    text = "run_id,nodes,benchmark,datatype,time_us,suite\n" + "".join(
        f"{suite},1,bcast,MPI_BYTE,2.5,{suite}\n" for suite in ("osu", "imb"))
    assert [row.series.suite for row in rows(tmp_path / "r.csv", text)] == ["osu", "imb"]
