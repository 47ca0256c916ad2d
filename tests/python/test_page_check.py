"""The page and the picture of a check, from few nodes to many, and the page of several checks."""
import csv
import itertools
import json
import re

import numpy as np
import pytest

from cbtools.plots import canvas
from cbtools.plots.matrix import BAD, draw_matrix, matrix_of
from cbtools.plots.page_check import verdict_of
from cbtools.report_cli import main
from cbtools.results import load


def check(path, nodes, slow=None):
    """A quick sweep of a tree with leaves of 32, between which bandwidth is half and latency higher."""
    hosts = [f"n{node}" for node in range(nodes)]
    records = [{"type": "run", "schema": 1, "program": "cb_check", "hosts": hosts, "date": "2026-01-02T03:04:05Z",
                "command": ["cb_check", "--quick"], "settings": {"tolerance": 10, "min_bw_pct": 80, "expect": ["ib"]}}]
    records += [{"type": "node", "host": host, "firmware": "1.9" if host == "n2" else "2.0"} for host in hosts]
    for a, b in ((a, a ^ 1 << bit) for bit in range(10) for a in range(nodes) if a < a ^ 1 << bit < nodes):
        far = a // 32 != b // 32
        speed = min(6000 if far else 12000, 4000 if slow in (a, b) else 12000)
        records.append({"type": "pair", "host_a": hosts[a], "host_b": hosts[b], "path": "ib", "path_known": "measured",
                        "latency_us": 1 + far, "a_to_b_mb_per_s": speed, "b_to_a_mb_per_s": speed})
    records += [{"type": "switch", "level": 0, "rail": 0, "hosts": hosts[first:first + 32]}
                for first in range(0, nodes, 32)]
    records += [{"type": "node_speed", "host": host, "send_mb_per_s": 4000 if node == slow else 12000,
                 "receive_mb_per_s": 12000} for node, host in enumerate(hosts)]
    records.append({"type": "ladder", "text": "The link delivers its rate."})
    if slow:
        records.append({"type": "finding", "result": "fail", "host": hosts[slow], "text": "it is <slow>"})
    records += [{"type": "verdict", "result": "fail" if slow else "pass", "share_pct": 96,
                 "bad_hosts": [hosts[slow]] if slow else []}, {"type": "end", "status": 2 if slow else 0}]
    path.write_text("".join(json.dumps({"run_id": "r", **record}) + "\n" for record in records))
    return load([path]).launches[0]


def red_cells(figure):
    image = figure.axes[0].images[0]
    colours = image.to_rgba(image.get_array())
    return int(np.sum(colours[..., 0] > colours[..., 2] + 0.1))


@pytest.mark.parametrize("nodes", [4, 1000])
def test_a_healthy_tree_looks_healthy_and_one_slow_node_shows(tmp_path, nodes):
    healthy = draw_matrix("", [("", matrix_of(check(tmp_path / "a.jsonl", nodes)))])
    assert red_cells(healthy) == 0
    latency = healthy.axes[1].images[0].get_array()
    assert latency.min() == 1

    slow = nodes * 3 // 4
    figure = draw_matrix("", [("", matrix_of(check(tmp_path / "b.jsonl", nodes, slow)))])
    assert red_cells(figure) >= 4 and max(figure.axes[0].images[0].get_array().shape) <= 128
    assert [text.get_text() for text in figure.axes[0].get_yticklabels() if text.get_color() == BAD] == [f"n{slow}"]
    assert canvas.render(figure, "png") != canvas.render(healthy, "png")


def test_the_page_opens_with_the_verdict_and_has_what_one_signs(tmp_path):
    html = "".join(verdict_of("tonight", check(tmp_path / "a.jsonl", 64, 40)))
    text = " ".join(re.sub("<[^>]*>", " ", html).split())
    parts = ["tonight: FAIL", "it is &lt;slow&gt;", "within 10%", "at least 80% of the link", "meets ib",
             "cb_check --quick", "2026-01-02", "ib (measured) on 192", "96%", "No wrong byte", "None could be read",
             "delivers its rate", "firmware 2.0 n2: 1.9", "Receives (MB/s) n40 4,000"]
    places = [text.index(part) for part in parts]
    assert places[0] == 0 and places == sorted(places)


RACK_A, RACK_B = ["a1", "a2", "a3"], ["b1", "b2", "b3"]
SLOW = {"type": "finding", "result": "fail", "fault": "bandwidth", "scope": "node", "host": "a2", "host_a": "a1",
        "host_b": "a2", "figure": 20, "peers": 39.3, "text": "node a2 is slow"}
DEAD = {"type": "finding", "result": "fail", "fault": "unreachable", "scope": "node", "host": "a9", "host_a": None,
        "host_b": None, "text": "node a9 does not answer"}


def report(*words):
    return main([str(word) for word in words])


def write(folder, hour, hosts, result, *more, name="", settings=None, pairs=None):
    """Writes a check of all pairs, or of those given. Without a result it has no verdict and no end record."""
    records = [{"type": "run", "schema": 1, "program": "cb_check", "hosts": hosts, "settings": settings or {},
                "date": f"2026-01-02T{hour:02}:00:00Z"}]
    records += [{"type": "pair", "rail": 0, "host_a": a, "host_b": b, "latency_us": 2, "a_to_b_mb_per_s": 44,
                 "b_to_a_mb_per_s": 44} for a, b in pairs or itertools.combinations(hosts, 2)]
    records += more
    if result:
        bad = [record["host"] for record in more if record.get("result") == "fail" and record.get("host") in hosts]
        records += [{"type": "verdict", "result": result, "compared": len(hosts) > 2, "bad_hosts": bad},
                    {"type": "end", "status": 0 if result == "pass" else 2}]
    # The files' names sort against their dates.
    path = folder / (name or f"{99 - hour}.jsonl")
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps({"run_id": f"run{hour}", **record}) + "\n" for record in records))


@pytest.fixture
def page(tmp_path, monkeypatch):
    """Returns a function that gives the text of the folder's page, from its first verdict on."""
    monkeypatch.setattr("cbtools.plots.gallery.Picture.draw", lambda _: None)
    monkeypatch.setattr("cbtools.plots.canvas.render", lambda *_: b"")

    def text():
        assert report("html", tmp_path, "-o", tmp_path / "page.html") == 0
        html = (tmp_path / "page.html").read_text().partition("<h2>cb_check</h2>")[2]
        return " ".join(re.sub("<[^>]*>", " ", html).split())
    return text


@pytest.mark.parametrize("names", [("", "", ""), ("first.jsonl", "other.jsonl", "again.jsonl")])
def test_a_later_pass_clears_only_the_nodes_that_it_covers(tmp_path, page, names):
    write(tmp_path, 9, RACK_A, "fail", SLOW, name=names[0])
    write(tmp_path, 10, RACK_B, "pass", name=names[1])
    assert page().startswith("All 2 checks together: FAIL Nodes that failed: a2 ")
    assert "node a2 is slow" in page()
    write(tmp_path, 11, RACK_A, "pass", name=names[2])
    assert page().startswith("All 3 checks together: PASS") and "FAIL, settled or replaced by a later check" in page()


def test_a_pass_clears_nothing_that_came_later_or_had_another_setup(tmp_path, page):
    write(tmp_path, 8, RACK_A, "pass", name="ucx/1.jsonl")
    write(tmp_path, 9, RACK_A, "fail", SLOW, name="ucx/2.jsonl")
    write(tmp_path, 10, RACK_A, "pass", name="ob1/1.jsonl")
    assert page().startswith("All 3 checks together: FAIL Nodes that failed: a2 ")


UNNAMED = {"host": None, "peers": None}


@pytest.mark.parametrize("finding, settings, weaker", [
    ({"limit": 40}, {"min_bw": 40}, {"settings": {"min_bw": 10}}),
    ({"fault": "latency", "limit": 3}, {"max_latency": 3}, {"settings": {}}),
    ({}, {"tolerance": 10}, {"settings": {"tolerance": 60}}),
    ({"fault": "latency"}, {"latency_tolerance": 3}, {"settings": {"latency_tolerance": 30}}),
    ({"baseline": 40}, {"baseline": "old.jsonl"}, {"settings": {}}),
    ({"fault": "path"}, {"expect": ["efa"]}, {"settings": {"expect": ["inter-node"]}}),
    ({}, {}, {"hosts": ["a1", "a2"]}),
    ({**UNNAMED, "scope": "link"}, {}, {"pairs": [("a1", "a3"), ("a2", "a3")]}),
    ({**UNNAMED, "scope": "uplink", "switch": "leaf"}, {}, {"hosts": RACK_A}),
    ({**UNNAMED, "scope": "fabric"}, {}, {"hosts": RACK_A}),
])
def test_a_pass_that_could_not_have_found_a_fault_does_not_clear_it(tmp_path, page, finding, settings, weaker):
    leaf = {"type": "switch", "level": 0, "name": "leaf", "hosts": RACK_A}
    same = {"hosts": RACK_A + RACK_B, "settings": settings}
    write(tmp_path, 9, RACK_A + RACK_B, "fail", leaf, SLOW | finding, settings=settings)
    write(tmp_path, 10, result="pass", **same | weaker)
    assert page().startswith("All 2 checks together: FAIL")
    write(tmp_path, 11, result="pass", **same)
    assert page().startswith("All 3 checks together: PASS")


def test_a_fault_of_many_nights_is_listed_once(tmp_path, page):
    for hour in range(5):
        write(tmp_path, hour, RACK_A, "fail", SLOW | {"text": f"slow at {hour}"})
    assert set(re.findall(r"slow at \d", page())) == {"slow at 4"}


def test_a_check_that_was_ended_early_still_fails_and_names_its_nodes(tmp_path, page):
    undecided = {"type": "finding", "result": "unconfirmed", "fault": "cpu", "scope": "node", "host": "a3", "text": "?"}
    write(tmp_path, 9, RACK_A, None, undecided, SLOW, DEAD)
    assert re.match(r"\S+: FAIL The check ended early.* Nodes that failed: a2,a9 Finding FAIL node a2 is slow", page())
    # The nodes that it did not name were never judged.
    write(tmp_path, 10, ["a2", "a3", "a9"], "pass")
    assert page().startswith("All 2 checks together: UNFINISHED")


@pytest.mark.parametrize("host", ["a9", "rank 5"])
def test_a_dead_node_is_named_although_the_check_has_no_other_record_of_it(tmp_path, page, host):
    write(tmp_path, 9, RACK_A, "fail", DEAD | {"host": host})
    write(tmp_path, 10, RACK_A, "pass")
    assert page().startswith(f"All 2 checks together: FAIL Nodes that failed: {host} ")
    write(tmp_path, 11, [*RACK_A, "a9"], "pass")
    assert page().startswith("All 3 checks together: PASS")


def test_a_check_whose_first_node_is_dead_claims_no_test(tmp_path, page):
    write(tmp_path, 9, ["a9"], "fail", DEAD)
    assert "FAIL Nodes that failed: a9" in page() and "Tested No link" in page() and "No wrong byte in" not in page()


def test_the_page_says_why_a_finding_and_the_table_differ(tmp_path, page):
    write(tmp_path, 9, RACK_A, "fail", SLOW, {"type": "node_speed", "host": "a1", "send_mb_per_s": 44})
    assert re.search("a2 is slow A finding.{1,6}s speeds are medians of the retests.* best link in any test", page())


NODES = [{"type": "node", "host": host, "mtu": "1500" if host == "a3" else "9000"} for host in RACK_A]


def test_every_note_is_shown_under_its_kind(tmp_path, page):
    notes = [("note", f"remark {number}") for number in range(30)] + [("not_judged", "uplinks"), ("judged", "3 nodes")]
    write(tmp_path, 9, RACK_A, "pass", *NODES, *({"type": "note", "kind": kind, "text": text} for kind, text in notes))
    remarks = " ".join(text for _, text in notes[:30])
    assert f"Checked 3 nodes Not checked uplinks Notes {remarks} The check" in page()


def test_a_file_without_notes_still_shows_the_setups_that_differ(tmp_path, page):
    write(tmp_path, 9, RACK_A, "pass", *NODES)
    assert "PASS Notes mtu differs on a3: 1500, where most nodes have 9000 The check" in page()


UPLINK_TEST = {"type": "uplink_test", "rail": 0, "round": 4, "level": 0, "switch_a": "leaf1", "switch_b": "leaf2",
               "pairs": 3, "a_to_b_mb_per_s": 71, "b_to_a_mb_per_s": 36}
LOAD = [{"type": "load", "seconds": 3, "mb_per_s": 90},
        {"type": "load_node", "host": "a1", "period_least_mb_per_s": [40, 0, None, 40]}]


def test_tests_of_uplinks_and_an_outage_under_load_are_shown(tmp_path, page):
    write(tmp_path, 9, RACK_A, "pass", UPLINK_TEST, *LOAD)
    assert "leaf1 leaf2 0 0 3 71 36" in page() and "█▁·█" in page()


def test_the_other_readers_take_checks_of_a_broken_cluster(tmp_path, capsys):
    note = {"type": "note", "kind": "not_judged", "text": "the other nodes"}
    write(tmp_path, 9, ["a9"], "fail", DEAD, note)
    write(tmp_path, 10, RACK_A, None, UPLINK_TEST, SLOW, DEAD | {"host": "rank 5", "fault": "hang"})
    write(tmp_path, 11, RACK_B, "pass", *LOAD)
    assert report("export", tmp_path, "--format=csv") == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert {(row["host"], row["verdict"]) for row in rows if row["record"] == "finding"} == {
        ("a9", "fail"), ("a2", "none"), ("rank 5", "none")}
    assert {"note", "uplink_test", "load"} <= {row["record"] for row in rows}
    assert report("export", tmp_path, "--format=prometheus") == 0
    assert re.search(r'cb_check_findings{fault="hang",scope="node",host="rank 5".*} 1', capsys.readouterr().out)
    assert report("plot", "matrix", tmp_path / "89.jsonl", "-o", tmp_path / "links.svg") == 0
