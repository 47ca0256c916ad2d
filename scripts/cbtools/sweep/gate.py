"""--max-slowdown: applies the gate to the results so far, and launches more of the cases that are undecided."""

import importlib.util
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cbtools.compare import Comparison, compare, formats, gate
from cbtools.compare.model import Gap
from cbtools.errors import UserError
from cbtools.results import MEAN_OVER_RANKS, Side, load
from cbtools.results.text import printable
from cbtools.sweep.experiment import Experiment
from cbtools.sweep.folder import Folder
from cbtools.sweep.plan import Launch, plan
from cbtools.sweep.progress import say
from cbtools.sweep.runner import Runner


class Gate:
    def __init__(self, experiment: Experiment, limit_pct: float, folder: Folder) -> None:
        """Checks SciPy and the baseline now, so that they cannot fail after hours of launches."""
        if not importlib.util.find_spec("scipy"):
            raise UserError(f"--max-slowdown needs SciPy, which {sys.executable} lacks; install it "
                            "(Debian: python3-scipy), or name another Python in CB_PYTHON")
        self.experiment, self.limit_pct, self.folder = experiment, limit_pct, folder
        self.longest = plan(replace(experiment, launches=experiment.looks[-1]))
        self.earlier = [self._baseline(experiment.against)] if experiment.against else []

    def _baseline(self, path: str) -> Side:
        if self.folder.path.resolve().is_relative_to(Path(path).resolve()) or \
                Path(path).resolve().is_relative_to(self.folder.path.resolve()):
            raise UserError("--against must not overlap --output; name the results of an earlier run")
        found = load([path])
        if not any(launch.rows for launch in found.launches):
            raise UserError(f"--against: {path} holds no table of results")
        for text in found.warnings:
            say(f"cb_sweep: warning: {printable(text)}")
        return Side("baseline" if self.experiment.configurations[0].name == "earlier" else "earlier", found.launches)

    def _file(self, launch: Launch) -> str:
        return os.path.abspath(self.folder.result(launch))

    def _comparison(self, repeats: int) -> Comparison:
        """Compares the first `repeats` passes only, so that a resumed sweep repeats its earlier decisions."""
        later = {self._file(launch) for launch in self.longest if launch.repeat > repeats}
        sides = list(self.earlier)
        for item in self.experiment.configurations:
            (path := self.folder.path / item.name).mkdir(exist_ok=True)
            launches = load([path], may_be_empty=True).launches
            sides.append(Side(item.name, [launch for launch in launches if os.path.abspath(launch.path) not in later]))
        return compare(sides, MEAN_OVER_RANKS if self.experiment.mean else None, for_gate=True)

    def _undecided(self, outcome: gate.Outcome) -> set[str]:
        """Returns the cases that need more launches. They include both sides, so that the launches stay in pairs."""
        paths = {os.path.abspath(launch.path) for result in outcome.tables if not result.settled
                 for launch in result.table.launches}
        return {launch.case for launch in self.longest if self._file(launch) in paths}

    def settle(self, runner: Runner, launches: list[Launch]) -> list[Launch]:
        """Launches more of the undecided cases, look by look. Returns `launches` with those that it added."""
        looks = self.experiment.looks
        for done, count in zip(looks, looks[1:]):
            if runner.interruption.signal:
                break
            outcome = gate.evaluate(self._comparison(done), self.limit_pct)
            cases = self._undecided(outcome)
            if outcome.status == gate.REGRESSED or not cases:
                break
            say(f"Undecided after {done} launches; going on to {count}: {', '.join(sorted(cases))}")
            planned = {launch.name for launch in launches}
            more = [launch for launch in self.longest
                    if launch.repeat <= count and launch.case in cases and launch.name not in planned]
            runner.run(more)
            launches = launches + more
        return launches

    def conclude(self, missing: Iterable[str]) -> int:
        """Prints the comparison and returns the exit status.

        `missing` are the cases that lack launches. They keep the gate from passing even if they are the baseline's.
        """
        comparison = self._comparison(self.experiment.looks[-1])
        comparison.gaps += [Gap(case, "launches", f"{case} lacks launches") for case in missing if not comparison.gaps]
        outcome = gate.evaluate(comparison, self.limit_pct)
        print(formats.as_text(formats.document(comparison)), end="", flush=True)
        for line in outcome.lines():
            say(f"cb_sweep: {printable(line)}")
        return outcome.status
