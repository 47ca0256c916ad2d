"""A file that cb_report writes is replaced whole or not at all."""

import bz2
import contextlib
import errno
import gzip
import lzma
import os
import resource
import shutil
import stat
from pathlib import Path

import made_up
import pytest

from cbtools.report_cli import main

RELEASED = Path(__file__).parents[1] / "released/schema-1"
SWEEP = str(RELEASED / "sweep")


@contextlib.contextmanager
def full_disk():
    """A write fails once its file has 16 bytes. Python ignores the SIGXFSZ that comes with the failure."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def export(target):
    return main(["export", SWEEP, "-o", str(target)])


@pytest.mark.parametrize("words, name", [
    (["compare", SWEEP], "out.txt"), (["summary", SWEEP], "out.txt"), (["trend", SWEEP], "out.txt"),
    (["export", SWEEP], "out.csv"), (["export", SWEEP], "out.prom"), (["html", SWEEP], "report.html"),
    (["plot", "size", SWEEP], "out.svg"), (["guidelines", str(RELEASED / "guidelines.jsonl")], "out.txt")])
def test_a_full_disk_leaves_the_previous_file_whole(tmp_path, capsys, words, name):
    import matplotlib.font_manager  # noqa: F401 (its first import writes a cache, which must not meet the limit)

    target = tmp_path / name
    target.write_text("yesterday's report\n")
    with full_disk():
        status = main([*words, "-o", str(target)])
    assert (os.listdir(tmp_path), target.read_text()) == ([name], "yesterday's report\n")
    assert status == 1 and f"cannot write {target}: File too large" in capsys.readouterr().err


def test_a_full_disk_leaves_no_new_file(tmp_path, capsys):
    with full_disk():
        status = export(tmp_path / "out.csv")
    assert (status, os.listdir(tmp_path)) == (1, [])


@pytest.mark.parametrize("name", ["out.csv", "out.prom"])
def test_a_link_stays_a_link_and_its_file_keeps_its_permissions(tmp_path, name):
    real, link = tmp_path / "real", tmp_path / name
    real.write_text("old")
    real.chmod(0o604)
    link.symlink_to("real")
    assert export(link) == 0
    assert link.is_symlink() and "latency" in real.read_text() and stat.S_IMODE(real.stat().st_mode) == 0o604


@pytest.mark.parametrize("method, code", [("open", errno.EACCES), ("replace", errno.EPERM), ("replace", errno.EBUSY)],
                         ids=["closed folder", "sticky folder", "mount point"])
@pytest.mark.parametrize("lines", [1, 10000])
def test_a_file_that_can_be_written_but_not_replaced(tmp_path, monkeypatch, capsys, method, code, lines):
    usual = getattr(Path, method)

    def refuse_drafts(path, *args, **options):
        if path.name.startswith(".cb-draft"):
            raise OSError(code, os.strerror(code))
        return usual(path, *args, **options)

    assert export(tmp_path / "expected.csv") == 0
    monkeypatch.setattr(Path, method, refuse_drafts)
    target = tmp_path / "out.csv"
    target.write_text("old\n")
    with full_disk():
        status = export(target)
    assert (status, target.read_text()) == (1, "old\n")
    target.write_text("old\n" * lines)
    assert export(target) == 0 and target.read_text() == (tmp_path / "expected.csv").read_text()
    assert sorted(os.listdir(tmp_path)) == ["expected.csv", "out.csv"]


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    assert export(tmp_path / "out.csv") == 0
    assert (tmp_path / "out.csv").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_file_named_by_its_descriptor_is_added_to(tmp_path):
    """As with `-o /dev/stdout >> job.log`."""
    with open(tmp_path / "job.log", "a", buffering=1) as log:
        log.write("before\n")
        assert export(f"/dev/fd/{log.fileno()}") == 0
        log.write("after\n")
    lines = (tmp_path / "job.log").read_text().splitlines()
    assert (lines[0], lines[-1]) == ("before", "after") and "latency" in lines[2]


def test_a_named_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert export(pipe) == 0
        assert b"latency" in reader.read() and pipe.is_fifo()


@pytest.mark.parametrize("compress", [
    gzip.compress, lambda data: gzip.compress(data)[:40], bz2.compress, lzma.compress])
def test_compressed_results_are_not_overwritten_whatever_their_name(tmp_path, capsys, compress):
    content = compress((RELEASED / "osu.jsonl").read_bytes())
    (tmp_path / "kept.bak").write_bytes(content)
    assert export(tmp_path / "kept.bak") == 1
    assert "write to another file" in capsys.readouterr().err and (tmp_path / "kept.bak").read_bytes() == content


@pytest.mark.parametrize("form", ["zip", "tar", "gztar"])
def test_an_archive_of_results_is_not_overwritten(tmp_path, capsys, form):
    made_up.write(tmp_path / "night/r.jsonl", made_up.records({8: 1}))
    assert export(shutil.make_archive(str(tmp_path / "kept"), form, tmp_path / "night")) == 1
    assert "write to another file" in capsys.readouterr().err
