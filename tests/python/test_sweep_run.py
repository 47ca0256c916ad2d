"""Whole sweeps through a launcher and a benchmark that are shell scripts."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from cbtools.sweep import outcome, process
from cbtools.sweep.cli import main

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"

MPIRUN = """\
[ "$1" != --version ] || exec echo "mpirun (Open MPI) 4.1.4"
shift 2
exec "$@"
"""

# ACT is what it does between its first record and its last.
BENCHMARK = """\
printf '%s\\n' "$TEXT" "$@" >seen
echo >>count
for word; do json=${word#--json=}; done
echo '{"type": "run", "ranks": 2}' >"$json"
eval "$ACT"
echo '{"type": "end", "status": 0}' >>"$json"
"""

OMPI_INFO = """\
for item in bcast:0:ignore bcast:1:basic_linear barrier:0:ignore barrier:4:bruck barrier:5:two_proc; do
    echo "mca:coll:tuned:param:coll_tuned_${item%%:*}_algorithm:enumerator:value:${item#*:}"
done
"""

SWEEP = ["-o", "out", "--no-report", "-b", "bcast", "-n", "2", "--seed", "1"]
HANG = "echo $$ >pid.new; mv pid.new pid; exec sleep 60"


def script(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\n" + body)
    path.chmod(0o755)


@pytest.fixture(autouse=True)
def programs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, body in (("mpirun", MPIRUN), ("srun", MPIRUN), ("ompi_info", OMPI_INFO), ("cb_bcast", BENCHMARK),
                       ("cb_barrier", BENCHMARK)):
        script(tmp_path / "bin" / name, body)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(process, "POLL_SECONDS", 0.001)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:/usr/bin:/bin")
    monkeypatch.setenv("CB_PYTHON", sys.executable)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)


def sweep(*argv: str) -> int:
    return main([*SWEEP, *argv], Path("beside"))


def journal() -> list[dict[str, Any]]:
    return [json.loads(line) for line in Path("out/journal").read_text().splitlines()]


def results() -> list[str]:
    return sorted(str(path.relative_to("out")) for path in Path("out").glob("*/*") if path.parts[1] != "logs")


def planned(capsys: pytest.CaptureFixture[str], *argv: str) -> list[str]:
    assert sweep("--dry-run", "-l", "1", *argv) == 0
    assert not Path("out").exists() and not Path("count").exists()
    return capsys.readouterr().out.splitlines()


def eventually(condition: Callable[[], bool]) -> None:
    end = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


def gone(pid: str) -> bool:
    try:
        return Path(f"/proc/{pid.strip()}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


def test_a_failing_case_is_recorded_given_up_and_tried_again(capsys: pytest.CaptureFixture[str]) -> None:
    act = "ACT=[ -e mended ] || { echo noise; echo 'cb_bcast: no fabric' >&2; exit 2; }"
    assert sweep("-l", "4", "--config", "a", "--config", "b", "--env", act) == 1
    assert results() == [f"a/bcast-n2-00{n}.jsonl" for n in (1, 2, 3, 4)]
    assert [entry["outcome"] for entry in journal() if entry["case"] == "b/bcast-n2"] == ["failed"] * 3 + ["skipped"]
    assert "b/bcast-n2 lacks 4 of 4: status 2: cb_bcast: no fabric" in capsys.readouterr().err
    Path("mended").touch()
    assert main(["-o", "out", "--no-report"], Path()) == 0
    assert len(results()) == 8 and len(Path("count").read_text()) == 4 + 3 + 4
    assert "no fabric" in Path("out/logs/b/bcast-n2-001.log").read_text()


@pytest.mark.parametrize("act, verdict, reason", [
    ("exit 4", "hung", "status 4"),
    ("kill -9 $$", "failed", "signal 9"),
    ("exit 0", "failed", "incomplete"),
    ('rm "$json"; exit 0', "failed", "all nodes share"),
    ('printf { >>"$json"', "failed", "damaged"),
    ('sed -i p "$json"', "failed", "2 separate jobs"),
    ('sed -i s/2/1/ "$json"', "failed", "1 ranks ran instead of 2"),
])
def test_only_whole_results_count(monkeypatch: pytest.MonkeyPatch, act: str, verdict: str, reason: str) -> None:
    monkeypatch.setattr(outcome, "VISIBLE_SECONDS", 0)
    assert sweep("-l", "1", "--env", f"ACT={act}") == 1
    assert results() == []
    assert journal()[0]["outcome"] == verdict and reason in journal()[0]["reason"]


def test_a_hung_launch_is_ended_with_its_children(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.1)
    wait = process.wait

    def once_it_hangs(*arguments: Any) -> bool:
        eventually(Path("pid").exists)
        return wait(*arguments)

    monkeypatch.setattr(process, "wait", once_it_hangs)
    act = "ACT=trap '' TERM; sleep 60 & echo $! >pid.new; mv pid.new pid; wait"
    assert sweep("-l", "1", "--timeout", "0.05", "--env", act) == 1
    assert journal()[0]["outcome"] == "hung" and results() == []
    eventually(lambda: gone(Path("pid").read_text()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_sweep_resumes(number: int, capsys: pytest.CaptureFixture[str]) -> None:
    argv = ["-l", "4", "--env", f"ACT=if [ $(wc -l <count) = 3 ]; then {HANG}; fi"]
    with subprocess.Popen([SCRIPTS / "cb_sweep", *SWEEP, *argv],
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as first:
        try:
            eventually(Path("pid").exists)
            assert sweep(*argv) == 1
            assert "another cb_sweep is running" in capsys.readouterr().err
        finally:
            first.send_signal(number)
    assert first.returncode == (-number if number == signal.SIGKILL else 128 + number)
    eventually(lambda: gone(Path("pid").read_text()))
    assert len(results()) == 2
    with open("out/journal", "a") as file:
        file.write('{"launch": "cut')
    assert sweep(*argv) == 0
    assert len(results()) == 4 and len(Path("count").read_text()) == 5
    assert Path("out/journal").read_text().splitlines()[-2].startswith('{"launch": "default/bcast-n2-003"')


def test_a_folder_keeps_to_one_experiment(capsys: pytest.CaptureFixture[str]) -> None:
    assert sweep("-l", "1") == 0
    assert sweep("-l", "2") == 0
    assert len(results()) == len(journal()) == 2
    assert sweep("--env", "A=1") == 1
    assert "differs in its configurations" in capsys.readouterr().err
    assert sweep("-o", "bin") == 1
    assert "holds other files" in capsys.readouterr().err
    Path("out/sweep.json").write_text("{")
    assert sweep() == 1
    assert "sweep.json is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("old, new", [('"launches": 1', '"launches": "2"'), ('"launches": 1', '"launches": 0'),
                                      ('"timeout": 900.0', '"timeout": null'), ('"env": {}', '"env": {"A": 1}'),
                                      ('"options": []', '"options": "-N2"')])
def test_an_edited_description_is_checked(old: str, new: str, capsys: pytest.CaptureFixture[str]) -> None:
    assert sweep("-l", "1") == 0
    description = Path("out/sweep.json")
    description.write_text(description.read_text().replace(old, new))
    assert main(["-o", "out", "--no-report"], Path()) == 1
    assert f"sweep.json is damaged ({old.split(chr(34))[1]!r} cannot be" in capsys.readouterr().err


def test_text_stays_text() -> None:
    text = "a b; touch made $(touch made) `touch made` \"'* <b>=é"
    script(Path("x=y z/cb_bcast"), BENCHMARK)
    assert sweep("-l", "1", "--config", "n=1", "--bin", "x=y z", "--env", f"TEXT={text}",
                 "--", f"--label=k={text}") == 0
    assert Path("seen").read_text().splitlines()[:3] == [text, f"--label=k={text}", "--label=config=n=1"]
    assert not Path("made").exists()


def test_mappings_take_each_launchers_words(capsys: pytest.CaptureFixture[str],
                                            monkeypatch: pytest.MonkeyPatch) -> None:
    script(Path("bin/hydra"), "echo HYDRA build details")
    script(Path("bin/other"), "")
    assert "mpirun -n 2 --map-by socket " in planned(capsys, "--mappings", "socket")[0]
    assert "hydra -n 2 -ppn 1 " in planned(capsys, "--mappings", "node", "--launcher", "hydra")[0]
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    line, = planned(capsys, "--mappings", "node")
    assert "srun -n 2 --distribution=cyclic " in line and " --label=mapping=node " in line
    assert sweep("--mappings", "node", "--launcher", "other") == 1
    assert "mappings are known for" in capsys.readouterr().err


def test_each_arrival_pattern_is_a_case_of_its_own(capsys: pytest.CaptureFixture[str]) -> None:
    Path("delays").touch()
    lines = [shlex.split(line) for line in planned(capsys, "--arrivals", "none,random:2.5:7,file:delays")]
    assert len({words[-1] for words in lines}) == 3
    assert sorted(word for words in lines for word in words if word.startswith("--arrival")) == [
        f"--arrival=file:{os.getcwd()}/delays", "--arrival=random:2.5:7"]


def test_an_installation_brings_its_launcher_and_libraries(capsys: pytest.CaptureFixture[str],
                                                           monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LD_LIBRARY_PATH", "/old")
    Path("mpi/lib").mkdir(parents=True)
    assert sweep("--mpi", "mpi") == 1
    assert "cannot find mpirun in " in capsys.readouterr().err
    script(Path("mpi/bin/mpirun"), MPIRUN)
    words = shlex.split(planned(capsys, "--mpi", "mpi")[0])
    assert words[0] == f"{os.getcwd()}/mpi/bin/mpirun" and f"LD_LIBRARY_PATH={os.getcwd()}/mpi/lib:/old" in words


def test_where_benchmarks_are_found(capsys: pytest.CaptureFixture[str]) -> None:
    assert "/bin/cb_bcast " in planned(capsys)[0]
    script(Path("beside/cb_bcast"), BENCHMARK)
    assert "/beside/cb_bcast " in planned(capsys)[0]
    assert "/bin/cb_bcast " in planned(capsys, "--bin", "bin")[0]
    assert sweep("-b", "barier") == 1
    assert "did you mean barrier?" in capsys.readouterr().err and not Path("out").exists()


def test_algorithms_are_labelled_only_on_their_own_collective(capsys: pytest.CaptureFixture[str]) -> None:
    def cases(preset: str) -> set[str]:
        lines = map(shlex.split, planned(capsys, "-p", preset, "-b", "barrier", "-n", "4"))
        return {f"{Path(words[-1]).name[:-10]} {words[-2][8:]}" for words in lines}

    barrier = {f"barrier-n{n} algorithm={a}" for n, a in ((2, 0), (2, 4), (2, 5), (4, 0), (4, 4))}
    assert cases("algorithms") == barrier | {f"bcast-n{n} algorithm={a}" for n in (2, 4) for a in (0, 1)}
    assert cases("barriers") == barrier | {case.replace("barrier", "bcast").replace(" ", " barrier_")
                                           for case in barrier}
    assert sweep("-p", "algorithms", "-b", "latency") == 1
    assert "no algorithms to choose for latency, only for barrier, bcast" in capsys.readouterr().err
