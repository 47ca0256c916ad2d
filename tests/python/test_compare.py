"""cb_report compare, from its command line."""

import csv
import io
import time

import pytest
from made_up import SIZES, records, steady, write

from cbtools.report_cli import main

BASE = {4: 10.0, 1024: 20.0, 1 << 20: 100.0}
CHANGED = {4: 11.7, 1024: 20.0, 1 << 20: 70.0}


@pytest.fixture
def compare(tmp_path, capsys):
    def compare(a, b, *options):
        status = main(["compare", write(tmp_path / "A.jsonl", *a), write(tmp_path / "B.jsonl", *b), *options])
        return (status, *capsys.readouterr())
    return compare


def test_verdicts_in_words(compare):
    status, out, err = compare(steady(BASE), steady(CHANGED))
    assert (status, err) == (0, "") and "warning:" not in out
    assert [line.split("%  ")[-1] for line in out.splitlines() if "5, 5" in line] == [
        "B takes 17% more time", "no clear difference", "B takes 30% less time"]
    assert "Against A, B is better at 1 MiB; worse at 4 B." in out


def test_one_launch_gives_the_change_but_no_verdict(compare):
    _, out, _ = compare(steady(BASE), steady(CHANGED, 1))
    assert "B takes 31% less time (no verdict)" in out and "one launch allows no verdict" in out


def test_rows_of_one_launch_are_one_observation(compare):
    a, b = records(BASE), records(CHANGED)
    assert "one launch allows no verdict" in compare([a[:1] + a[1:-1] * 9], [b[:1] + b[1:-1] * 9])[1]


def test_more_bandwidth_is_better(compare):
    a, b = ([records({8: 1.0}, benchmark="bw", window=64, mb_per_s=rate + i) for i in range(4)] for rate in (999, 1499))
    status, out, _ = compare(a, b, "--max-slowdown=0")
    assert status == 0 and "B has 50% more bandwidth" in out and "B is better at 8 B" in out
    assert compare(b, a, "--max-slowdown=40")[0] == 2


@pytest.mark.parametrize("count, limit, status", [(5, "10", 2), (5, "16.9", 3), (5, "20%", 0), (2, "10", 3)])
def test_max_slowdown(compare, count, limit, status):
    assert compare(steady(BASE), steady(CHANGED, count), f"--max-slowdown={limit}")[0] == status


@pytest.mark.parametrize("failure", [{"validation": "Fail"}, {"status": 1, "reason": "validation failed on rank 1"}])
def test_a_launch_that_failed_validation_is_left_out_aloud(compare, failure):
    status, out, err = compare(steady(BASE), [*steady(BASE), records({4: 0.1}, **failure)], "--max-slowdown=5")
    assert status == 3 and "B.jsonl:26: this launch failed validation" in err
    assert "B: 1 of 6 launches failed validation" in out and out.count("5, 5   +0.0%") == 3


@pytest.mark.parametrize("fields", [
    {"benchmark": "reduce"}, {"datatype": "MPI_INT"}, {"ranks": 8}, {"groups": 2}, {"window": 8},
    {"run": {"settings": {"suite": "imb"}}}, {"run": {"labels": {"mapping": "node"}}}])
def test_series_are_kept_apart(compare, fields):
    _, out, _ = compare(steady(BASE) + steady(BASE, **fields), steady(BASE) + steady(CHANGED, **fields))
    assert out.count("Cannot tell A and B apart") == out.count("B is better at 1 MiB") == 1


def test_a_fabric_is_the_subject_and_no_warning(compare):
    other = {"mpi": "MPICH-4", "transport": {"path": "efa(measured)", "provider": "efa(library)"}}
    _, out, _ = compare(steady(BASE), steady(BASE, run=other))
    lines = [line.split() for line in out.splitlines()]
    assert ["fabric", "tcp", "efa"] in lines and ["MPI", "library", "Open_MPI-4.1.4", "MPICH-4"] in lines
    assert "warning:" not in out


@pytest.mark.parametrize("fields, warning", [
    ({"ranks": 8}, "the rank count differs: 4 in A, 8 in B"),
    ({"run": {"settings": {"touch": "none"}}}, "the method differs: touch is write in A, none in B"),
    ({"run": {"nodes": 1}}, "the placement differs: nodes is 2 in A, 1 in B"),
    ({"run": {"requested": {"OMPI_MCA_coll_han_priority": "100"}}}, "the setting under test never took effect"),
    ({"run": {"requested": {"FI_PROVIDER": "efa"}}}, "the setting under test never took effect"),
    ({"run": {"warnings": ["x is set but has no effect"]}}, "B: x is set but has no effect")])
def test_warnings(compare, fields, warning):
    assert f"warning: {warning}" in compare(steady(BASE), steady(BASE, **fields))[1]


def test_conditions_warn_when_mixed_but_not_when_unrecorded(compare):
    fast, slow = (steady(BASE, run={"conditions": {"governor": name}}) for name in ("performance", "powersave"))
    out = compare(steady(BASE), fast + slow)[1]
    assert "B mixes launches with different set-ups: governor is performance or powersave" in out
    assert "warning:" not in compare(steady(BASE), fast)[1]


def test_a_setting_that_took_effect_gets_no_warning(compare):
    han = steady(BASE, run={"requested": {"OMPI_MCA_coll_han_priority": "100"}}, component="han")
    assert "warning:" not in compare(steady(BASE), han)[1]
    assert "B has launches that differ in component" in compare(steady(BASE), han + steady(BASE))[1]


def test_an_old_log_is_a_baseline(tmp_path, capsys):
    (tmp_path / "old.txt").write_text("# OSU MPI Broadcast Latency Test v5.6.2\n# Size Avg Latency(us)\n4 20.00\n")
    assert main(["compare", str(tmp_path / "old.txt"), write(tmp_path / "new.jsonl", records(BASE))]) == 0
    out = capsys.readouterr().out
    assert "new takes 50% less time" in out and "old does not record its rank count" in out
    assert "program is OSU 5.6.2 in old, cb in new" in out


def test_names_stay_text(compare):
    name = "=1+1|<b>*x*\x1b[2J\n"
    a = steady(BASE, run={"labels": {"k": "a"}})
    b = steady(CHANGED, run={"labels": {"k": name}, "hosts": ["<img src=x>", "[a](b)"]})
    outs = {form: compare(a, b, "--by=k", "--baseline=a", f"--format={form}")[1]
            for form in ("text", "markdown", "csv")}
    assert "=1+1|<b>*x*?[2J? takes 30% less time" in outs["text"]
    assert r"=1+1\|&lt;b&gt;\*x\*?\[2J?" in outs["markdown"] and r"&lt;img src=x&gt;,\[a\](b)" in outs["markdown"]
    assert "<" not in outs["markdown"]
    row = list(csv.DictReader(io.StringIO(outs["csv"])))[2]
    assert row["other"].startswith("'=1+1") and row["words"].startswith("'=")
    assert (float(row["change_pct"]), row["verdict"]) == (pytest.approx(-30), "better")


@pytest.mark.parametrize("words", [[], ["compare"], ["compare", "a", "--max-slowdown=nan"], ["compare", "absent"],
                                   ["compare", "a", "--format=x"], ["rules"], ["plot"]])
def test_a_bad_command_line_is_one_line_and_status_1(capsys, words):
    assert main(words) == 1
    out, err = capsys.readouterr()
    assert out == "" and err.startswith("cb_report: ") and err.count("\n") == 1


def test_sides_with_nothing_in_common_are_refused(compare):
    status, _, err = compare(steady(BASE), steady(BASE, benchmark="reduce"))
    assert status == 1 and "in common" in err


def test_a_thousand_files(tmp_path, capsys):
    for index in range(1000):
        write(tmp_path / "AB"[index % 2] / f"{index}.jsonl", records({size: 10 + index % 7 for size in SIZES}))
    began = time.process_time()
    assert main(["compare", str(tmp_path)]) == 0
    assert time.process_time() - began < 5
    assert capsys.readouterr().out.count("500, 500") == len(SIZES)
