"""cb_report rules, on algorithm sweeps. That Open MPI follows the files is tested in tuning.bats."""

import itertools

import pytest
from made_up import steady, write
from open_mpi_readers import parameters, tuned_4_and_5, tuned_6, tuned_blocks

from cbtools.report_cli import main
from cbtools.results import Series
from cbtools.tuning.open_mpi import tuned_bytes

FLAT = {8: 10.0, 16: 10.0, 32: 10.0, 64: 10.0}
DEFAULT = [(0, 0, 0, 0)]


def algorithm(number, times, count=10, mapping="core", requested=None, ranks=4, mpi="Open_MPI-4.1.4", **fields):
    run = {"labels": {"algorithm": str(number), "mapping": mapping}, "requested": requested or {}, "ranks": ranks,
           "mpi": mpi}
    return steady(FLAT | times, count, run=run, ranks=ranks,
                  **{"algorithm": "some" if number else None, "completion": 1, **fields})


@pytest.fixture
def rules(tmp_path, capsys):
    """The rules from each rank count at which they change. The readers of all releases must agree on them."""
    def rules(launches, *options):
        assert main(["rules", write(tmp_path / "r.jsonl", *launches), *options]) == 0
        out, err = capsys.readouterr()
        found = {}
        for collective, blocks in tuned_blocks(out).items():
            by_ranks = {ranks: tuned_4_and_5(blocks, ranks) for ranks in range(1, 40)}
            assert by_ranks == {ranks: tuned_6(blocks, ranks) for ranks in by_ranks}
            found[collective] = {next(counts): steps for steps, counts in itertools.groupby(by_ranks, by_ranks.get)}
        return found, err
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


def test_algorithms_are_judged_by_completion_time(rules):
    launches = algorithm(0, {}, completion=2) + algorithm(1, dict.fromkeys(FLAT, 4), completion=38.5)
    found, err = rules(launches)
    assert found == {} and "algorithm 1 takes 670% more completion time (7.7 times slower), but by the mean" in err
    found, err = rules(launches, "--mean")
    assert (8, 1, 4, 0) in found[7][4] and "leave out --mean" in err


def test_an_algorithm_must_win_under_every_arrival_pattern(rules):
    launches = algorithm(0, {}) + algorithm(1, {8: 20})
    for number, time in (0, 8), (1, 2):
        launches += algorithm(number, {}, arrival="last:200", after_last_entry_us=time)
    assert rules(launches)[0] == rules(launches, "--arrival=none")[0] == {}
    assert (8, 1, 4, 0) in rules(launches, "--arrival=last:200")[0][7][4]


def test_a_collective_that_is_not_looked_up_by_size_needs_a_win_at_every_size(rules):
    default = algorithm(0, {}, benchmark="alltoallv")
    assert rules(default + algorithm(1, {8: 5}, benchmark="alltoallv"))[0] == {}
    assert rules(default + algorithm(1, dict.fromkeys(FLAT, 5), benchmark="alltoallv"))[0][4][4] == [(0, 1, 4, 0)]


@pytest.mark.parametrize("launches, warning", [
    (algorithm(1, {8: 5}, 2), "cannot win with under"),
    (algorithm(1, {8: 5}, component="han"), "never took effect"),
    (algorithm(1, {8: 5}, algorithm=None), "never took effect"),
    (algorithm(1, {8: 5}) + algorithm(1, {}, 1, validation="Fail"), "is excluded"),
    (algorithm(1, {8: 5}) + algorithm(1, {}, 1, status=4), "is excluded"),
    (algorithm(1, {8: 5}) + [launch[:-1] for launch in algorithm(1, {}, 1)], "is excluded")])
def test_unreliable_winners_get_no_rule(rules, launches, warning):
    found, err = rules(algorithm(0, {}) + algorithm(2, {}) + launches)
    assert found == {} and warning in err


def sweep(winners, **fields):
    """By rank count, the sizes at which algorithm 1 wins."""
    return [launch for ranks, sizes in winners.items() for launch in algorithm(0, {}, ranks=ranks, **fields)
            + algorithm(1, dict.fromkeys(sizes, 5), ranks=ranks, **fields)]


def wins(start, end):
    return [(0, 0, 0, 0), (start, 1, 4, 0), (end, 0, 0, 0)]


def test_neighbouring_rank_counts_and_a_single_rank_keep_their_own_rules(rules):
    assert rules(sweep({1: [8], 2: [16], 3: [16], 4: [32], 6: [8]}))[0][7] == {
        1: wins(8, 16), 2: wins(16, 32), 4: wins(32, 64), 5: DEFAULT, 6: wins(8, 16), 7: DEFAULT}


def test_rank_counts_between_get_what_both_ends_agree_on_and_only_on_request(rules):
    launches = sweep({4: [8, 16], 8: [16, 32], 16: [], 32: [16]})
    exact = {1: DEFAULT, 4: wins(8, 32), 5: DEFAULT, 8: wins(16, 64), 9: DEFAULT, 32: wins(16, 32), 33: DEFAULT}
    assert rules(launches)[0][7] == exact
    assert rules(launches, "--between-ranks")[0][7] == exact | {5: wins(16, 32)}


def test_different_winners_do_not_agree(rules):
    launches = sweep({4: [8]}) + algorithm(0, {}, ranks=8) + algorithm(2, {8: 5}, ranks=8)
    assert rules(launches, "--between-ranks")[0][7][5] == DEFAULT


def test_no_range_covers_a_rank_count_at_which_the_algorithm_hung(rules):
    launches = sweep({4: [8], 8: [8]})
    assert rules(launches, "--between-ranks")[0][7] == {1: DEFAULT, 4: wins(8, 16), 9: DEFAULT}
    hung = [[launch[0], launch[-1]] for launch in algorithm(1, {}, 1, ranks=6, status=4)]
    assert rules(launches + hung, "--between-ranks")[0][7] == rules(launches)[0][7]


def test_ranges_agree_in_the_size_that_tuned_looks_up(rules):
    found = rules(sweep({4: [8, 16], 8: [8, 16]}, benchmark="allgather"), "--between-ranks")[0][0]
    assert found == {1: DEFAULT, 4: wins(32, 128), 5: wins(64, 128), 8: wins(64, 256), 9: DEFAULT}


@pytest.mark.parametrize("mpi, warned", [("Open_MPI-4.1.4", False), ("Open_MPI-5.0.11", True)])
def test_a_folder_gets_parameters_that_name_the_rules_and_never_switch_han_off(tmp_path, capsys, mpi, warned):
    assert main(["rules", write(tmp_path / "r.jsonl", *sweep({4: [8]}, mpi=mpi)), "-d", str(tmp_path / "new")]) == 0
    assert parameters(tmp_path / "new") == {"coll_tuned_use_dynamic_rules": "1",
                                            "coll_tuned_dynamic_rules_filename": str(tmp_path / "new/tuned.rules")}
    assert tuned_6(tuned_blocks((tmp_path / "new/tuned.rules").read_text())[7], 4) == wins(8, 16)
    assert ("only with coll_han_priority = 0" in capsys.readouterr().err) == warned


def test_results_that_are_no_algorithm_sweep_are_refused(tmp_path, capsys):
    assert main(["rules", write(tmp_path / "r.jsonl", *steady(FLAT))]) == 1
    assert "found no algorithm sweep" in capsys.readouterr().err


@pytest.mark.parametrize("name, suite, size", [
    ("bcast", "osu", 64), ("allgather", "osu", 192), ("reduce_scatter", "osu", 64), ("reduce_scatter", "imb", 192),
    ("reduce_scatter_block", "osu", 60), ("barrier", "osu", 0)])
def test_sizes_are_counted_as_tuned_counts_them(name, suite, size):
    assert tuned_bytes(Series(name, suite, "MPI_INT", 3, None, ""), 64) == size
