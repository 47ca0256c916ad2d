"""cb_report rules, on sweeps of HAN and ADAPT against tuned."""

import itertools
import random

import pytest
from made_up import records, write
from open_mpi_readers import parameters, serving

from cbtools.report_cli import main
from cbtools.sweep.presets import against_tuned

SIZES = (8, 16, 32, 64)
HAN_FIRST = {"coll_han_priority": "50", "coll_han_use_simple_gather": "1"}
HAN = ("allgather", "allreduce", "barrier", "bcast", "gather", "reduce", "scatter")


def side(config, times=10, benchmark="bcast", major=4, count=10, ranks=4, nodes=2, noise=0.001, mapping="core",
         requested=None, mpi=None, **fields):
    """`times` is one for all sizes, or by size where it is not 10."""
    times = dict.fromkeys(SIZES, 10) | times if isinstance(times, dict) else dict.fromkeys(SIZES, times)
    if requested is None:
        requested = against_tuned("han")[1].env if config == "han" else {}
    run = {"labels": {"config": config, "mapping": mapping}, "mpi": mpi or f"Open_MPI-{major}.1.6", "ranks": ranks,
           "nodes": nodes, "program": f"cb_{benchmark}", "requested": requested}
    return [records({size: time * (1 + noise * index) for size, time in times.items()}, run, benchmark=benchmark,
                    ranks=ranks, **{"component": config, "completion": 1, **fields}) for index in range(count)]


def both(han, **fields):
    return side("tuned", **fields) + side("han", han, **fields)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "the settings"


@pytest.fixture
def rules(tmp_path, folder, capsys):
    def rules(launches, *options, status=0):
        assert main(["rules", write(tmp_path / "r.jsonl", *launches), "-d", str(folder), *options]) == status
        return capsys.readouterr()
    return rules


def test_components_are_judged_by_completion_time(rules):
    out, err = rules(side("tuned") + side("han", 5, completion=8))
    assert out.startswith("Nothing to gain") and "the mean over ranks disagrees" in err


def moved(folder, major=4):
    """The calls that the default no longer serves."""
    calls = itertools.product(HAN, (2, 4, 6, 8, 10), (4, *SIZES, 128))
    served = {call: serving(folder, major, *call) for call in calls}
    return {call: name for call, name in served.items() if name != ("tuned" if major == 4 else "han")}


@pytest.mark.parametrize("launches, settings, unmeasured", [
    (both(5) + both({8: 5}, benchmark="allreduce"), HAN_FIRST, "han: allgather, barrier, gather,"),
    (both(20, major=5), {"coll_han_priority": "0"}, "tuned: allgather, allreduce,"),
    (side("tuned") + side("adapt", 5), {"coll_adapt_priority": "50"}, "adapt: reduce, ibcast, ireduce."),
    (side("tuned", nodes=1, major=5) + side("adapt", 5, nodes=1, major=5), {"coll_adapt_priority": "50"}, "adapt:")])
def test_an_outright_winner_gets_the_priority(rules, folder, launches, settings, unmeasured):
    out, err = rules(launches)
    assert parameters(folder) == settings and [path.name for path in folder.iterdir()] == ["mca-params.conf"]
    assert "wins outright" in out and f"Not measured, but also moved to {unmeasured}" in out and "warning" not in err


def test_rules_choose_by_collective_and_size_and_all_else_keeps_the_default(rules, folder):
    out, _ = rules(both({8: 20, 32: 5, 64: 5}) + both({8: 5, 64: 20}, benchmark="allreduce")
                   + both(20, benchmark="allgather") + side("adapt", {8: 5, 32: 7, 64: 2}))
    assert moved(folder) == {("bcast", 4, 8): "adapt", ("bcast", 4, 32): "han", ("bcast", 4, 64): "adapt",
                             ("allreduce", 4, 8): "han"}
    assert "  bcast, 4 ranks, 32 B to under 64 B: han (at 32 B, han takes 50% less completion time" in out


@pytest.mark.parametrize("major", [5, 6])
def test_from_open_mpi_5_on_the_default_is_han(rules, folder, major):
    rules(both({8: 20, 64: 5}, major=major, benchmark="allreduce"))
    assert moved(folder, major) == {("allreduce", 4, 8): "tuned"}


def test_han_counts_one_ranks_part_and_a_barrier_has_no_size(rules, folder):
    barriers = [[head, row | {"bytes": 0}, end] for head, row, *_, end in both(5, benchmark="barrier")]
    rules(both({8: 20, 16: 5}, benchmark="allgather") + barriers)
    assert {call for call in moved(folder) if call[0] != "barrier"} == {("allgather", 4, 16)}
    assert serving(folder, 4, "barrier", 4, 0) == "han"


def test_rank_counts_between_are_covered_on_request(rules, folder):
    launches = both({8: 20, 16: 5, 32: 5}) + both({32: 5}, ranks=8)
    rules(launches)
    exact = moved(folder)
    assert set(exact) == {("bcast", 4, 16), ("bcast", 4, 32), ("bcast", 8, 32)}
    rules(launches, "--between-ranks")
    assert moved(folder) == exact | {("bcast", 6, 32): "han"}


@pytest.mark.parametrize("besides", [
    both(20, benchmark="allreduce"), both(10, benchmark="allreduce"), both(20, ranks=8),
    both(20, benchmark="reduce_scatter"), both(10, benchmark="allreduce", count=1),
    side("han", benchmark="gather", count=1, status=4)])
def test_no_outright_winner_while_anything_else_is_worse_or_unknown(rules, folder, besides):
    rules(both(5) + besides)
    assert moved(folder) == {("bcast", 4, size): "han" for size in SIZES}


def test_a_size_that_may_be_much_worse_stays_with_the_default(rules, folder):
    assert "undecided at 3 size(s)" in rules(both({8: 1}, noise=0.1)).err
    assert moved(folder) == {("bcast", 4, 8): "han"}


@pytest.mark.parametrize("seed", range(12))
def test_no_measured_call_goes_to_a_slower_component(rules, folder, seed):
    chance = random.Random(seed)
    major, spread = chance.choice((4, 5)), chance.choice([(2, 5, 20), (5, 5, 5, 5, 5, 20)])
    default = "tuned" if major == 4 else "han"
    cases = list(itertools.product(("bcast", "reduce"), (4, 8), ("core", "node")))
    times = {(name, *case): {size: 10 if name == default else chance.choice(spread) for size in SIZES}
             for name in ("tuned", "han", "adapt") for case in cases}
    rules([launch for (name, benchmark, ranks, mapping), by_size in times.items()
           for launch in side(name, by_size, benchmark, major, ranks=ranks, mapping=mapping)], "--between-ranks")
    assert moved(folder, major)
    for (benchmark, ranks, mapping), size in itertools.product(cases, SIZES):
        assert times[serving(folder, major, benchmark, ranks, size), benchmark, ranks, mapping][size] <= 10


@pytest.mark.parametrize("launches", [both(20), both(10), both(5, major=5)])
def test_nothing_to_gain_withdraws_earlier_settings(rules, folder, launches):
    rules(both({8: 5, 16: 20}))
    out, err = rules(launches)
    assert out.startswith("Nothing to gain") and "warning" not in err and parameters(folder) == {}


@pytest.mark.parametrize("launches, cause", [
    (both(5, count=2), "too few launches"),
    (both(10, noise=0.1), "needs more launches"),
    (both(5) + side("han", count=1, status=4, reason="timed out"), "1 launch(es) of han failed"),
    (both(5) + side("han", count=1, ranks=8, validation="Fail"), "1 launch(es) of han failed"),
    (side("tuned") + [[head, end] for head, *_, end in side("han", status=1)], "10 launch(es) of han failed"),
    (side("tuned") + side("han", 5, component="tuned"), "han never took effect in 10 launch(es), which tuned served"),
    (side("tuned") + side("han", 5, requested={"OMPI_MCA_coll_han_use_dynamic_file_rules": "1"}), "a rules file"),
    (both(20) + side("tuned", benchmark="reduce"), "only 0 of 4 sizes in common"),
    (side("tuned", major=5) + side("adapt", 5, major=5), "add the han preset"),
    (both(5) + both(20, mapping="node"), "not under every mapping"),
    (both(20) + both(5, benchmark="alltoall"), "no rule can choose it"),
    (side("tuned", nodes=1) + side("adapt", {8: 5, 16: 20}, nodes=1), "only HAN can choose by size"),
    (side("tuned") + side("adapt", 5) + side("tuned", benchmark="ibcast", component="libnbc")
     + side("adapt", 20, "ibcast"), "it also takes ibcast")])
def test_cannot_tell_is_not_nothing_to_gain(rules, folder, launches, cause):
    out, err = rules(launches, status=3)
    assert out.startswith("Cannot tell") and cause in err and not folder.exists()


def test_han_gets_nothing_that_it_corrupts_in_this_release(rules, folder):
    old = {"mpi": "Open_MPI-4.1.4", "requested": {}}
    assert rules(both(5, **old)).out.count("stays with tuned") == 2
    assert {name for name, *_ in moved(folder)} == set(HAN) - {"allreduce", "gather"}

    sizes = {32768: 10, 65536: 10}
    _, err = rules(both(5, benchmark="gather", **old) + side("tuned", sizes, "allreduce", **old)
                   + side("han", dict.fromkeys([*SIZES, *sizes], 5), "allreduce", **old))
    assert "its gather returns wrong data" in err and "its allreduce overruns" in err
    assert moved(folder) == {("allreduce", 4, size): "han" for size in SIZES}
    assert [serving(folder, 4, "allreduce", 4, size) for size in (65535, 65536)] == ["han", "tuned"]


def test_launches_on_different_numbers_of_nodes_are_not_pooled(rules, folder):
    rules(both(1, ranks=8, count=30) + both(11, ranks=8, nodes=4, count=5), status=3)


def test_launches_on_different_fabrics_are_not_pooled(rules, folder):
    on_rdma = both(11, ranks=8, count=5)
    for launch in on_rdma:
        launch[0]["transport"] = {"path": "ib(measured)"}
    rules(both(1, ranks=8, count=30) + on_rdma, status=3)


def test_the_winners_own_parameters_are_repeated(rules, folder):
    measured = against_tuned("han")[1].env | {"OMPI_MCA_coll_han_bcast_segsize": "4096", "OMPI_MCA_pml": "ob1"}
    assert measured["OMPI_MCA_coll_han_use_dynamic_file_rules"] == "0"
    launches = side("tuned") + side("han", 5, requested=measured)
    rules(launches)
    assert parameters(folder) == HAN_FIRST | {"coll_han_bcast_segsize": "4096"}
    assert "differ in coll_han_bcast_segsize" in rules(launches + side("han", 5), status=1).err


@pytest.mark.parametrize("launches, message", [
    (both(5) + both(5, major=5), "rules hold for one library"),
    (both(5, mpi="MPICH-4.0.2"), "do not name a release of Open MPI"),
    (side("tuned", benchmark="allreduce") + side("adapt", 5, "allreduce", component="tuned"), "found no collective"),
    (side("han"), "no sweep of components"),
    (side("tuned") + side("han", 5, requested={"OMPI_MCA_coll_han_x": "1\npml = cm"}), "cannot hold")])
def test_unusable_sweeps_are_refused(rules, folder, launches, message):
    assert message in rules(launches, status=1).err and not folder.exists()


def test_settings_of_the_users_own_are_kept(rules, folder):
    folder.mkdir()
    (folder / "mca-params.conf").write_text("pml = ucx\n")
    assert "is not from cb_report" in rules(both({8: 5, 16: 20}), status=1).err
    assert parameters(folder) == {"pml": "ucx"} and not (folder / "han.rules").exists()


def test_without_a_folder_it_only_advises(tmp_path, capsys):
    results = write(tmp_path / "r.jsonl", *both(5))
    assert main(["rules", results]) == 0
    assert main(["rules", results, "-o", str(tmp_path / "file")]) == 1
    out, err = capsys.readouterr()
    assert out.count("han wins outright") == 1 and err.count("--directory") == 2 and not (tmp_path / "file").exists()
