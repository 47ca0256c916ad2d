"""The benchmark of the benchmarks: runs cb beside installed peers, in alternating launches, and prints a table.

Run it through `make bench`, on an otherwise idle machine. docs/validation.md explains each measurement.
"""
import argparse
import sys
import tempfile

import busy
import check
import harness
import layers
import real
import simulated
import status

MEASUREMENTS = {
    "paradox": simulated.paradox,
    "truth": simulated.error_against_truth,
    "tcp-skew": real.skew_between_nodes,
    "drift": real.skew_under_drift,
    "wakeups": simulated.late_wakeups,
    "node-skew": real.skew_within_node,
    "setup": real.clock_setup,
    "setup-scaling": simulated.clock_setup,
    "overhead": real.overhead,
    "classic": real.classic_against_peers,
    "wall": real.wall_time,
    "imb-wall": real.wall_time_of_imb_parts,
    "short-wall": real.wall_time_of_collectives,
    "validated": real.validated_bandwidth,
    "busy": busy.busy_over_quiet,
    "delays": busy.delayed_calls,
    "check": check.verdicts,
    "layers": layers.against_tools,
    "probe": check.probe_cost,
    "status": status.year,
    "coverage": real.ci95_coverage,
    "memory": simulated.memory_over_ranks,
    "memory-iterations": real.memory_over_iterations,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", required=True, help="cb's build tree")
    parser.add_argument("--osu", help="a folder with osu_bcast and the others somewhere below it")
    parser.add_argument("--imb", help="the IMB-MPI1 program")
    parser.add_argument("--reprompi", help="ReproMPI's mpibenchmark program")
    parser.add_argument("--osu-smpi", help="an osu_bcast built with smpicc")
    parser.add_argument("--launches", type=int, default=15, help="of each side, for a result that varies (15)")
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=list(MEASUREMENTS), metavar="MEASUREMENT",
                        help=", ".join(MEASUREMENTS))
    options = parser.parse_args()
    if options.launches < 3:
        parser.error("--launches must be at least 3")

    with tempfile.TemporaryDirectory() as scratch:
        try:
            bench = harness.Bench(options, scratch)
        except harness.Failure as failure:
            sys.exit(f"bench: {failure}")
        print("Spreads are the quartiles over launches, or a 95% confidence interval where it says so.\n")
        print("| Measurement | cb | Peers | Target | Met |\n|---|---|---|---|---|", flush=True)
        failed = False
        for name in options.only:
            try:
                for row in MEASUREMENTS[name](bench):
                    print("| " + " | ".join(row) + " |", flush=True)
            except harness.Unavailable as reason:
                print(f"| {name} | skipped: {reason} | | | |", flush=True)
            except harness.Failure as failure:
                print(f"| {name} | failed to run | | | no |", flush=True)
                print(f"bench: {failure}", file=sys.stderr)
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
