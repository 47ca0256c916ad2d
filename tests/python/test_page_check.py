"""The page and the picture of a check, from few nodes to many."""
import json
import re

import numpy as np
import pytest

from cbtools.plots import canvas
from cbtools.plots.matrix import BAD, draw_matrix, matrix_of
from cbtools.plots.page_check import verdict_of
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
