"""The tables of OSU and IMB, as they turn up in job logs."""

import pytest

from cbtools.results import BANDWIDTH, TIME, load
from cbtools.results.osu_titles import benchmark_of

OSU = """
# OSU MPI Allreduce Latency Test v5.9
# Size       Avg Latency(us)
4                       7.25
8                      17.50
16                    123.75
"""
VALUES = [(4, 7.25), (8, 17.5), (16, 123.75)]
IMB = """#    Intel(R) MPI Benchmarks 2021.11, MPI-1 part
# MPI_Datatype                   :   MPI_BYTE
# MPI_Datatype for reductions    :   MPI_FLOAT
# Benchmarking PingPong
# #processes = 2
       #bytes #repetitions      t[usec]   Mbytes/sec
            8         1000         2.00         4.00

# Benchmarking Multi-Sendrecv
# ( 2 groups of 2 processes each running simultaneous )
# Group  0:     0    2
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]   Mbytes/sec
            8         1000         1.00         4.00         2.50         4.00

# Benchmarking Uniband
# #processes = 4
       #bytes #repetitions   Mbytes/sec      Msg/sec
            8         1000        16.00      2000000

# Benchmarking Allreduce
# #processes = 4
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            8         1000         1.00         4.00         2.50
           16 time-out.; Time limit (secs_per_sample * msg_sizes_list_len) is over

# Benchmarking Barrier
# #processes = 4
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000         1.00         2.00         1.50

# All processes entering MPI_Finalize
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "log").write_bytes(text.encode())
        return load([tmp_path / "log"])
    return read


def values(launch):
    return [(row.bytes, row.value(row.metric.field)) for row in launch.rows]


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeff" + text.strip(),
    lambda text: text.replace("\n", "\n 0: "),
    lambda text: text.replace("\n", "\n[1,0]<stdout>:"),
    lambda text: text.replace("\n", "\n2024-05-01T10:00:00.123Z \x1b[0m"),
    lambda text: text.replace("\n", "\n[1699999999.123456] [n1:77   :0]  ucp_context.c:1 UCX  WARN  unused env\n"),
    lambda text: text.replace("17.50", "17.50[1699999999.1] [n1:77:0] UCX  WARN  3 left"),
    lambda text: text.replace("\n8 ", "\n3 more processes have sent help message\n2024-05-01 10:00 up\n8 "),
    lambda text: "Warning: Permanently added 'n2'\n1 2.00\n" + text + "-----\nreal 0m1.2s\n"])
def test_noise_changes_nothing(read, change):
    results = read(change(OSU))
    assert [values(launch) for launch in results.launches] == [VALUES]
    assert results.warnings == []


def test_a_cut_never_gives_a_wrong_result(read):
    for length in range(OSU.index("16 ") + 1, len(OSU) - 1):
        results = read(OSU[:length])
        assert values(results.launches[0]) == VALUES[:2]
        assert results.warnings[0].endswith("log:6: the last row is cut off, and was left out")


@pytest.mark.parametrize("row", ["8 1,750", "8", "8 nan", "8 17.50 16 3.00", "4 17.50"])
def test_a_damaged_row_is_named(read, row):
    results = read(OSU.replace("8                      17.50", row))
    assert values(results.launches[0]) == [VALUES[0], VALUES[2]]
    assert len(results.warnings) == 1 and "log:5: " in results.warnings[0]


@pytest.mark.parametrize("text", ["02:00:00.123", "1772330400", "1772330400.5", "[1772330400.5]", "03/01/26-02h00",
                                  "UCX WARN unused variable", "12:10"])
def test_a_row_behind_text_that_cannot_be_split_off_is_named(read, text):
    results = read(OSU.replace("\n8 ", f"\n{text}8 "))
    assert values(results.launches[0]) == [VALUES[0], VALUES[2]]
    assert len(results.warnings) == 1 and "log:5: a damaged row" in results.warnings[0]


def test_a_hidden_row_of_imb_or_of_a_barrier_is_named(read):
    results = read(IMB.replace("            8         1000         2.00", "Q1-2026 8 1000 2.00")
                   + "# OSU MPI Barrier Latency Test v7.4\n# Avg Latency(us)\n03/01/26 1.25\nElapsed: 3.25\n")
    assert [text.split(":")[1] for text in results.warnings if "damaged" in text] == ["7", str(IMB.count("\n") + 3)]


@pytest.mark.parametrize("message, reason", [
    ("27.250s: job.exception type=cancel severity=0 interrupted by ctrl-C", "cancelled"),
    ("27.250s: job.exception ƒ4KGhrko type=cancel severity=0", "cancelled"),
    ('{"timestamp":1.5,"name":"exception","context":{"type":"cancel","severity":0,"note":""}}', "cancelled"),
    ('[Mar16 08:11] exception type="timeout" severity=0 userid=1001', "time limit"),
    ("5.035s: job.exception type=timeout severity=0 resource allocation expired", "time limit"),
    ("0.136s: job.exception type=exec severity=0 rank 3 failed and exit-on-error is set", "failed"),
    ("flux-job: task(s) exited with exit code 134", "failed"), ("flux-job: task(s) Killed", "signal"),
    ("x3200c0s19b1n0: rank 1 died from signal 15", "signal"), ("x3200c0s19b1n0: rank 0 exited with code 2", "failed"),
    ("=>> PBS: job killed: walltime 602 exceeded limit 600", "time limit"),
    ("TERM_OWNER: job killed by owner.", "cancelled"), ("Exited with exit code 143.", "failed"),
    ("^CAbort is in progress...hit ctrl-c again within 5 seconds to forcibly terminate", "cancelled"),
    ("^C[mpiexec@n1] Sending Ctrl-C to processes as requested", "cancelled"),
    ("(handle_sig_occurred 1145): job ending due to env var MPIEXEC_TIMEOUT=180", "time limit"),
    ("slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-03-01T02:00:00 ***", "cancelled")])
def test_a_scheduler_or_launcher_cuts_the_last_launch_short(read, message, reason):
    first, last = read(OSU + OSU + message + "\n").launches
    assert not first.reason and reason in last.reason and values(last) == VALUES


@pytest.mark.parametrize("message", ["11.393s: job.exception type=cancel severity=7 only a note",
                                     "n1: rank 0 exited with code 0", "0.037s: job.start"])
def test_a_harmless_message_does_not_cut_a_launch_short(read, message):
    assert read(OSU + message + "\n").launches[0].reason == ""


def test_the_time_of_a_flux_message_is_not_read_as_the_end_of_a_row(read):
    launch, = read(OSU.replace("123.75", "125.035s: job.exception type=cancel severity=0")).launches
    assert (values(launch), launch.reason) == (VALUES[:2], "the job was cancelled")


def test_an_lsf_report_is_about_the_output_that_follows_it(read):
    def job(outcome):
        return f"Sender: LSF System <lsfadmin@n1>\n{outcome}\n\nThe output (if any) follows:\n{OSU}{OSU}"
    launches = read(job("Successfully completed.") + job("TERM_OWNER: job killed by owner.")).launches
    assert [launch.reason for launch in launches] == ["", "", "", "the job was cancelled"]


@pytest.mark.parametrize("text, expected", [
    (IMB.replace("1.00         4.00         2.50\n", "0.00 0.00 0.00\n"),
     "log:1: allreduce (IMB), MPI_FLOAT, 4 ranks: the time is 0.00 in 1 of 1 rows"),
    (IMB.replace("1.00         2.00         1.50", "0.00 0.00 0.00"), "barrier (IMB), MPI_BYTE, 4 ranks: the time is"),
    (OSU.replace("7.25", "0.00"), "log:2: allreduce, MPI_FLOAT: the time is 0.00 in 1 of 3 rows"),
    (IMB.replace("8         1000        16.00", "0 1000 0.00 5\n8 1000 0.00"), "the bandwidth is 0.00 in 1 of 2 rows")],
    ids=["IMB", "barrier", "OSU", "bandwidth"])
def test_results_of_zero_get_a_warning(read, text, expected):
    warning, = (warning for warning in read(text).warnings if "0.00" in warning)
    assert expected in warning


def test_each_title_is_a_launch_and_each_datatype_a_series(read):
    first, second = read(OSU + "# OSU MPI Latency Test v7.3\n" + "".join(
        f"# Size          Latency (us)\n# Datatype: {name}.\n4 1.00\n" for name in ("MPI_CHAR", "MPI_INT"))).launches
    assert first.rows[0].series[:4] == ("allreduce", "osu", "MPI_FLOAT", None)
    assert [row.series[:4] for row in second.rows] == [("latency", "osu", "MPI_CHAR", 2),
                                                       ("latency", "osu", "MPI_INT", 2)]


def test_more_columns_and_failed_validation(read):
    results = read("# OSU MPI Allreduce Latency Test v7.4\n# Size Avg Latency(us) Min Latency(us) Max Latency(us) "
                   "Iterations Validation P50 Tail Lat(us)\n1 1.80 1.60 2.00 10 Pass 1.56\n2 1.9 1.6 2.0 10 Fail 1.5\n")
    launch, = results.launches
    assert (launch.rows[0].value("max_us"), launch.invalid) == (2.0, True)
    assert "failed validation" in results.warnings[-1]


def test_windows_and_barriers(read):
    rates, barrier = read(
        "# OSU MPI Multiple Bandwidth / Message Rate Test v7.4\n# [ pairs: 2 ] [ window size: varied ]\n"
        "# Uni-directional Bandwidth (MB/sec)\n#    1    2\n8 3.00 5.00\n# Message Rate Profile\n#    1    2\n"
        "8 9.00 9.00\n# OSU MPI Barrier Latency Test v7.4\n# Avg Latency(us)\n      1.25\n").launches
    assert [(row.series.ranks, row.series.window, row.value("mb_per_s")) for row in rates.rows] == [
        (4, 1, 3), (4, 2, 5)]
    assert values(barrier) == [(0, 1.25)]


def test_imb(read):
    results = read(IMB + IMB)
    assert len(results.launches) == 2 and "IMB gave up at 16 bytes" in results.warnings[0]
    assert [(row.series.title(), row.metric, row.value(row.metric.field)) for row in results.launches[1].rows] == [
        ("pingpong (IMB), MPI_BYTE, 2 ranks", TIME, 2), ("sendrecv (IMB), MPI_BYTE, 2 ranks, 2 groups", TIME, 4),
        ("uniband (IMB), MPI_BYTE, 4 ranks", BANDWIDTH, 16), ("allreduce (IMB), MPI_FLOAT, 4 ranks", TIME, 2.5),
        ("barrier (IMB), MPI_BYTE, 4 ranks", TIME, 1.5)]


def test_imb_programs_that_share_a_title_are_told_apart(read):
    def log(part, title, *lines):
        return "\n".join([f"#    Intel(R) MPI Benchmarks 2021.11, {part} part", "# MPI_Datatype : MPI_BYTE",
                          "# MPI_Datatype for reductions : MPI_FLOAT", f"# Benchmarking {title}", "# #processes = 4",
                          *lines, "", "# All processes entering MPI_Finalize", ""])
    results = read(
        log("MPI-RMA", "Accumulate", "#    MODE: AGGREGATE", "#bytes #repetitions t[usec] Mbytes/sec", "8 10 2.00 4.00")
        + log("MPI-2", "Accumulate", "#    MODE: NON-AGGREGATE",
              "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]", "8 10 1.00 3.00 2.00")
        + log("IMB-P2P", "Stencil2D (2 x 2)",
              "#bytes #repetitions t[usec] Mbytes/sec Msg/sec", "8 10 3.50 8.00 1000000"))
    assert [(row.series.title(), row.value("time_us")) for launch in results.launches for row in launch.rows] == [
        ("rma_accumulate_aggregate (IMB), MPI_FLOAT, 4 ranks", 2), ("ext_accumulate (IMB), MPI_FLOAT, 4 ranks", 3),
        ("p2p_stencil2d (IMB), MPI_BYTE, 4 ranks", 4)]


def test_osu_partitioned_table_is_not_taken_for_a_latency(read):
    results = read("# OSU MPI Partitioned Latency Test v7.5\n# Partitions: 2\t\n# Datatype: MPI_CHAR.\n"
                   "# Size Overall(us) Compute(us) Pure Comm.(us) Overlap(%)\n8 5.93 3.22 2.65 0.00\n")
    assert results.launches[0].rows[0].series.title() == "partitioned_overlap, MPI_CHAR, 2 ranks, 2 partitions"


def test_imb_tables_without_banners(read):
    table = IMB[IMB.index("# Benchmarking PingPong"):IMB.index("# Benchmarking Multi")]
    assert [values(launch) for launch in read(table * 3).launches] == [[(8, 2.0)]] * 3


@pytest.mark.parametrize("title, name", [
    ("MPI-CUDA Latency", "latency"), ("MPI Bi-Directional Bandwidth Persistent", "bibw_persistent"),
    ("MPI Non-Blocking Broadcast Latency", "ibcast"), ("MPI Non-blocking All-to-All Latency", "ialltoall"),
    ("MPI All-to-Allv Personalized Exchange Latency", "alltoallv"), ("MPI_Get_accumulate latency", "get_acc_latency"),
    ("MPI Reduce_scatter Persistent Latency", "reduce_scatter_persistent"), ("MPI_Put-CUDA Bandwidth", "put_bw"),
    ("MPI Bandwidth Congestion In", "bw_fan_in"), ("MPI-CUDA Bandwidth Congestion Out", "bw_fan_out"),
    ("MPI Non-blocking Neighborhood Allgather Latency", "ineighbor_allgather")])
def test_titles(title, name):
    assert benchmark_of(title, False)[0] == name
