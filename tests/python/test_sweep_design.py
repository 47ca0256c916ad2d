"""From the command line and the file to the planned launches."""

from pathlib import Path

import pytest

from cbtools.errors import UserError
from cbtools.sweep.design import design
from cbtools.sweep.experiment import Experiment
from cbtools.sweep.options import parse
from cbtools.sweep.plan import plan
from cbtools.sweep.progress import Estimate

FILE = """\
benchmarks = ["bcast", "osu_allreduce --sizes=4,8"]
ranks = [2, 4]
mappings = ["core", "node"]
launches = 3
seed = 7
launcher = "srun --mpi=pmix"
env = { SHARED = 1, FLAG = true }

[config.old]

[config.new]
env = { SHARED = "two words" }
options = ["--comment", "a b"]
bin = "build"
"""


def experiment(*argv: str) -> Experiment:
    return design(parse(["-o", "out", *argv])[0])


def written(folder: Path, text: str) -> str:
    (folder / "e.toml").write_bytes(text.encode())
    return str(folder / "e.toml")


@pytest.mark.parametrize("text", [FILE, "\ufeff" + FILE.replace("\n", "\r\n")])
def test_the_file_and_the_command_line_say_the_same(tmp_path: Path, text: str) -> None:
    assert experiment(written(tmp_path, text)) == experiment(
        "-b", "bcast", "-b", "allreduce --sizes=4,8", "-n", "2,4", "--mappings", "core, node", "-l", "3", "--seed", "7",
        "--launcher", "srun --mpi=pmix", "--env", "SHARED=1", "--env", "FLAG=1", "--config", "old", "--config", "new",
        "--env", "SHARED=two words", "--options=--comment 'a b'", "--bin", str(tmp_path / "build"))


def test_the_command_line_wins(tmp_path: Path) -> None:
    result = experiment(written(tmp_path, FILE), "-n", "8", "--seed", "0", "--config", "old", "--env", "FLAG=0",
                        "--", "-m", "8")
    assert (result.ranks, result.seed, result.launches) == ((8,), 0, 3)
    assert [(item.name, item.env, item.arguments) for item in result.configurations] == [
        ("old", {"SHARED": "1", "FLAG": "0"}, ("-m", "8")), ("new", {"SHARED": "two words", "FLAG": "1"}, ("-m", "8"))]


def test_presets_share_their_baseline() -> None:
    result = experiment("-p", "han,adapt")
    assert [item.name for item in result.configurations] == ["tuned", "han", "adapt"]
    for item in result.configurations:
        assert [name for name, value in item.env.items() if value != "0" and name.endswith("_priority")] == [
            f"OMPI_MCA_coll_{item.name}_priority"]


def test_launches_are_interleaved_in_random_order(tmp_path: Path) -> None:
    file = written(tmp_path, FILE)
    launches = plan(experiment(file))
    assert len({launch.name for launch in launches}) == len(launches) == 2 * 2 * 2 * 2 * 3
    assert [launch.repeat for launch in launches] == sorted(launch.repeat for launch in launches)
    for first, second in zip(launches[::2], launches[1::2]):
        assert first.name.split("/")[1] == second.name.split("/")[1]
    assert {launch.configuration.name for launch in launches[::2]} == {"old", "new"}
    assert plan(experiment(file, "-l", "5"))[:len(launches)] == launches
    assert plan(experiment(file, "--seed", "8")) != launches


@pytest.mark.parametrize("argv, message", [
    ([], "name the benchmarks"),
    (["-p", "algorithms"], "name the benchmarks"),
    (["-p", "hann"], "no preset 'hann'"),
    (["-b", "../bcast"], "benchmark's name"),
    (["-b", "sweep"], "benchmark's name"),
    (["-n", "2,x"], "ranks: expected a whole number"),
    (["-l", "0"], "launches: expected a whole number"),
    (["--timeout", "nan"], "timeout: expected seconds"),
    (["--mappings", "numa"], "core, socket or node"),
    (["--arrivals", "none,last"], "arrivals: expected none, first:US"),
    (["--arrivals", "file:absent"], "absent is not a file"),
    (["-b", "bcast", "--arrivals", "none", "--", "--arrival=last:5"], "only one of the two"),
    (["--config", "../a"], "cannot name a configuration"),
    (["--config", "logs"], "cannot name a configuration"),
    (["--env", "A"], "NAME=VALUE"),
    (["--env=-i=1"], "not the name of a variable"),
    (["--launcher", "srun 'a"], "launcher: No closing quotation"),
    (["--options", "-N2"], "--options=-N2"),
    (["--stats"], "go after --"),
    (["--", "--json=x"], "itself sets --json"),
    (["--", "--label", "config=x"], "itself sets --json"),
    (["absent.toml"], "cannot read absent.toml"),
])
def test_bad_command_lines(argv: list[str], message: str) -> None:
    with pytest.raises(UserError, match=message):
        experiment(*argv)


@pytest.mark.parametrize("text, message", [
    ("launches = 3\nranks = 2 4\n", "line 2"),
    ("benchmark = 'bcast'", "unknown key 'benchmark'; did you mean benchmarks"),
    ("[config.a]\nranks = 2", "config a: unknown key 'ranks'"),
    ("[[config]]\nname = 'a'", r"\[config.NAME\]"),
    ("env = { A = 1.10 }", "env: expected text in quotes"),
    ("launches = true", "whole number"),
    ("ranks = []", "empty"),
    ("mean = 'no'", "expected true or false"),
])
def test_bad_files(tmp_path: Path, text: str, message: str) -> None:
    with pytest.raises(UserError, match=f"e.toml: .*{message}"):
        experiment(written(tmp_path, text))


def test_time_left_goes_by_case() -> None:
    estimate = Estimate(["slow", "slow", "fast", "fast", "new"], [("slow", 100.0)])
    estimate.finished("fast", 2.0)
    assert estimate.left() == 2 * 100 + 2 + 51
