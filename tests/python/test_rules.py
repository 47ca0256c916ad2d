"""cb_report rules. That Open MPI follows the file is tested in report.bats."""

import pytest
from made_up import steady, write

from cbtools.report_cli import main
from cbtools.results import Series
from cbtools.rules import tuned_bytes

FLAT = {8: 10.0, 16: 10.0, 32: 10.0, 64: 10.0}
DEFAULT = [(0, 0, 0, 0)]


def algorithm(number, times, count=5, mapping="core", requested=None, **fields):
    run = {"labels": {"algorithm": str(number), "mapping": mapping}, "requested": requested or {}}
    return steady(FLAT | times, count, run=run, **{"algorithm": "some" if number else None, **fields})


def parse(text):
    """As Open MPI does: a stream of numbers."""
    numbers = iter([int(word) for line in text.splitlines() for word in line.partition("#")[0].split()])

    def some():
        return range(next(numbers))

    rules = {next(numbers): {next(numbers): [tuple(next(numbers) for _ in range(4)) for _ in some()] for _ in some()}
             for _ in some()}
    assert next(numbers, None) is None
    return rules


@pytest.fixture
def rules(tmp_path, capsys):
    def rules(launches, *options):
        assert main(["rules", write(tmp_path / "r.jsonl", *launches), *options]) == 0
        out, err = capsys.readouterr()
        return parse(out), err
    return rules


def test_the_best_confirmed_algorithm_wins_and_the_default_keeps_the_rest(rules):
    found, err = rules(algorithm(0, {}) + algorithm(1, {8: 9.99, 16: 8, 32: 8, 64: 8}) + algorithm(2, {8: 12, 64: 5}))
    assert err == ""
    assert found == {7: {1: DEFAULT, 4: [(0, 0, 0, 0), (16, 1, 4, 0), (64, 2, 4, 0), (128, 0, 0, 0)], 5: DEFAULT}}


def test_a_rule_repeats_the_parameters_that_were_measured(rules):
    requested = {"OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize": "4096",
                 "OMPI_MCA_coll_tuned_bcast_algorithm_chain_fanout": "2"}
    assert (8, 2, 2, 4096) in rules(algorithm(0, {}) + algorithm(2, {8: 5}, requested=requested))[0][7][4]


def test_an_algorithm_must_win_under_every_mapping(rules):
    launches = (algorithm(0, {}) + algorithm(1, {8: 5}) + algorithm(0, {}, mapping="node")
                + algorithm(1, {8: 20}, mapping="node"))
    assert rules(launches)[0] == {}
    assert (8, 1, 4, 0) in rules(launches, "--mapping=core")[0][7][4]


def test_a_collective_that_is_not_looked_up_by_size_needs_a_win_at_every_size(rules):
    default = algorithm(0, {}, benchmark="alltoallv")
    assert rules(default + algorithm(1, {8: 5}, benchmark="alltoallv"))[0] == {}
    assert rules(default + algorithm(1, dict.fromkeys(FLAT, 5), benchmark="alltoallv"))[0][4][4] == [(0, 1, 4, 0)]


@pytest.mark.parametrize("launches, warning", [
    (algorithm(1, {8: 5}, 2), "under 3 launches"),
    (algorithm(1, {8: 5}, component="han"), "never took effect"),
    (algorithm(1, {8: 5}, algorithm=None), "never took effect"),
    (algorithm(1, {8: 5}) + algorithm(1, {}, 1, validation="Fail"), "is barred"),
    (algorithm(1, {8: 5}) + algorithm(1, {}, 1, status=4), "is barred")])
def test_doubtful_winners_get_no_rule(rules, launches, warning):
    found, err = rules(algorithm(0, {}) + algorithm(2, {}) + launches)
    assert found == {} and warning in err


def test_results_that_are_no_algorithm_sweep_are_refused(tmp_path, capsys):
    assert main(["rules", write(tmp_path / "r.jsonl", *steady(FLAT))]) == 1
    assert "found no algorithm sweep" in capsys.readouterr().err


@pytest.mark.parametrize("name, suite, size", [
    ("bcast", "osu", 64), ("allgather", "osu", 192), ("reduce_scatter", "osu", 64), ("reduce_scatter", "imb", 192),
    ("reduce_scatter_block", "osu", 60), ("barrier", "osu", 0)])
def test_sizes_are_counted_as_tuned_counts_them(name, suite, size):
    assert tuned_bytes(Series(name, suite, "MPI_INT", 3, None, ""), 64) == size
