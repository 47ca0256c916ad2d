"""cb_report plot."""

import re
import subprocess
import sys
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import pytest
from made_up_nights import write_night
from matplotlib.figure import Figure
from test_congestion import write_congestion
from test_plots_data import HOSTS, SIDES, report, write_check, write_launch, write_samples, write_sides

import cbtools
from cbtools.errors import UserError
from cbtools.plots import canvas, cli, gallery
from cbtools.plots.inputs import Choice, Inputs


def draw(kind: str, paths: list[Path], choice: Choice = Choice()) -> Figure:
    picture, = gallery.KINDS[kind][0](Inputs([str(path) for path in paths], choice))
    return picture.draw()


def write_one_way(path: Path, benchmark: str, ranks: int = 2, **run: object) -> Path:
    """One message takes 2 us and 1 us more for each 1000 bytes. A window reaches 900 MB/s."""
    results_by_size = {0: (2, 0), 1000: (3, 800), 8000: (10, 900)}
    rows = [{"type": "row", "benchmark": benchmark, "bytes": size, "ranks": ranks, "time_us": time,
             **({} if benchmark == "latency" else {"window": 64, "mb_per_s": rate})}
            for size, (time, rate) in results_by_size.items()]
    return write_launch(path, rows, ranks, **run)


def paths_for(kind: str, folder: Path) -> list[Path]:
    if kind in ("timeline", "distribution"):
        return [write_samples(folder / f"{name}.csv", run_id=name) for name in SIDES]
    if kind == "matrix":
        return [write_check(folder / "check.jsonl")]
    if kind == "congestion":
        return [write_congestion(folder / f"{name}.jsonl") for name in SIDES]
    if kind == "pingpong":
        return [write_one_way(folder / f"{name}.jsonl", benchmark) for name, benchmark in zip(SIDES, ("latency", "bw"))]
    return write_sides(folder, counts=(2, 4) if kind == "ranks" else (4,))


@pytest.mark.parametrize("kind", [kind for kind in cli.KINDS if kind not in ("trend", "arrivals")])
def test_axes_have_units_and_names_stay_text(kind: str, tmp_path: Path) -> None:
    figure = draw(kind, paths_for(kind, tmp_path))
    for axes in figure.axes:
        labels = [axes.get_xlabel()] + [axes.get_ylabel()] * (axes.get_label() != "<colorbar>")
        assert all(re.match(r"\w.* \(.+\)", label) for label in labels), labels
    texts = "\n".join(ElementTree.fromstring(canvas.render(figure, "svg")).itertext())
    for name in HOSTS if kind in ("timeline", "matrix", "placement") else SIDES:
        assert name in texts
    assert "mathdefault" not in texts


@pytest.mark.parametrize("suffix, magic", [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")])
def test_formats(suffix: str, magic: bytes, tmp_path: Path) -> None:
    output = tmp_path / f"out.{suffix}"
    assert report("plot", "size", *write_sides(tmp_path), "-o", output) == 0
    assert output.read_bytes().startswith(magic)


@pytest.mark.parametrize("bandwidth", [False, True])
def test_a_gain_lies_on_the_side_that_is_labelled_better(bandwidth: bool, tmp_path: Path) -> None:
    axes, = draw("change", write_sides(tmp_path, sizes=[8, 1024], bandwidth=bandwidth)).axes
    filled, = [line for line in axes.lines if line.get_marker() == "s" and line.get_markerfacecolor() != "white"]
    assert filled.get_xydata()[0].tolist() == pytest.approx([1024, 1 / 0.7 if bandwidth else 0.7])
    label, = [text for text in axes.texts if f"{SIDES[1]} is better" in text.get_text()]
    assert (label.get_position()[1] > 0.5) == bandwidth


@pytest.mark.parametrize("kind", ["size", "change"])
@pytest.mark.parametrize("launches", [1, 6])
def test_confidence_intervals_need_several_launches(kind: str, launches: int, tmp_path: Path) -> None:
    axes, = draw(kind, write_sides(tmp_path, launches)).axes
    assert bool(axes.collections) == (launches > 1)


def test_ranks_takes_the_chosen_size(tmp_path: Path) -> None:
    axes, = draw("ranks", write_sides(tmp_path, 1, (2, 4)), Choice(size=1024)).axes
    assert axes.lines[0].get_xydata().ravel().tolist() == pytest.approx([2, 4.048, 4, 8.096])


def test_one_size_gives_bars(tmp_path: Path) -> None:
    axes, = draw("size", write_sides(tmp_path, 1, sizes=[0])).axes
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([4, 2.8])


def test_the_timeline_shows_the_median_iteration_or_the_chosen_one(tmp_path: Path) -> None:
    paths = [write_samples(tmp_path / "s.csv")]
    assert "iteration 2, start=clock, skew 1 µs, completion 21 µs" in draw("timeline", paths).axes[0].get_title("left")
    assert "completion 31 µs" in draw("timeline", paths, Choice(iteration=1)).axes[0].get_title("left")
    with pytest.raises(UserError, match="--round=9"):
        draw("timeline", paths, Choice(iteration=9))


@pytest.mark.parametrize("binding, lanes, legend, label", [
    ([{"cores": "0", "sockets": "0"}, {"cores": "8", "sockets": "1"}], [0, 0], ["socket 0", "socket 1"], "Core"),
    ([{"cores": "0-8", "sockets": "0-1"}] * 2, [0, 1], ["several sockets"], "Core"),
    ([{"cpus": "0-3"}, {"cpus": "3,1..."}], [0, 1], ["socket not recorded"], "CPU"),
    ([{"cpus": None}] * 2, [0, 1], ["binding not recorded"], "CPU"),
])
def test_placement(binding: list[dict[str, object]], lanes: list[int], legend: list[str], label: str,
                   tmp_path: Path) -> None:
    path = write_launch(tmp_path / "a.jsonl", [], 2, binding=[{"node": 0, **entry} for entry in binding])
    axes, = draw("placement", [path]).axes
    assert [text.get_position()[1] for text in axes.texts] == lanes
    assert [text.get_text() for text in axes.get_legend().get_texts()] == legend
    assert axes.get_xlabel().startswith(label)


def test_several_pictures_get_a_file_each(tmp_path: Path) -> None:
    report("plot", "size", *write_sides(tmp_path, 1, (2, 4)), "-o", tmp_path / "p.svg")
    assert sorted(path.name for path in tmp_path.glob("*.svg")) == ["p-bcast-2-ranks.svg", "p-bcast-4-ranks.svg"]


@pytest.mark.parametrize("words, output, message", [
    (["size"], "p.jpg", "must end in .png"),
    (["size"], "missing/p.svg", "cannot write"),
    (["size", "--benchmark=gather"], "p.svg", "the results have: bcast, 4 ranks"),
    (["ranks"], "p.svg", "two or more rank counts"),
    (["timeline"], "p.svg", "--samples"),
    (["matrix"], "p.svg", "cb_check"),
    (["trend"], "p.svg", "two or more nights"),
    (["pingpong"], "p.svg", "latency or PingPong, and bw"),
])
def test_what_cannot_be_drawn_is_explained(words: list[str], output: str, message: str, tmp_path: Path) -> None:
    with pytest.raises(UserError, match=message):
        report("plot", words[0], *write_sides(tmp_path, 1), *words[1:], "-o", tmp_path / output)
    assert not (tmp_path / output).exists()


def test_a_missing_matplotlib_is_explained() -> None:
    code = """
import argparse, sys
sys.modules["matplotlib"] = None
from cbtools.plots.cli import add_commands
parser = argparse.ArgumentParser()
add_commands(parser.add_subparsers())
args = parser.parse_args(["html", "a", "-o", "a.html"])
args.run(args)
"""
    done = subprocess.run([sys.executable, "-B", "-c", code], cwd=Path(cbtools.__file__).parents[1], text=True,
                          capture_output=True)
    assert "UserError: pictures need Matplotlib" in done.stderr


def test_an_old_log_shares_the_picture_with_new_results(tmp_path: Path) -> None:
    log = tmp_path / "old.txt"
    log.write_text("# OSU MPI Broadcast Latency Test v5.9\n# Size       Avg Latency(us)\n8    5.00\n1024    9.00\n")
    axes, = draw("size", [log, write_sides(tmp_path, 1)[0]]).axes
    assert [len(line.get_xdata()) for line in axes.lines] == [2, 4]


def test_collectives_are_drawn_by_completion_time(tmp_path: Path) -> None:
    for name, completion in ("a", 70), ("b", 35):
        write_launch(tmp_path / f"{name}.jsonl", [{"type": "row", "benchmark": "bcast", "bytes": size, "ranks": 4,
                                                   "time_us": 1, "completion_us": completion} for size in (8, 16)])
    paths = [tmp_path / f"{name}.jsonl" for name in "ab"]
    for kind, values in ("size", [70, 70]), ("change", [0.5, 0.5]):
        assert list(draw(kind, paths).axes[0].lines[0].get_ydata()) == pytest.approx(values)
    for option, label in ("--completion", "Completion time"), ("--mean", "Time, mean over ranks"):
        assert report("plot", "size", *paths, option, "-o", tmp_path / "p.svg") == 0
        assert label in (tmp_path / "p.svg").read_text()
    # A side without completion times puts all sides on the mean.
    write_launch(paths[1], [{"type": "row", "benchmark": "bcast", "bytes": 8, "ranks": 4, "time_us": 2}])
    assert [list(line.get_ydata()) for line in draw("size", paths).axes[0].lines] == [[1, 1], [2]]


def write_counts(path: Path, *counts: int, **run: object) -> Path:
    """The time is the rank count."""
    return write_launch(path, [{"type": "row", "benchmark": "bcast", "bytes": size, "ranks": ranks, "time_us": ranks}
                               for ranks in counts for size in (8, 16)], **run)


def test_a_side_keeps_its_own_rank_count(tmp_path: Path) -> None:
    paths = [write_counts(tmp_path / f"{name}.jsonl", *counts) for name, counts in zip("abc", ([4], [8], [4, 8]))]
    axes, = draw("ranks", paths).axes
    assert [list(line.get_xdata()) for line in axes.lines] == [[4], [8], [4, 8]]


@pytest.mark.parametrize("kind, title", [("size", "bcast, 4 ranks: but b has 8 ranks"),
                                         ("change", "bcast, 4 ranks: change from a, but b has 8 ranks")])
def test_a_title_says_how_a_side_differs(kind: str, title: str, tmp_path: Path) -> None:
    paths = [str(write_counts(tmp_path / f"{name}.jsonl", ranks)) for name, ranks in (("a", 4), ("b", 8))]
    assert [picture.title for picture in gallery.KINDS[kind][0](Inputs(paths, Choice()))] == [title]


@pytest.mark.parametrize("names, warning", [(["all/1.jsonl", "all/2.jsonl"], "the method differs: start is clock in 1"),
                                            (["all"], "all has launches that differ in start")])
def test_a_picture_comes_with_the_warnings_about_it(names: list[str], warning: str, tmp_path: Path,
                                                    capsys: pytest.CaptureFixture[str]) -> None:
    for number, start in enumerate(("clock", "barrier"), 1):
        write_counts(tmp_path / f"all/{number}.jsonl", 4, settings={"start": start})
    assert report("plot", "size", *(tmp_path / name for name in names), "-o", tmp_path / "p.svg") == 0
    assert warning in capsys.readouterr().err


def test_samples_alone_have_no_labels(tmp_path: Path) -> None:
    with pytest.raises(UserError, match="--by=config: samples have no labels"):
        report("plot", "distribution", write_samples(tmp_path / "s.csv"), "--by=config", "-o", tmp_path / "p.svg")


def test_samples_that_cannot_be_read_are_named(tmp_path: Path) -> None:
    path = write_samples(tmp_path / "s.csv")
    path.write_text("\ufeff" + path.read_text())
    assert "s.csv: these samples were left out" in Inputs([str(path)], Choice()).warnings[0]
    with pytest.raises(UserError, match="no usable results"):
        report("plot", "timeline", path, "-o", tmp_path / "p.svg")


def test_a_copy_of_samples_counts_once(tmp_path: Path) -> None:
    for name in "ab":
        write_samples(tmp_path / f"{name}.csv")
    assert len(Inputs([str(tmp_path)], Choice()).samples) == 1


def test_pingpong_turns_times_into_bandwidths(tmp_path: Path) -> None:
    for benchmark, ranks in ("latency", 2), ("bw", 2), ("mbw_mr", 8):
        write_one_way(tmp_path / f"{benchmark}.jsonl", benchmark, ranks)
    figure = draw("pingpong", [tmp_path])
    for axes in figure.axes:
        window, one = (line.get_xydata().ravel().tolist() for line in axes.lines)
        assert window == pytest.approx([1000, 800, 8000, 900]) and one == pytest.approx([1000, 1000 / 3, 8000, 800])
    assert "2.4 times as much at 1000 B and 1.1 times as much at 8000 B" in words_of(figure)


def words_of(figure: Figure) -> str:
    return " ".join(" ".join(ElementTree.fromstring(canvas.render(figure, "svg")).itertext()).split())


def test_pingpong_takes_the_logs_of_imb_and_osu(tmp_path: Path) -> None:
    (tmp_path / "imb.txt").write_text("# Benchmarking PingPong\n# #processes = 2\n"
                                      "#bytes #repetitions t[usec] Mbytes/sec\n0 10 1.00 0.00\n1024 10 4.00 256.00\n")
    (tmp_path / "osu.txt").write_text("# OSU MPI Bandwidth Test v5.9\n# Size      Bandwidth (MB/s)\n1024   900.00\n")
    axes = draw("pingpong", [tmp_path / "imb.txt", tmp_path / "osu.txt"]).axes[0]
    assert [line.get_ydata()[0] for line in axes.lines] == pytest.approx([900, 256])


def test_pingpong_says_when_the_paths_differ(tmp_path: Path) -> None:
    write_one_way(tmp_path / "latency.jsonl", "latency", transport={"local_path": "shm(measured)"})
    write_one_way(tmp_path / "bw.jsonl", "bw", transport={"path": "tcp(measured)"})
    words = words_of(draw("pingpong", [tmp_path]))
    assert "took different paths" in words and "latency, shm" in words and "bw, tcp" in words


def test_the_trend_marks_a_step_on_its_night(tmp_path: Path) -> None:
    for night in 0, 1, 2, 3, 5, 6, 7, 8:
        write_night(tmp_path, night, [{8: 3 if night > 5 else 2, 64: 5}], run={"requested": {SIDES[0]: str(night > 5)}})
    figure = draw("trend", [tmp_path], Choice(size=8))
    panel, strip = figure.axes
    label, = panel.texts
    assert (label.get_text(), date.fromordinal(label.get_position()[0])) == ("+50%", date(2026, 3, 7))
    assert [[date.fromordinal(x).day for x in line.get_xdata()] for line in strip.lines] == [[7], [5]]
    assert f"Step on 2026-03-07, with a change in: {SIDES[0]}." in words_of(figure)
    assert panel.get_ylabel() == "Time (µs)\nat 8 B"
