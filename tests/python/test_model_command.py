"""cb_report model from outside: what it reads, what it refuses, and what it admits to."""

import csv
import io
from xml.etree import ElementTree

import made_up
import pytest

from cbtools.report_cli import main

PING_PONGS = "mapby,size,latency\ncore,8.0,1\ncore,1024,3\nnode,8,5\nnode,1024,9\n"
MACHINE = ["--cores-per-node=2", "--sockets-per-node=1"]


@pytest.fixture
def model(tmp_path, capsys, monkeypatch):
    """Keywords are CSV files to write first."""
    monkeypatch.chdir(tmp_path)

    def run(*words, **files):
        for name, text in {"p2p": PING_PONGS, **files}.items():
            (tmp_path / f"{name}.csv").write_text(text)
        status = main(["model", *words])
        return status, *capsys.readouterr()
    return run


def rows(out):
    return list(csv.DictReader(io.StringIO(out)))


def launch(binding, times, run=None, **row):
    run = {"binding": binding, "settings": {"root": "fixed:0"}, **(run or {})}
    return made_up.records(times, run, **{"ranks": len(binding), "start": "clock", **row})


def at(node=0, socket="0", cache="0", core="0"):
    return {"node": node, "sockets": socket, "caches": cache, "cores": core}


def test_beyond_the_machine_and_between_sizes(model):
    status, out, err = model("p2p.csv", "--ranks=4097", "--cores-per-node=1", "--sizes=516", "--operations=bcast",
                             "--algorithms=chain", "--chain-fanout=1", "--format=csv")
    row, = rows(out)
    assert (status, row["nodes"], float(row["completion_us"]), row["assumed"]) == (0, "4097", 4096 * 7, "yes")
    assert "no linear bcast gave all costs of the distance 'node'" in err


def test_a_distance_that_was_not_measured_is_refused_or_borrowed_aloud(model):
    words = "p2p.csv", "--ranks=2", "--cores-per-node=2", "--sockets-per-node=2", "--sizes=8", "--operations=bcast"
    status, out, err = model(*words)
    assert (status, out) == (1, "") and "'socket' (other socket) was not measured" in err
    status, out, err = model(*words, "--assume=socket=core")
    assert status == 0 and "1.00 (0.500)*" in out and "has the costs of 'core'" in err


def test_the_error_is_that_of_the_tables_which_never_move_the_fit(model):
    table = "algorithm,cores,size,latency,max\n5,2,8,{0},{1}\n5,2,8.0,{0},{1}\n5,2,8,900,900\n0,2,8,1,1\n5,2,2048,1,1\n"
    for mean, max_us, expected in (0.4, 2, "50.0% 50.0% -50.0% 25.0% 25.0% +25.0%"), (0.5, 1, "0.0% 0.0% +0.0% 0.0%"):
        status, out, err = model("p2p.csv", "bcast_core.csv", "--against", "bcast_core.csv", *MACHINE,
                                 bcast_core=table.format(mean, max_us))
        assert status == 0 and f"bcast binary* 1 {expected}" in " ".join(out.split())
        assert "1 row(s) of algorithm '0' were left out" in err and "1 measurement(s) have no prediction" in err


@pytest.mark.parametrize("separator", [";", "\t", ", "])
def test_other_separators(model, separator):
    assert model("other.csv", other="# ours\n" + PING_PONGS.replace(",", separator)) == model("p2p.csv")


@pytest.mark.parametrize("max_us, warned", [(2, False), (40, True), (0.05, True)])
def test_a_disturbed_pair_gets_a_warning(model, max_us, warned):
    _, _, err = model("p2p.csv", "nbft.csv", nbft=f"mapby,p,size,latency,max\ncore,2,8,{max_us},{max_us}\n")
    assert ("probably disturbed" in err) == warned


def test_a_fitted_launch_does_not_count_towards_the_error(model):
    status, _, err = model("p2p.csv", "nbft.csv", "--against", "nbft.csv", nbft="mapby,p,size,latency\ncore,3,8,2\n")
    assert status == 1 and "were fitted do not count" in err


def test_what_neither_fits_nor_judges_is_named(model):
    _, _, err = model("p2p.csv", "nbft.csv", "--assume=socket=core", nbft="mapby,p,size,latency\nsocket,3,8,2\n")
    assert "a linear bcast was left out of the fit: the distance 'socket'" in err
    status, _, err = model("p2p.csv", "--assume=socket=core", "--against", "p2p.csv", "nbft.csv")
    assert status == 0 and "ping-pongs do not count" in err


def test_a_files_name_or_column_gives_the_operation(model):
    table = "mapby,p,size,latency,min,max\ncore,5,8,3,0.1,7\n"
    with_column = "operation,distance,ranks,size,latency,max\nreduce,core,5,8,3,7\n"
    for name, text, turn, take in (("nbft", table, "2", ""), ("nbft_reduce", table, "", "1.75"),
                                   ("bcast", with_column, "", "1.75")):
        first = rows(model("p2p.csv", f"{name}.csv", "--format=csv", **{name: text})[1])[0]
        assert (first["turn_us"], first["take_us"]) == (turn, take)


@pytest.mark.parametrize("other, words, expected", [
    (at(core="1"), [], "cache"), (at(cache="4", core="4"), [], "core"), (at(socket="1", cache="8"), [], "socket"),
    (at(socket="0-1"), [], "unbound"), ({"node": 0}, [], "unbound"), (at(node=1), [], "node"),
    (at(cache="0,4", core="0-7"), ["--cores-per-cache=8"], "core"),
    (at(cache=None, core="3"), ["--cores-per-cache=4"], "cache"), (at(cache=None, core="3"), [], "core")])
def test_the_binding_gives_the_distance(model, tmp_path, other, words, expected):
    path = made_up.write(tmp_path / "r.jsonl", launch([at(), other], {8: 1.5}, benchmark="latency"))
    _, out, err = model(path, "--format=csv", *words)
    assert [(row["distance"], row["message_us"]) for row in rows(out)] == [(expected, "1.5")]
    assert ("not known whether the two ranks shared a cache" in err) == (expected == "core" and other["caches"] != "4")


@pytest.mark.parametrize("run, row, reason", [
    ({"labels": {"algorithm": "chain"}}, {"algorithm": None}, "not forced"),
    ({}, {"algorithm": "knomial"}, "not forced"),
    ({"requested": {"OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize": "4"}}, {}, "segments"),
    ({"settings": {"root": "fixed:7"}}, {}, "root is not known"),
    ({}, {"ranks": 2}, "not all ranks"), ({}, {"benchmark": "allreduce"}, "uses only"),
    ({"command": ["cb_imb", "Bcast", "-map", "2x2"]}, {}, "-map"), ({"settings": {"map": "2x2"}}, {}, "-map"),
    ({"binding": []}, {}, "--json")])
def test_rows_that_the_model_does_not_describe_are_left_out_aloud(model, tmp_path, run, row, reason):
    binding = [at(node) for node in range(3)]
    path = made_up.write(tmp_path / "r.jsonl", launch(binding, {8: 1}, run, **{"algorithm": "chain", **row}),
                         launch(binding, {1024: 1}, algorithm="chain"))
    _, out, err = model("p2p.csv", "--against", path, "--format=csv")
    assert [row["bytes"] for row in rows(out)] == ["1024"] and reason in err


@pytest.mark.parametrize("text, message", [
    ("", "no rows"), ("size,time,mapby\n8,1,core\n", "bad.csv:1: the first line"),
    ("size;latency;mapby\n8;1,5;core\n", "'latency' cannot be '1,5'"),
    ("mapby,size,latency\ncore,8,nan\n", "bad.csv:2: 'latency'"), ("mapby,size,latency\ncore,8,0\n", "more than 0"),
    ("mapby,size,latency\ncore,8.5,1\n", "'size'"), ("mapby,size,latency\ncore,8,1,5\n", "4 columns"),
    ("mapby,size,latency\nrack,8,1\n", "'distance'"), ("mapby,p,cores,size,latency\n", "two columns"),
    ("latency,mapby,size\n1,core,8\n#N/A,core,16\n", "bad.csv:3: 'latency' cannot be '#N/A'"),
    ("mapby,p,size,latency\ncore,3,8,1\n", "the operation is not given"),
    ("operation,algorithm,ranks,size,latency\nbcast,2,4,8,1\n", "the mapping is not given"),
    ("operation,mapping,algorithm,ranks,size,latency\nbcast,core,2,4,8,1\n", "--cores-per-node")])
def test_bad_tables(model, text, message):
    status, out, err = model("p2p.csv", "bad.csv", bad=text)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err


@pytest.mark.parametrize("words, message", [
    ("--ranks=4", "needs --cores-per-node"), ("--sizes=8", "needs --ranks or --against"), ("--ranks=1", "from 2 to"),
    ("--ranks=5 --cores-per-node=2 --nodes=2", "do not fit"), ("--ranks=4 --cores-per-node=1 --root=4", "no such rank"),
    ("--ranks=4 --cores-per-node=1 --sizes=2K", "to 1 KiB, not at 2 KiB"),
    ("--ranks=4 --cores-per-node=3 --sockets-per-node=2", "does not divide"),
    ("--ranks=4 --cores-per-node=4 --mappings=socket", "needs --sockets-per-node"),
    ("--ranks=4 --cores-per-node=4", "give --sockets-per-node"), ("--assume=node=core", "not one of"),
    ("--assume=core=cache", "was measured"), ("--ranks=4 --cores-per-node=1 --plot=p.csv", "must end in")])
def test_bad_command_lines(model, words, message):
    status, out, err = model("p2p.csv", *words.split())
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err


def test_pictures(model, tmp_path):
    table = "algorithm,cores,size,latency,max\n5,2,8,0.4,2\n"
    status, _, _ = model("p2p.csv", "--against", "bcast_core.csv", "--ranks=3,6", "--operations=bcast", *MACHINE,
                         "--algorithms=binary", "--plot=p.svg", "--placement=where.svg", bcast_core=table)
    plot, where = (set(ElementTree.parse(tmp_path / name).getroot().itertext()) for name in ("p.svg", "where.svg"))
    assert status == 0 and {"binary: 50.0% off", "binary: 25.0% off", "1 KiB"} <= plot
    assert {"6 ranks on 3 nodes, by core", "5"} <= where
