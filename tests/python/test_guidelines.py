"""cb_guidelines' statistics against SciPy's, and what cb_report makes of its files."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from made_up import records, write
from scipy import stats
from test_page import Page

from cbtools import report_cli

DRIVER = Path(os.environ.get("BUILD_DIR", "build")) / "tests/unit/significance"


def p_values(pairs):
    """Columns: Mann-Whitney, Welch, and the first after Holm's correction."""
    if not DRIVER.exists():
        pytest.skip("needs make check-programs")
    text = "".join(f"{len(a)} {' '.join(repr(float(x)) for x in [*a, *b])}\n" for a, b in pairs)
    done = subprocess.run([DRIVER], input=text, text=True, capture_output=True, check=True, timeout=60)
    return np.loadtxt(done.stdout.splitlines(), ndmin=2).T


@pytest.fixture(scope="module")
def pairs():
    """Skewed, from far apart one way to far apart the other, with and without ties."""
    random = np.random.default_rng(1)
    return [tuple(np.round(level * random.lognormal(3, spread, n), digits) for level, spread in ((ratio, .2), (1, .3)))
            for n in (2, 3, 5, 8, 13, 20, 30, 31, 100, 1000) for ratio in (.3, .9, 1, 1.1, 1.5, 5) for digits in (0, 9)]


def test_mann_whitney_agrees_with_scipy(pairs):
    methods = ["exact" if len(a) <= 30 and len({*a, *b}) == 2 * len(a) else "asymptotic" for a, b in pairs]
    assert 40 < methods.count("exact") < 80
    expected = [stats.mannwhitneyu(a, b, alternative="greater", method=method).pvalue
                for (a, b), method in zip(pairs, methods)]
    assert p_values(pairs)[0] == pytest.approx(expected, rel=1e-9, abs=1e-300)


@pytest.mark.filterwarnings("ignore:Precision loss")
def test_welch_agrees_with_scipy(pairs):
    expected = [stats.ttest_ind(a, b, equal_var=False, alternative="greater").pvalue for a, b in pairs]
    assert p_values(pairs)[1] == pytest.approx(expected, rel=1e-9, abs=1e-300)


def test_holm_steps_down(pairs):
    p, _, adjusted = p_values(pairs)
    order = np.argsort(p)
    assert adjusted[order] == pytest.approx(np.minimum(np.maximum.accumulate(p[order] * range(len(p), 0, -1)), 1),
                                            rel=1e-12, abs=0)


def test_constant_samples_have_a_p_value():
    ranked, welch, _ = p_values([([2] * 9, [2] * 9), ([3] * 9, [2] * 9), ([2] * 9, [3] * 9)])
    assert list(welch) == [1, 0, 1]
    assert ranked[0] == 1 and ranked[1] < 1e-4 and ranked[2] > 0.999


def comparison(rival, gain, violation=False, fastest=False, **fields):
    return {"type": "comparison", "ranks": 4, "operation": "bcast", "datatype": "MPI_CHAR", "reduction": None,
            "bytes": 1024, "guideline": "emulation", "rival": rival, "rival_bytes": 1024, "library_us": 12,
            "rival_us": 12 / gain, "gain": gain, "p": 1e-5, "adjusted_p": 1e-3, "violation": violation,
            "fastest": fastest, **fields}


FOUND = [
    {"type": "skipped", "operation": "bcast", "datatype": "MPI_CHAR", "bytes": 1024, "rival": "lane", "reason": "why"},
    comparison("allgatherv", 1.5, True), comparison("<b>tree\x1b", 2, True, True), comparison("2-pieces", 0.5),
    comparison("library", 3, True, True, guideline="monotonicity", rival_bytes=2048),
    {"type": "guidelines", "test": "welch", "alpha": 0.05, "relevance_pct": 10, "blocks": 20, "comparisons": 4},
]


def launch(folder, found=FOUND, **outcome):
    run, end = records({}, {"program": "cb_guidelines"}, **outcome)
    return write(folder / "g.jsonl", [run, *({**record, "run_id": run["run_id"]} for record in found), end])


def show(capsys, *words):
    status = report_cli.main(["guidelines", *words])
    return status, *capsys.readouterr()


def test_violations_are_ranked_with_the_fastest_rival(tmp_path, capsys):
    status, out, _ = show(capsys, launch(tmp_path))
    assert status == 0 and "3 of 4 comparisons violate a guideline (welch, 20 blocks" in out
    rows = [line.split("  ")[-1].strip() for line in out.splitlines() if line.startswith("bcast")]
    assert rows == ["size 2 KiB", "<b>tree?"]
    assert "Skipped: bcast, MPI_CHAR by lane, from 1 KiB on: why" in out
    assert "2-pieces" in show(capsys, launch(tmp_path), "--detail")[1]


def test_a_launch_that_ended_early_is_no_pass(tmp_path, capsys):
    out = show(capsys, launch(tmp_path, FOUND[:1], status=4, reason="no progress"))[1]
    assert "No verdict: no progress." in out and "violate" not in out


@pytest.mark.parametrize("damage", [{"gain": "x"}, {"gain": None}, {"bytes": -1}, {"bytes": 10 ** 400}, {"rival": 3},
                                    {"violation": "perhaps"}])
def test_damage_gets_one_message(tmp_path, capsys, damage):
    status, out, err = show(capsys, launch(tmp_path, [FOUND[0], {**FOUND[1], **damage}, *FOUND[2:]]))
    assert (status, out, err.count("\n")) == (1, "", 1) and "g.jsonl:1: damaged" in err


def test_a_lost_comparison_is_noticed(tmp_path, capsys):
    status, _, err = show(capsys, launch(tmp_path, FOUND[2:]))
    assert status == 1 and "'comparisons' is 4, but the file has 3" in err


def test_other_results_are_refused(tmp_path, capsys):
    status, _, err = show(capsys, write(tmp_path / "r.jsonl", records({8: 1.0})))
    assert status == 1 and "no launch of cb_guidelines" in err


def test_the_page_has_them(tmp_path):
    page = Page(tmp_path, launch(tmp_path))
    assert "3 of 4 comparisons" in page.text and "<b>tree" in page.text and "by lane" in page.text
    assert page.values("class").count("worse") == 3 and "b" not in {tag for tag, _ in page.tags}
