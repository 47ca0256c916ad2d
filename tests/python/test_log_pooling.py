"""Which logs count as launches of one table, where only the names of the files can tell."""

import pytest

from cbtools.report_cli import main
from cbtools.results import load

ALLREDUCE = "# OSU MPI Allreduce Latency Test v5.9\n# Size Avg Latency(us)\n8 {:.2f}\n"
GPU_BW = "# OSU MPI-CUDA Bandwidth Test v7.5\n# Datatype: MPI_CHAR.\n# Size Bandwidth (MB/s)\n8 {:.2f}\n"
BARRIER = "# OSU MPI Barrier Latency Test v7.4\n# Avg Latency(us)\n    {:.2f}\n"


def write_logs(folder, table, results):
    for name, result in results.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(table.format(result))


def tables(folder):
    found = {}
    for launch in load([folder]).launches:
        found.setdefault(launch.rows[0].series.variant, []).append(launch.rows[0].value(launch.rows[0].metric.field))
    return found


@pytest.fixture
def report(capsys):
    def run(*words):
        status = main([str(word) for word in words])
        return status, "".join(capsys.readouterr())
    return run


@pytest.mark.parametrize("name, variant", [
    ("{}nodes/allreduce-{}.out", "{} nodes"), ("osu_allreduce_{}_nodes_run{}.txt", "{} nodes"),
    ("nodes={}/{}.log", "{} nodes"), ("allreduce.np{}.{}", "{} ranks"), ("allreduce-{}ranks-{}.txt", "{} ranks"),
    ("n{}/slurm-70{}.out", "n{}"), ("allreduce_N{}_{}.txt", "N{}"), ("size{}/osu/iter-{}.out", "size {}"),
    ("2nodes_ppn{}_{}.txt", "{} ranks per node"), ("allreduce-{}x32-{}.txt", "{}x32"),
    ("run_{}nodes/{}.txt", "{} nodes"), ("job-{}-nodes/{}.txt", "{} nodes"), ("trial_{}x32/{}.txt", "{}x32")])
def test_logs_whose_names_state_different_job_sizes_are_kept_apart(tmp_path, name, variant):
    write_logs(tmp_path, ALLREDUCE, {name.format(size, run): size + run for size in (4, 64) for run in (1, 2)})
    assert tables(tmp_path) == {variant.format(4): [5, 6], variant.format(64): [65, 66]}


@pytest.mark.parametrize("names", [("osu_bw_D_D.txt", "osu_bw_H_D.txt"), ("dd/bw.out", "hd/bw.out"),
                                   ("bw-d2d-1.log", "bw-h2d-1.log"), ("osu_bw D D", "osu_bw H D"),
                                   ("device-device.txt", "host_to_device.txt")])
def test_logs_whose_names_state_different_buffers_are_kept_apart(tmp_path, names):
    write_logs(tmp_path, GPU_BW, dict(zip(names, (90, 20))))
    assert tables(tmp_path) == {"CUDA, buffers D D": [90], "CUDA, buffers H D": [20]}


def test_what_a_log_states_outranks_its_name(tmp_path):
    table = GPU_BW.replace("# Size", "# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n# Size")
    write_logs(tmp_path, table, {"n1-dd.txt": 90, "n2-hd.txt": 91})
    assert tables(tmp_path) == {"CUDA": [90, 91]}


@pytest.mark.parametrize("names", [
    ("n4/a-1.txt", "n4/a-2.txt"), ("run1/a.txt", "run3/a.txt"), ("slurm-701.out", "slurm-745.out"),
    ("a.o812345", "a.o812399"), ("2026-03-01/a.txt", "2026-04-17/a.txt"), ("a.txt", "a-2.txt.log"),
    ("a_20260301T020000Z.txt", "a_20260417T113005Z.txt"), ("flux-ƒ4KGhrko.out", "flux-f35QqToh9.out"),
    ("a-4-iter-1-730010222592.out", "a-4-iter-3-735580258304.out"), ("osu_allreduce.txt", "allreduce.txt")])
def test_a_launch_counter_date_or_job_id_makes_no_difference(tmp_path, report, names):
    write_logs(tmp_path, ALLREDUCE, dict(zip(sorted(names), (5, 6))))
    assert tables(tmp_path) == {"": [5, 6]}
    status, text = report("summary", tmp_path)
    assert status == 0 and "their names differ" not in text


@pytest.mark.parametrize("table, names", [
    (ALLREDUCE, ("allreduce_4.txt", "allreduce_64.txt")), (ALLREDUCE, ("small/a.txt", "large/a.txt")),
    (ALLREDUCE, ("a-4-iter-1-730010222592.out", "a-64-iter-2-735580258304.out")),
    (ALLREDUCE, ("run4/a.txt", "run64/a.txt")), (ALLREDUCE, ("a.txt", "a_64.txt")),
    (GPU_BW, ("bw.txt", "bw_from_host.txt"))],
    ids=["number", "folder", "among counters", "like a counter", "one number", "buffers"])
def test_logs_whose_names_differ_otherwise_are_named_in_a_warning(tmp_path, report, table, names):
    for side, offset in ("old", 0), ("new", 1):
        write_logs(tmp_path / side, table, dict(zip(names, (5 + offset, 50 + offset))))
    old = tmp_path / "old"
    for words in ["summary", old], ["compare", old, tmp_path / "new"], ["export", old, "--format=prometheus"]:
        warning = next(line for line in report(*words)[1].splitlines() if "their names differ" in line)
        assert all(str(old / name) in warning for name in names)


@pytest.mark.parametrize("numbers, warned", [((1, 2, 3, 5), False), ((1, 2, 4), True), ((4, 6), True)])
def test_a_launch_counter_may_have_a_gap_but_does_not_double(tmp_path, report, numbers, warned):
    write_logs(tmp_path, ALLREDUCE, {f"a-{number}.txt": 5 + number for number in numbers})
    assert ("their names differ" in report("summary", tmp_path)[1]) == warned


def test_names_that_make_the_sides_are_no_cause_for_a_warning(tmp_path, report):
    write_logs(tmp_path, ALLREDUCE, {"han-1.txt": 5, "han-2.txt": 6, "tuned-1.txt": 5, "tuned-2.txt": 7})
    status, text = report("compare", tmp_path)
    assert status == 0 and "their names differ" not in text and "same results" not in text


def test_the_gate_finds_a_slowdown_at_one_job_size(tmp_path, report):
    for side, small in ("old", 10), ("new", 13):
        write_logs(tmp_path / side, ALLREDUCE, {f"{nodes}nodes/{run}.txt": time * (1 + run / 200)
                                                for nodes, time in ((4, small), (64, 90)) for run in range(5)})
    status, text = report("compare", tmp_path / "old", tmp_path / "new", "--max-slowdown=10")
    assert status == 2 and "4 nodes" in text


def test_short_logs_with_the_same_results_are_named_in_a_warning(tmp_path, report):
    night = tmp_path / "2026-03-01"
    write_logs(night, BARRIER, {"barrier-1.txt": 1.25, "barrier-2.txt": 1.25, "barrier-3.txt": 1.31})
    for command in "summary", "trend":
        assert f"{night}/barrier-1.txt and {night}/barrier-2.txt hold the same results" in report(command, night)[1]


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_a_short_log_and_a_link_to_it_count_once(tmp_path, link):
    write_logs(tmp_path, BARRIER, {"barrier.txt": 1.25})
    getattr(tmp_path / "latest.txt", link)(tmp_path / "barrier.txt")
    assert tables(tmp_path) == {"": [1.25]}


def test_a_copy_of_a_log_of_many_short_launches_counts_once(tmp_path):
    times = [1.25, 1.25, 1.27, 1.31, 1.22, 1.25, 1.24, 1.26]
    for name in "barrier.txt", "copy.txt":
        (tmp_path / name).write_text("".join(map(BARRIER.format, times)))
    assert tables(tmp_path) == {"": times}
