"""cb_report html."""

from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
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
                                  "bcast, 2 ranks, 8 B: one round", "bcast, 2 ranks, 8 B: all rounds",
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
    monkeypatch.setattr("cbtools.plots.gallery.matrices", lambda _: [])  # Slow, and drawn above.
    text = Page(tmp_path, Path(__file__).parent.parent / "released/schema-1/check.csv").text
    assert "a CSV file has no verdict" in text and "1 from CSV" in text


def test_results_are_not_overwritten(tmp_path: Path) -> None:
    path = write_check(tmp_path / "check.jsonl")
    with pytest.raises(UserError, match="must end in .html"):
        report("html", path, "-o", path)
