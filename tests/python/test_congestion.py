"""What cb_report makes of cb_congestion's files. tests/congestion.bats has it read real ones."""

import json

import pytest
from made_up import records, write

from cbtools import report_cli
from cbtools.plots import gallery
from cbtools.plots.inputs import Choice, Inputs


def launch(factor=2.0, width=1.05, victims="ab", congestor="incast", **impact):
    run, end = records({}, {"program": "cb_congestion"})
    test = {"name": "ring-latency", "bytes": 8}
    found = [
        {"type": "congestor", "name": congestor, "bytes": 4096, "total_mb_per_s": 900, "ranks": 2, "weak": False},
        {"type": "impact", **test, "statistic": "mean", "quiet_us": 2, "loaded_us": 2 * factor, "factor": factor,
         "factor_low": factor / width, "factor_high": factor * width, "withheld": None, **impact},
        {"type": "distribution", **test, "loaded": False, "bins": [[2, 100]]},
        {"type": "distribution", **test, "loaded": True, "bins": [[2, 90], [10, 8], [50, 2]]},
        *({"type": "victim", "name": name} for name in victims)]
    return [run, *({**record, "run_id": run["run_id"]} for record in found), end]


def write_congestion(path, *launches):
    write(path, *(launches or [launch()]))
    return path


@pytest.fixture
def compare(tmp_path, capsys):
    def run(off, on, *words):
        sides = write(tmp_path / "off.jsonl", *off), write(tmp_path / "on.jsonl", *on)
        status = report_cli.main(["compare", *sides, *words])
        return status, *capsys.readouterr()
    return run


def change(compare, off, on):
    found, = json.loads(compare(off, on, "--format=json")[1])["congestion"]
    return found


def test_one_launch_a_side_is_compared_by_its_own_interval(compare):
    found = change(compare, [launch(4)], [launch(2)])
    assert found["verdict"] == "on suffers less in these launches"
    # The two margins of 5% add in quadrature, to 7.1%.
    assert [found[key] for key in ("low_pct", "change_pct", "high_pct")] == pytest.approx([-53.3, -50, -46.4], abs=0.1)
    assert change(compare, [launch(2.1)], [launch(2)])["verdict"] == "no difference shown"


@pytest.mark.parametrize("factors", [(2, 5), (2, 3, 5)])
def test_launches_that_scatter_outweigh_their_own_narrow_intervals(compare, factors):
    assert change(compare, [launch(factor) for factor in factors],
                  [launch(factor * 1.3) for factor in factors])["verdict"] == "no difference shown"


def test_three_launches_a_side_give_a_plain_verdict(compare):
    assert change(compare, [launch(2 + i / 50) for i in range(3)],
                  [launch(3 + i / 50) for i in range(3)])["verdict"] == "on suffers more"


def test_a_withheld_factor_is_not_computed_from_the_times(compare):
    busy = launch(7, factor_low=None, factor_high=None, withheld="a busy CPU")
    busy[2]["factor"] = None
    out = compare([launch()], [busy])[1]
    assert "cannot tell" in out and "since a busy CPU" in out and "7.00" not in out


def test_unlike_experiments_get_a_warning_and_are_never_pooled(compare):
    assert "warning" not in compare([launch()], [launch()])[1]
    assert "different victim nodes" in compare([launch()], [launch(victims="ac")])[1]
    assert "the experiment differs" in compare([launch()], [launch(congestor="alltoall")])[1]
    status, _, err = compare([launch()], [launch(), launch(congestor="alltoall")])
    assert status == 1 and "on mixes unlike launches" in err


def test_the_regression_test_never_passes_them(compare):
    status, _, err = compare([launch()], [launch(9)], "--max-slowdown=5")
    assert status == 1 and "--max-impact" in err


def test_a_side_without_results_is_an_error(compare):
    status, _, err = compare([launch()], [records({}, {"program": "cb_congestion"}, status=4, reason="no progress")])
    assert status == 1 and "has no results: no progress" in err


@pytest.mark.parametrize("damage", [{"factor_low": "x"}, {"factor_low": 3}, {"quiet_us": -1}, {"bytes": 10 ** 400},
                                    {"name": None}])
def test_damage_gets_one_message(compare, damage):
    status, out, err = compare([launch()], [launch(**damage)])
    assert (status, out, err.count("\n")) == (1, "", 1) and "on.jsonl:1: damaged" in err


def test_the_picture_has_both_distributions(tmp_path):
    picture, = gallery.under_load(Inputs([str(write_congestion(tmp_path / "on.jsonl"))], Choice()))
    quiet, loaded, _ = picture.draw().axes[0].lines
    assert quiet.get_xydata()[:-1].tolist() == [[2, 100]]
    assert loaded.get_xydata()[:-1].tolist() == [[2, 100], [10, 10], [50, 2]]
