"""cb_sweep's main program: it plans the launches, runs them, and has cb_report present the results."""

import os
import shlex
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

from cbtools.errors import UserError
from cbtools.sweep.design import design, resume, with_gate
from cbtools.sweep.experiment import Experiment
from cbtools.sweep.folder import Folder
from cbtools.sweep.gate import Gate
from cbtools.sweep.launcher import Commands
from cbtools.sweep.options import parse
from cbtools.sweep.plan import Launch, plan
from cbtools.sweep.process import deferred_signals
from cbtools.sweep.progress import say
from cbtools.sweep.runner import Runner


def report(words: list[str], beside: Path, quiet: bool) -> bool:
    """Runs cb_report in a process of its own, since its libraries may belong to another Python, or be missing."""
    start = Path(__file__).resolve().parent.parent / "start.sh"
    return subprocess.run(["/bin/sh", str(start), "cb_report", str(beside), *words],
                          stdout=subprocess.DEVNULL if quiet else None).returncode == 0


def print_arrival_tables(folder: Folder, experiment: Experiment, beside: Path) -> None:
    sides = folder.sides(experiment)
    words = ["arrivals", *map(str, sides), *["--mean"] * experiment.mean]
    if sides and not report(words, beside, quiet=False):
        say(f"cb_sweep: no table was made; to make it later, run: {shlex.join(['cb_report', *words])}")


def make_page(folder: Folder, experiment: Experiment, beside: Path) -> None:
    sides = folder.sides(experiment)
    if not sides:
        return
    if sides[0].name != experiment.configurations[0].name:
        say(f"{experiment.configurations[0].name} has no results, so {sides[0].name} is the baseline")
    words = ["html", *filter(None, [experiment.against]), *map(str, sides), *["--mean"] * experiment.mean,
             "-o", str(folder.page)]
    if report(words, beside, quiet=True):
        print(f"Page: {folder.page}")
    else:
        say(f"cb_sweep: no page was made; to make it later, run: {shlex.join(['cb_report', *words])}")


def show(launches: list[Launch], commands: Commands, folder: Folder) -> None:
    waiting = [launch for launch in launches if not folder.result(launch).exists()]
    for launch in waiting:
        print(shlex.join(commands[launch].writing(folder.result(launch))))
    sys.stdout.flush()
    say(f"Dry run: {len(waiting)} of {len(launches)} launches would run")


def sweep(argv: list[str], beside: Path) -> int:
    request, options = parse(argv)
    folder = Folder(Path(request.output))
    stored = folder.stored()
    experiment = with_gate(resume(stored, request) if stored else design(request), request)
    launches = plan(experiment)
    gate = None if experiment.max_slowdown is None else Gate(experiment, experiment.max_slowdown, folder)
    commands = Commands(launches, beside)
    say(f"{', '.join(item.name for item in experiment.configurations)}: {len(commands.by_case)} cases x "
        f"{experiment.launches} launches, in the order of --seed {experiment.seed}")
    if options.dry_run:
        show(launches, commands, folder)
        return 0

    with folder.claimed(experiment), deferred_signals() as interruption:
        runner = Runner(folder, commands, experiment.timeout, interruption)
        runner.run(launches)
        launches = gate.settle(runner, launches) if gate else launches
    missing = Counter(launch.case for launch in launches if not folder.result(launch).exists())
    count = f"{len(launches) - missing.total()} of {len(launches)} launches"
    again = shlex.join(["cb_sweep", "-o", str(folder.path)])
    if interruption.signal:
        say(f"cb_sweep: interrupted after {count}; to resume, run: {again}")
        return 128 + interruption.signal

    print(f"Results: {count} in {folder.path}", flush=True)
    if len(experiment.arrivals) > 1:
        print_arrival_tables(folder, experiment, beside)
    if not options.no_report:
        make_page(folder, experiment, beside)
    planned = Counter(launch.case for launch in launches)
    for case, number in sorted(missing.items()):
        say(f"{case} lacks {number} of {planned[case]}: {runner.problems.get(case, 'its files were removed')}")
    if missing:
        say(f"cb_sweep: some launches failed; to try those again, run: {again}")
    if gate:
        return gate.conclude(sorted(missing))
    return 1 if missing else 0


def main(argv: list[str], beside: Path) -> int:
    """`beside` is the folder of the cb_sweep program."""
    try:
        return sweep(argv, beside)
    except BrokenPipeError:
        # Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except UserError as error:
        say(f"cb_sweep: {error}")
    except OSError as error:
        say(f"cb_sweep: {error.filename}: {error.strerror}" if error.filename else f"cb_sweep: {error}")
    return 1
