"""The state of each node over time: cb_report status, and the same state on the page and for Prometheus."""

import gzip
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from made_up_checks import slow, write_check

from cbtools.report_cli import main
from cbtools.results.host_lists import expand, fold

ROOT = Path(__file__).parents[2]
A, B = ["n1", "n2", "n3", "n4"], ["n5", "n6", "n7", "n8"]
SLOW = "bandwidth 6000 MB/s both ways; its peers have 12000"


@pytest.fixture
def status(tmp_path, capsys):
    """Returns a function that gives the status and the lines for the end of a day in March."""
    def status(day, *words):
        code = main(["status", str(tmp_path), f"--at=2026-03-{day:02}", *words])
        return code, [line.strip() for line in capsys.readouterr().out.splitlines() if line]
    return status


@pytest.fixture
def states(status):
    return lambda day: {line.split("\t")[0]: line.split("\t")[1] for line in status(day, "--format=table")[1][1:]}


@pytest.fixture
def week(tmp_path):
    """n8 is drained from day 2 on. n3 is slow on days 3 and 4, and repaired on day 5. The MTU changes on day 6."""
    write_check(tmp_path, 1, A)
    write_check(tmp_path, 1, B)
    for day in range(2, 8):
        mtu = "9000" if day >= 6 else "1500"
        write_check(tmp_path, day, B[:3], mtu=mtu)
        if day == 5:
            write_check(tmp_path, day, ["n1", "n2", "n4"])
            write_check(tmp_path, 5.3, ["n1", "n3"], references=["n1"])
        else:
            write_check(tmp_path, day, A, *[slow("n3")] * (day in (3, 4)), mtu=mtu)
    return tmp_path


def test_a_week_has_the_right_digest_on_each_day(week, status):
    def at(day):
        return f"8 nodes at 2026-03-{day:02} 23:59 UTC: "

    drained = ["Not checked for 3 days", "n8  last on 2026-03-01"]
    assert status(1) == (0, [at(1) + "8 healthy"])
    assert status(2) == (0, [at(2) + "8 healthy", "Failed the next check", f"n3  on 2026-03-03: {SLOW}"])
    assert status(3) == (2, [at(3) + "1 bad, 7 healthy", "Newly bad", f"n3  since 2026-03-03: {SLOW}"])
    assert status(4) == (2, [at(4) + "1 bad, 1 not checked, 6 healthy", "Still bad", f"n3  since 2026-03-03: {SLOW}",
                             *drained])
    assert status(5) == (3, [at(5) + "1 not checked, 7 healthy", "Recovered", f"n3  on 2026-03-05, from: {SLOW}",
                             *drained])
    assert status(6)[1][1:] == [*drained, "Changed set-up", "n[1-7]  mtu from 1500 to 9000"]
    assert status(7)[1][1:] == drained
    assert status(7, "--overdue=7") == (0, [at(7) + "8 healthy"])
    assert "Recovered" in status(7, "--recent=3")[1]


def test_only_the_nodes_of_a_job_count(week, status):
    assert status(3, "--nodes=n[1-2,5]") == (0, ["3 nodes at 2026-03-03 23:59 UTC: 3 healthy"])
    assert status(3, "--nodes=n[2-3]")[0] == 2
    assert status(3, "--nodes=n[2-3]", "--at=2026-03-03T01:59")[0] == 0
    assert status(3, "--nodes=n[2-3]", "--at=2026-03-03T01:59-01:00")[0] == 2
    code, lines = status(3, "--nodes=n1,gpu[01-16]")
    assert (code, lines[-1]) == (3, "gpu[01-16]  never")


def test_the_table_has_the_longest_unchecked_first(week, status):
    rows = [line.split("\t") for line in status(5, "--format=table", "--nodes=n[1,3,8-9]")[1]]
    assert [row[0] for row in rows] == ["host", "n9", "n8", "n1", "n3"]
    # Serving as a reference is no check of n1.
    assert rows[3] == ["n1", "healthy", "2026-03-01T02:00:00Z", "2026-03-05T02:00:00Z", "12000", "1.5", "-"]


def grid_of(html):
    """Returns the styles of each row's cells, with a * for a change."""
    rows = re.findall(r'<tr><th title="([^"]*)">.*?</th>(.*?)</tr>', html, re.DOTALL)
    return {name: [style + "*" * (mark == "◆") for style, mark in
                   re.findall(r'<td(?: class="([^"]*)")?[^>]*>([^<]*)</td>', cells)] for name, cells in rows}


def test_both_pages_show_when_a_node_changed(week, status, monkeypatch):
    monkeypatch.setattr("cbtools.plots.gallery.Picture.draw", lambda _: None)
    monkeypatch.setattr("cbtools.plots.canvas.render", lambda *_: b"")
    status(7, "-o", str(week / "status.html"))
    assert main(["html", str(week), "-o", str(week / "all.html")]) == 0
    grid = grid_of((week / "status.html").read_text())
    assert grid["n3"] == ["passed", "passed", "failed", "failed", "passed", "passed*", "passed"]
    assert grid["n8"] == ["passed", "was-passed", "was-passed", "overdue", "overdue", "overdue", "overdue"]
    assert grid_of((week / "all.html").read_text()) == grid


def test_a_large_cluster_has_a_short_digest_and_a_page_that_shows_one_bad_node(tmp_path, status):
    hosts = [f"n{number}" for number in range(1, 201)]
    write_check(tmp_path, 1, hosts, pairs=[])
    write_check(tmp_path, 2, hosts, slow("n77", text="node n77: <b>"), pairs=[])
    write_check(tmp_path, 3, hosts, *(slow(host, text=f"node {host}: at {host}") for host in hosts[::2]), pairs=[])
    code, lines = status(3)
    assert code == 2 and len(lines) < 20 and sum(map(len, lines)) < 1200
    status(2, "-o", str(tmp_path / "page.html"))
    html = (tmp_path / "page.html").read_text()
    grid = grid_of(html)
    assert len(grid) == 41 and [name for name in grid if "failed" in grid[name]] == ["n77", "n[76-80]"]
    assert "&lt;b&gt;" in html and "n77: <b>" not in html


def test_a_repaired_node_leaves_the_export_although_the_host_list_differs(tmp_path, capsys, status):
    def exported():
        assert main(["export", str(tmp_path), "--format=prometheus"]) == 0
        return capsys.readouterr().out

    write_check(tmp_path, 1, A, slow("n3"))
    write_check(tmp_path, 2, B)
    before = exported()
    assert 'cb_node_health{host="n3",state="bad"} 1' in before and 'cb_check_findings{fault="bandwidth"' in before
    assert 'cb_node_bandwidth_bytes_per_second{host="n3",rail="0"} 6000000000' in before
    write_check(tmp_path, 3, ["n3", "n5", "n6"])
    after = exported()
    assert not re.search(r'cb_check_findings|(result="fail"|state="bad")} 1', after)
    assert 'cb_node_last_check_timestamp_seconds{host="n3"} 1772503200' in after
    assert 'cb_node_latency_seconds{host="n3",rail="0"} 1.5e-06' in after
    assert status(3, "--format=prometheus")[1] == [line for line in after.splitlines() if "cb_node_" in line]


def test_a_node_is_cleared_by_a_check_that_another_node_fails(tmp_path, states):
    write_check(tmp_path, 1, A, slow("n3"))
    write_check(tmp_path, 2, A, slow("n4"))
    assert states(2) == {"n1": "healthy", "n2": "healthy", "n3": "healthy", "n4": "bad"}


def test_a_weaker_check_clears_nothing_and_the_digest_says_so(tmp_path, status):
    same = {"require_same": ["mtu"]}
    write_check(tmp_path, 1, A, slow("n3", fault="setup", aspect="mtu"), settings=same)
    write_check(tmp_path, 2, A)
    assert status(2)[1][-1].endswith("it passed on 2026-03-02, but in a check that could not have found this")
    write_check(tmp_path, 3, A, settings=same)
    assert status(3)[0] == 0


def test_slow_nodes_that_pass_among_themselves_stay_bad(tmp_path, states):
    write_check(tmp_path, 1, A + B, *map(slow, A[:3]))
    write_check(tmp_path, 2, A[:3], mb_per_s=6000)
    write_check(tmp_path, 3, A[:3], mb_per_s=11000)
    assert [states(day)["n1"] for day in (1, 2, 3)] == ["bad", "bad", "healthy"]


def test_an_uplink_is_bad_until_uplinks_are_judged_again(tmp_path, states):
    write_check(tmp_path, 1, A + B, slow("n1", scope="uplink"))
    write_check(tmp_path, 2, A + B)
    write_check(tmp_path, 3, A + B, uplinks_judged=3)
    assert [states(day)["n1"] for day in (1, 2, 3)] == ["bad", "bad", "healthy"]


def test_a_node_is_listed_under_the_name_that_was_asked_for_with_its_newest_state(tmp_path, status):
    write_check(tmp_path, 1, A)
    write_check(tmp_path, 2, [f"{host}.example" for host in A], slow("n3.example"))
    code, lines = status(2, "--format=table", "--nodes=n3")
    assert (code, lines[1].split("\t")[:2]) == (2, ["n3", "bad"])


def test_a_link_is_bad_until_that_pair_is_tested(tmp_path, states):
    write_check(tmp_path, 1, A, slow(None, scope="link", host_a="n1", host_b="n2"))
    write_check(tmp_path, 2, A, pairs=[("n1", "n3"), ("n2", "n4")], name="all.jsonl")
    write_check(tmp_path, 3, A, name="all.jsonl")
    assert [host for host, state in states(2).items() if state == "bad"] == ["n1", "n2"]
    assert set(states(3).values()) == {"healthy"}


def test_a_reference_keeps_its_state_and_its_link_is_the_other_nodes_fault(tmp_path, states):
    write_check(tmp_path, 1, A)
    write_check(tmp_path, 2, ["n1", "n2"], slow(None, scope="link", host_a="n1", host_b="n2"), references=["n1"])
    assert (states(2)["n1"], states(2)["n2"]) == ("healthy", "bad")
    write_check(tmp_path, 3, ["n2", "n3"], references=["n3"])
    assert states(3)["n2"] == "healthy"


def test_what_is_neither_passed_nor_failed_is_undecided_and_a_failed_fabric_is_bad(tmp_path, status, states):
    write_check(tmp_path, 1, A + B)
    write_check(tmp_path, 2, A, slow("n1", result="unconfirmed", fault="cpu"))
    write_check(tmp_path, 2, B, finished=False)
    assert status(2)[0] == 3
    assert [host for host, state in states(2).items() if state == "undecided"] == ["n1", *B]
    write_check(tmp_path, 3, B, slow(None, scope="fabric", text="the whole fabric: slow"))
    assert "n[5-8]  since 2026-03-03: the whole fabric: slow" in status(3)[1]


def test_files_of_the_last_release_give_a_state(tmp_path, status, states):
    path = write_check(tmp_path, 1, A, slow("n3"))
    path.write_text(re.sub(r',"passed_hosts".*}', "}", path.read_text()))
    assert states(1) == {"n1": "healthy", "n2": "healthy", "n3": "bad", "n4": "healthy"}
    assert main(["status", str(ROOT / "tests/released/schema-1"), "--at=2026-12-25"]) == 0


def test_other_files_copies_and_a_check_that_was_cut_off_do_no_harm(tmp_path, capsys, states):
    first = write_check(tmp_path, 1, A, slow("n3"))
    (tmp_path / "copy.jsonl.gz").write_bytes(gzip.compress(first.read_bytes()))
    first.unlink()
    (tmp_path / "batch.log").write_text("PASS\n{ not JSON\n")
    cut = write_check(tmp_path, 2, B, name="appended.jsonl")
    cut.write_text(cut.read_text().partition('"latency_us"')[0])
    write_check(tmp_path, 3, B[:3], name="appended.jsonl")
    assert main(["status", str(tmp_path)]) == 2
    assert "appended.jsonl:6: a record is cut off" in capsys.readouterr().err
    assert [states(3)[host] for host in ("n3", "n5", "n8")] == ["bad", "healthy", "undecided"]


@pytest.mark.parametrize("words, message", [
    (["--at=March"], "is not a date"), (["--at=2026-02-30"], "is not a date"), (["--nodes=n[1-"], "not a host list"),
    (["--nodes=n[4-1]"], "runs backwards"), (["--nodes=n[1-999999999]"], "more than a million"),
    (["--nodes=,"], "empty"), (["--overdue=0"], "number of days"), (["--recent=nan"], "number of days"),
    (["--at=2025-01-01"], "found no check from cb_check --json that began by 2025-01-01"),
    (["missing"], "missing: No such file"),
])
def test_bad_input_gets_one_error(tmp_path, capsys, words, message):
    write_check(tmp_path, 1, A)
    assert main(["status", str(tmp_path), *words]) == 1
    out, err = capsys.readouterr()
    assert not out and message in err and err.count("\n") == 1


def test_an_empty_folder_is_an_error_unless_nodes_are_named(tmp_path, status):
    assert status(1)[0] == 1
    assert status(1, "--nodes=n1")[0] == status(1, "--nodes=n1", "--format=html")[0] == 3


@pytest.mark.parametrize("text", ["n1", "login", "n[1-3,7]", "n[08-10]", "n[9-10]", "a[1-2],b,c3", "r1n[1-2],r2n[1-2]"])
def test_host_lists_are_spelt_as_by_slurm(text):
    assert fold(reversed(expand(text))) == text
    assert expand("r[1-2]n[01-02] x") == ["r1n01", "r1n02", "r2n01", "r2n02", "x"]


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_the_example_alerts_fire_on_the_exported_metrics(week, status):
    def alerts(name, *hosts):
        return {"expr": f'count by (host) (ALERTS{{alertname="{name}",alertstate="firing"}})',
                "eval_time": "2h", "exp_samples": [{"labels": f'{{host="{host}"}}', "value": 1} for host in hosts]}

    # Prometheus's tests begin in 1970, so the dates are moved to make that the end of day 4.
    end_of_day = 1772668800
    series = [(name, float(value) - end_of_day * ("timestamp" in name))
              for name, value in (line.split() for line in status(4, "--format=prometheus")[1] if line[0] != "#")]
    (week / "test.yml").write_text(json.dumps({"rule_files": [str(ROOT / "examples/alerts.yml")], "tests": [{
        "interval": "1m", "input_series": [{"series": name, "values": f"{value:f}+0x120"} for name, value in series],
        "promql_expr_test": [alerts("CbNodeBad", "n3"), alerts("CbNodeNotChecked", "n8"), alerts("CbNodeUndecided"),
                             alerts("CbNodeDeclining"), alerts("CbNoMetrics")]}]}))
    tested = subprocess.run(["promtool", "test", "rules", week / "test.yml"], text=True, capture_output=True)
    assert tested.returncode == 0, tested.stdout + tested.stderr
