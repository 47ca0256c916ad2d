"""cb_report html."""

from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import made_up
import pytest
from made_up_nights import write_night
from test_plots import write_one_way
from test_plots_data import HOSTS, SIDES, report, write_check, write_samples, write_sides

from cbtools.errors import UserError


class Page(HTMLParser):
    def __init__(self, folder: Path, *words: object):
        super().__init__()
        self.tags: list[tuple[str, dict[str, str]]] = []
        self.text = ""
        assert report("html", *words, "-o", folder / "report.html") == 0
        self.feed((folder / "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, {key: value or "" for key, value in attrs}))

    def handle_data(self, data: str) -> None:
        self.text += data

    def values(self, attribute: str) -> list[str]:
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@pytest.fixture(scope="module")
def page(tmp_path_factory: pytest.TempPathFactory) -> Page:
    folder = tmp_path_factory.mktemp("sweep")
    sides = write_sides(folder)
    write_samples(sides[0] / "samples.csv", run_id=str(sides[0] / "4-0.jsonl"))
    return Page(folder, *sides)


def test_it_has_verdicts_and_differences(page: Page) -> None:
    assert f"{SIDES[1]} takes 30% less time" in page.text
    assert page.values("class").count("better") == 1 and "worse" not in page.values("class")
    differences = page.text.split("What differs")[1].split("bcast")[0]
    assert "<i>MPI 0</i>" in differences and "<i>MPI 1</i>" in differences


def test_it_has_the_pictures_that_apply(page: Page) -> None:
    assert page.values("alt") == ["bcast, 4 ranks", f"bcast, 4 ranks: change from {SIDES[0]}",
                                  "bcast, 2 ranks, 8 B: one iteration", "bcast, 2 ranks, 8 B: all iterations",
                                  "Placement of 4 ranks"]


def test_it_is_self_contained(page: Page) -> None:
    for source in page.values("src"):
        assert source.startswith("data:image/svg+xml;base64,")
        assert ElementTree.fromstring(b64decode(source.split(",")[1])).tag.endswith("svg")
    assert page.values("href") == [f"#{name}" for name in page.values("id")]
    assert "url(" not in page.text and "@import" not in page.text


def test_names_stay_text(page: Page) -> None:
    assert not {"script", "b", "i"} & {tag for tag, _ in page.tags}
    assert all(name in page.text for name in SIDES + HOSTS)


def test_a_check_alone_makes_a_page(tmp_path: Path) -> None:
    page = Page(tmp_path, write_check(tmp_path / "check.jsonl"), "--title", "</title>Rack 7")
    assert "FAIL" in page.text and f"node {HOSTS[1]} is slow" in page.text and "</title>Rack 7" in page.text
    assert "Verdicts" not in page.text and "cb_check: every pair of nodes" in page.values("alt")


def test_a_csv_file_does_not_say_how_a_launch_ended(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("cbtools.plots.page_check.matrix_of", lambda _: None)  # Slow, and drawn above.
    text = Page(tmp_path, Path(__file__).parent.parent / "released/schema-1/check.csv").text
    assert "a CSV file has no verdict" in text and "1 from CSV" in text


def test_results_are_not_overwritten(tmp_path: Path) -> None:
    path = write_check(tmp_path / "check.jsonl")
    with pytest.raises(UserError, match="must end in .html"):
        report("html", path, "-o", path)


@pytest.fixture
def undrawn(monkeypatch: pytest.MonkeyPatch) -> None:
    """Drawing is slow, and the pictures have tests of their own."""
    monkeypatch.setattr("cbtools.plots.gallery.Picture.draw", lambda _: None)
    monkeypatch.setattr("cbtools.plots.canvas.render", lambda *_: b"")


def test_three_sides_get_one_ranking_with_its_warnings(tmp_path: Path, undrawn: None) -> None:
    for name, time in ("a", 20), (SIDES[1], 10), ("c", 30):
        launches = made_up.steady({8: time, 64: 50}, 8) + made_up.steady({8: 900, 64: 900}, 1) * (name == "c")
        launches[0][1]["warnings"] = ["noisy: the result is known only to within 297%"] * (name == "a")
        made_up.write(tmp_path / f"in/{name}.jsonl", *launches, made_up.records({8: 1}, benchmark="gather", ranks=2))
    page = Page(tmp_path, *(tmp_path / f"in/{name}.jsonl" for name in ("a", SIDES[1], "c")))
    assert f"The best is {SIDES[1]} at 8 B." in page.text and "Results:" not in page.text
    assert page.values("class").count("better") == 1 and page.values("class").count("numbers") == 2
    assert "within 297%" in page.text and "outlier launch" in page.text and "c.jsonl:33" in page.text
    assert page.values("href") == [f"#{name}" for name in page.values("id")]
    assert "script" not in {tag for tag, _ in page.tags}


def test_a_folder_of_nights_gives_the_trend_and_the_last_night(tmp_path: Path, undrawn: None) -> None:
    for night in range(8):
        write_night(tmp_path / "in", night, [{8: 3 if night > 4 else 2}], run={"mpi": SIDES[night > 4]})
    (tmp_path / "in/baseline").symlink_to("2026-03-01-700")
    page = Page(tmp_path, tmp_path / "in")
    assert "worse from 2026-03-06, a lasting step: 50% more time" in page.text
    assert f"MPI library: {SIDES[0]} -> {SIDES[1]}" in page.text and "script" not in {tag for tag, _ in page.tags}
    assert "about the night of 2026-03-08" in page.text and "Verdicts" not in page.text
    assert page.values("alt")[0] == "bcast, MPI_CHAR, 4 ranks: night by night"


def test_set_ups_of_different_days_are_ranked_not_followed(tmp_path: Path, undrawn: None) -> None:
    for day, name in enumerate("abc", 1):
        made_up.write(tmp_path / f"in/{name}/1.jsonl",
                      *made_up.steady({8: day}, run={"date": f"2026-03-0{day}T12:00Z"}))
    text = Page(tmp_path, tmp_path / "in").text
    assert "The best is a" in text and "Trend" not in text


def test_each_side_has_its_pingpong_against_its_window(tmp_path: Path, undrawn: None) -> None:
    for name in "ab":
        for benchmark in "latency", "bw":
            write_one_way(tmp_path / name / f"{benchmark}.jsonl", benchmark)
    assert Page(tmp_path, tmp_path / "a", tmp_path / "b").values("alt")[:2] == [
        "One message against a window, a", "One message against a window, b"]
