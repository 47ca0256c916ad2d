"""Damaged result files: cb_report gives results, a warning or one error, and never a traceback.

TEST_SEED chooses other damage.
"""

import csv
import io
import json
import os
import random
import re

import pytest

import made_up
from cbtools.report_cli import main
from test_results_logs import IMB, OSU

SEED = int(os.environ.get("TEST_SEED") or 1)
TRIALS = 60
WORDS = ["", "0", "0.00", "-1", "1e308", "1e999", "1e-320", "nan", "NaN", "inf", "9" * 20, "9" * 400, "9" * 5000, "²",
         "٣", "1,5", "null", '"', "\0", "\n", "\r", "#", "\x1b[2J", "run_id", "[" * 2000]
VALUES = [None, True, -1, 0, 0.5, 1e308, 1e-320, 10**30, 10**400, float("nan"), float("inf"), "", "x", "\ud800", "\x1b",
          [], [None], [[]], ["x"], [{}], {}, {"x": None}, {"x": {}}]


def as_json(scale):
    run = {"labels": {"algorithm": "1"}, "transport": {"path": "tcp", "coll": "tuned", "routes": [{"path": "tcp"}]}}
    return made_up.text(*made_up.steady({8: scale, 16: 2 * scale}, count=2, run=run))


def as_csv(scale):
    rows = [{"nodes": 2, "labels": "a=b", **record} for record in map(json.loads, as_json(scale).splitlines())
            if record.pop("type") == "row"]
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


FORMATS = {"json": as_json, "csv": as_csv,
           "osu": lambda scale: OSU.replace("7.25", f"{scale:.2f}"),
           "imb": lambda scale: IMB.replace("2.00", f"{scale:.2f}")}


def change_bytes(data, chance):
    at, source = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
    return chance.choice([data[:at], data[at:], data[:at] + data[at + chance.randrange(1, 30):],
                          data[:at] + chance.randbytes(1) + data[at + 1:], data[:at] + bytes(64) + data[at + 64:],
                          data[:at] + data[source:source + 40] + data[at:]])


def change_lines(data, chance):
    lines = data.split(b"\n")
    line = lines.pop(chance.randrange(len(lines)))
    for _ in range(chance.randrange(3)):
        lines.insert(chance.randrange(len(lines) + 1), line)
    return b"\n".join(lines)


def change_word(data, chance):
    words = list(re.finditer(chance.choice([rb"[\w.]+", rb"[\d.]+"]), data))
    if not words:
        return data
    word = chance.choice(words)
    return data[:word.start()] + chance.choice(WORDS).encode() + data[word.end():]


def members(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from members(value[key])


def change_value(data, chance):
    """Leaves valid JSON, so that the damage reaches the code behind the parser."""
    try:
        records = [json.loads(line) for line in data.splitlines()]
        holder, key = chance.choice(list(members(records)))
    except (ValueError, RecursionError, IndexError):
        return change_word(data, chance)
    if chance.random() < 0.15:
        del holder[key]
    else:
        holder[key] = chance.choice(VALUES)
    return made_up.text(records).encode()


def damage(data, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        data = chance.choice([change_bytes, change_lines, change_word, change_value, change_value])(data, chance)
    return data


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", FORMATS)
def test_damage_never_gives_a_traceback(kind, tmp_path, capsys):
    good, bad = tmp_path / "good", tmp_path / "bad"
    good.write_text(FORMATS[kind](3.0))
    original = FORMATS[kind](4.0).encode()
    bad.write_bytes(original)
    assert main(["compare", str(good), str(bad)]) == 0
    for trial in range(TRIALS):
        chance = random.Random(f"{SEED} {kind} {trial}")
        bad.write_bytes(damage(original, chance))
        where = f"TEST_SEED={SEED}, trial {trial}, in {bad}"
        capsys.readouterr()
        try:
            status = main(["compare", *map(str, chance.sample([good, bad], 2)),
                           "--format", chance.choice(["text", "markdown", "csv"])])
        except Exception as error:
            raise AssertionError(where) from error
        out, err = capsys.readouterr()
        assert all(line.startswith("cb_report: ") for line in err.splitlines()), where
        errors = [line for line in err.splitlines() if not line.startswith("cb_report: warning: ")]
        assert (status, len(errors), bool(out)) in [(0, 0, True), (1, 1, False)], where
        assert "\x1b" not in out + err, where


@pytest.mark.parametrize("old, new, warning", [
    ("# Benchmarking PingPong", "", "without its '# Benchmarking' line"),
    ("#processes = 2", "#processes = " + "9" * 5000, ""),
    ("# MPI_Datatype ", f"# cb: ranks={'9' * 5000};\n# MPI_Datatype ", ""),
], ids=["title", "processes", "ranks"])
def test_damage_that_once_gave_one(old, new, warning, tmp_path, capsys):
    (tmp_path / "good").write_text(IMB)
    (tmp_path / "bad").write_text(IMB.replace(old, new, 1))
    assert main(["compare", str(tmp_path / "good"), str(tmp_path / "bad")]) == 0
    assert warning in capsys.readouterr().err


def test_a_huge_file_and_a_pipe_without_a_writer_are_refused(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("cbtools.reading._WRITER_WAIT_S", 0.01)
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "huge", "wb") as file:
        file.truncate((8 << 30) + 1)
    for name, message in ("huge", "larger than 8192 MiB"), ("pipe", "nothing writes to this pipe"):
        assert main(["compare", str(tmp_path / name)]) == 1
        assert message in capsys.readouterr().err
