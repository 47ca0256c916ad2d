"""cb_report export, read back by pandas and checked by promtool."""

import io
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from made_up import records, steady, write

from cbtools.report_cli import main

RELEASED = Path(__file__).parents[1] / "released/schema-1"
AWKWARD = '=a"b\\c\nd,{}'


@pytest.fixture
def export(capsys):
    def export(*words):
        assert main(["export", *map(str, words)]) == 0
        return capsys.readouterr().out
    return export


@pytest.fixture
def frame(export):
    pandas = pytest.importorskip("pandas")
    return lambda *paths: pandas.read_csv(io.StringIO(export(*paths)))


@pytest.fixture
def gauges(export):
    def gauges(*paths):
        lines = [line.rsplit(" ", 1) for line in export("--format=prometheus", *paths).splitlines() if line[0] != "#"]
        assert len(dict(lines)) == len(lines) and all(name.startswith("cb_") for name, _ in lines)
        return lambda *parts: [float(value) for name, value in lines if all(part in name for part in parts)]
    return gauges


def test_a_csv_file_does_not_say_how_its_launch_ended(frame):
    assert set(frame(RELEASED / "osu.csv").outcome) == {"unknown"}


def test_a_row_for_each_measurement_with_its_launch(frame):
    found = frame(RELEASED / "osu.jsonl")
    rows = [row for row in map(json.loads, (RELEASED / "osu.jsonl").read_text().splitlines()) if row["type"] == "row"]
    assert list(found[found.record == "row"].time_us) == [row["time_us"] for row in rows]
    first = found.iloc[0]
    assert list(first[["date", "hosts", "path", "label_note", "setting_iterations", "setting_validation", "outcome"]]) \
        == ["2026-12-25T16:18:45Z", "node1,node2", "tcp", 'a, "b"', 12, True, "ok"]
    assert "TCP carried the data" in first.warnings and "known only to within 26%" in first.warnings


def test_a_launch_without_results_still_shows(frame):
    failed, = frame(RELEASED / "osu.jsonl").query("record == 'launch'").itertuples()
    assert (failed.program, failed.outcome) == ("cb_latency", "failed") and "expected efa" in failed.reason


def test_a_check_has_its_verdict_on_every_row(frame):
    found = frame(RELEASED / "check.jsonl")
    assert set(found.verdict) == {"pass"}
    assert list(found.query("record == 'pair'").latency_us) == [11.352, 14.021, 8.989]


def test_labels_stay_text_and_never_replace_a_column(tmp_path, frame):
    found = frame(write(tmp_path / "r.jsonl", records({8: 2.5}, {"labels": {"bytes": AWKWARD}})))
    assert (found.bytes[0], found.label_bytes[0]) == (8, "'" + AWKWARD.replace("\n", "?"))


def test_gauges_are_over_launches_in_base_units(tmp_path, gauges):
    launches = [records({8: time}, {"date": "2026-03-01T00:00:00Z"}) for time in (1, 4)]
    launches += [records({8: 1}, benchmark="bw", window=64, mb_per_s=500), records({}, status=4, reason="timed out")]
    value = gauges(write(tmp_path / "r.jsonl", *launches))
    assert value("cb_time_seconds", '"bcast"', 'path="tcp"') == [pytest.approx(2e-6)]
    assert value("cb_bandwidth_bytes_per_second") == [pytest.approx(5e8)]
    assert value("cb_launches", '"ok"') == [3] and value("cb_launches", "timed out") == [1]
    assert value("cb_last_launch_timestamp_seconds") == [1772323200]


def test_the_newest_check_gives_the_verdict(tmp_path, gauges):
    text = (RELEASED / "check.jsonl").read_text()
    value = gauges(RELEASED / "check.jsonl")
    assert value("cb_check_verdict", '"pass"') == [1]
    assert value("cb_check_latency_seconds", 'host_a="node1",host_b="node3"') == [pytest.approx(10.56e-6)]
    killed = text[:text.index('{"type":"verdict"')].replace("79b2fb", "000000").replace("2026-12-25", "2026-12-26")
    (tmp_path / "killed.jsonl").write_text(killed)
    value = gauges(tmp_path, RELEASED / "check.jsonl")
    assert value("cb_check_verdict", '"pass"') == [0] and value("cb_check_verdict", '"none"') == [1]


def test_labels_that_prometheus_would_confuse_are_refused(tmp_path, capsys):
    path = write(tmp_path / "r.jsonl", records({8: 1}, {"labels": {"a-b": "1", "a.b": "2"}}))
    assert main(["export", path, "--format=prometheus"]) == 1 and "would both be" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_promtool_accepts_it(tmp_path, export):
    write(tmp_path / "r.jsonl", *steady({8: 1}, run={"labels": {"myKey-1": AWKWARD}}))
    export(tmp_path, RELEASED, "-o", tmp_path / "cb.prom")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cb.prom", "r.jsonl"]
    text = (tmp_path / "cb.prom").read_text()
    assert "cb_check_verdict{" in text and "label_mykey_1=" in text
    checked = subprocess.run(["promtool", "check", "metrics"], input=text, text=True, capture_output=True)
    assert (checked.returncode, checked.stderr) == (0, "")
