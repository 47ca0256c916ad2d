"""cb_report model: placement, trees, and predictions that can be worked out by hand."""

import pytest

from cbtools.model.costs import Cost
from cbtools.model.fit import fit
from cbtools.model.machine import Machine, Location, distance, star
from cbtools.model.measurements import MeasuredTimes, Measurements
from cbtools.model.predict import Plan
from cbtools.model.trees import Case, tree_of

NOTHING = Cost(*[0.0] * len(Cost._fields))


def times(operation, algorithm, locations, **fields):
    plan = Plan(Case(operation, algorithm, "", locations))
    return plan.times({name: NOTHING._replace(**fields) for name in plan.distances})


@pytest.mark.parametrize("mapping, expected", [
    ("core", "cache core core socket socket socket socket node node"),
    ("socket", "socket cache socket core socket core socket node node"),
    ("node", "node cache node core node core node socket node")])
def test_mappings(mapping, expected):
    first, *others = Machine(8, 2, 2, None).place(10, mapping)
    assert [distance(first, location) for location in others] == expected.split()


@pytest.mark.parametrize("operation, algorithm, ranks, root, children", [
    ("bcast", "linear", 4, 2, {2: [0, 1, 3]}),
    ("reduce", "linear", 4, 2, {2: [3, 1, 0]}),
    ("bcast", "chain", 3, 0, {0: [1, 2]}),
    ("bcast", "chain", 7, 0, {0: [1, 3, 5, 6], 1: [2], 3: [4]}),
    ("bcast", "binary", 7, 0, {0: [1, 2], 1: [3, 5], 2: [4, 6]}),
    ("bcast", "binomial", 8, 0, {0: [1, 2, 4], 1: [3, 5], 2: [6], 3: [7]}),
    ("reduce", "binomial", 8, 1, {1: [2, 3, 5], 3: [4], 5: [6, 7], 7: [0]})])
def test_children_and_their_order(operation, algorithm, ranks, root, children):
    tree = tree_of(Case(operation, algorithm, "", star("core", ranks)), root)
    assert {rank: own for rank, own in enumerate(tree.children) if own} == children


def test_a_sender_that_takes_turns():
    # The others have it at 10, 12 and 14; the root leaves 1 after it began the last.
    assert times("bcast", "linear", star("core", 4), message=10, turn=2, send=1) == pytest.approx((14, 41 / 4, 5))


def test_messages_that_share_all_end_late():
    assert times("bcast", "linear", star("node", 4), message=10, shared=8, send=10) == pytest.approx((26, 26, 26))


def test_senders_on_one_node_share_its_link():
    # 0 sends to 1 and 2, and then 1 to 3.
    cost = {"unbound": NOTHING._replace(message=1), "node": NOTHING._replace(message=10, shared=10)}
    together, apart = ([Location(node) for node in nodes] for nodes in ((0, 0, 1, 2), (0, 0, 1, 0)))
    assert Plan(Case("bcast", "binomial", "", tuple(together))).times(cost).completion == pytest.approx(20)
    assert Plan(Case("bcast", "binomial", "", tuple(apart))).times(cost).completion == pytest.approx(10)


@pytest.mark.parametrize("held, mean", [(0, (36 + 3) / 4), (1, (36 + 3 + 12 + 24) / 4)])
def test_a_reductions_senders_wait_only_if_held(held, mean):
    found = times("reduce", "linear", star("core", 4), message=10, take=12, hand_over=1, held=held)
    assert found == pytest.approx((36, mean, 1))


def test_a_reductions_two_receives_overlap_only_where_nobody_copies():
    assert times("reduce", "binary", star("core", 3), message=10, take=10, turn=3).completion == pytest.approx(20)
    assert times("reduce", "binary", star("node", 3), message=10, take=10, shared=3).completion == pytest.approx(13)


def test_a_long_chain_needs_no_deep_stack():
    for operation in "bcast", "reduce":
        assert times(operation, "chain", star("cache", 20001), message=1).completion == pytest.approx(5000)


@pytest.mark.parametrize("node", [Cost(20, 1, 21, 2, 8, 2, 22, 25, 1), Cost(20, 1, 3, 6, 0.02, 2, 3, 5, 0.25)])
def test_the_fit_finds_known_costs_in_mixed_launches_despite_an_outlier(node):
    truth = {"unbound": Cost(4, 0.5, 1, 0.7, 0, 0.25, 1, 2, 0.5), "node": node}
    found = Measurements()
    for name, cost in truth.items():
        found.messages[name].update({1: [cost.message] * 2 + [1000], 1000: [cost.message]})
    shapes = [(1, 2), (1, 5), (1, 8), (2, 1), (3, 4), (4, 4), (5, 4), (6, 4), (7, 4)]
    for operation in "bcast", "reduce":
        for nodes, cores in shapes:
            case = Case(operation, "linear", "", Machine(cores, None, None, nodes).place(nodes * cores, "core"))
            wild = 50 if nodes == 5 else 1
            found.collectives[case][1].append(MeasuredTimes(*(wild * time for time in Plan(case).times(truth))))
    warnings = []
    costs = fit(found, {}, warnings)
    assert not warnings
    for name, cost in truth.items():
        assert costs.at(name, 1) == pytest.approx(cost, rel=0.03)
