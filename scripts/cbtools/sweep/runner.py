"""Runs the launches that have no result yet, and records each attempt in the journal."""

import os
import shlex
import time
from collections import Counter
from datetime import datetime, timezone

from cbtools.sweep import process
from cbtools.sweep.folder import Folder, move
from cbtools.sweep.launcher import Commands
from cbtools.sweep.outcome import classify
from cbtools.sweep.plan import Launch
from cbtools.sweep.progress import Estimate, duration, say

# A case that has never worked is given up after this many launches, since each may cost the whole time limit.
ATTEMPTS = 3


class Runner:
    def __init__(self, folder: Folder, commands: Commands, timeout: float, interruption: process.Interruption) -> None:
        self.folder, self.commands, self.timeout, self.interruption = folder, commands, timeout, interruption
        # For each case with a failed launch, the reason for the last failure.
        self.problems: dict[str, str] = {}

    def attempt(self, launch: Launch) -> tuple[str, float]:
        """Runs one launch, and returns its outcome and the seconds that it took."""
        log = self.folder.new_log(launch)
        partial = log.with_suffix(".partial")
        command = self.commands[launch]
        words = command.writing(partial)
        date, began, status = datetime.now(timezone.utc), time.monotonic(), None
        with log.open("wb", buffering=0) as file:
            file.write(os.fsencode("# " + shlex.join(words).replace("\n", "\\n") + "\n"))
            try:
                status = process.run(words, command.environment, file, self.timeout, self.interruption)
                outcome, reason = "hung", f"ended after {self.timeout:g} s (--timeout)"
            except OSError as error:
                outcome, reason = "failed", f"cannot run {words[0]}: {error.strerror}"
        seconds = time.monotonic() - began
        if status is not None:
            outcome, reason = classify(status, log, partial, launch.ranks)
        if outcome == "ok":
            move(partial, self.folder.result(launch))
        elif self.interruption.signal:
            outcome, reason = "interrupted", ""
        else:
            self.problems[launch.case] = f"{reason} (see {log})"
        self.folder.record({
            "launch": launch.name, "case": launch.case, "outcome": outcome, "status": status, "reason": reason,
            "date": date.isoformat(timespec="seconds"), "seconds": round(seconds, 3),
            "log": str(log.relative_to(self.folder.path)), "command": words})
        return outcome, seconds

    def run(self, launches: list[Launch]) -> None:
        done = {launch.name: launch.case for launch in launches if self.folder.result(launch).exists()}
        waiting = [launch for launch in launches if launch.name not in done]
        if done:
            say(f"Resuming: {len(done)} of {len(launches)} launches are done")
        estimate = Estimate((launch.case for launch in waiting), self.folder.durations())
        proven = set(done.values())
        failures: Counter[str] = Counter()
        total = str(len(launches))
        for number, launch in enumerate(waiting, len(done) + 1):
            if self.interruption.signal:
                return
            if failures[launch.case] >= ATTEMPTS:
                self.folder.record({"launch": launch.name, "case": launch.case, "outcome": "skipped"})
                continue
            outcome, seconds = self.attempt(launch)
            if outcome == "interrupted":
                return
            estimate.finished(launch.case, seconds)
            if outcome == "ok":
                proven.add(launch.case)
                failures[launch.case] = 0
            elif launch.case not in proven:
                failures[launch.case] += 1
            if failures[launch.case] >= ATTEMPTS:
                estimate.drop(launch.case)
            say(f"[{number:>{len(total)}}/{total}] {launch.name}: {outcome}, {seconds:.1f} s; "
                f"about {duration(estimate.left())} left")
            if outcome != "ok":
                say(f"    {self.problems[launch.case]}")
            if failures[launch.case] >= ATTEMPTS:
                say(f"    {launch.case} has never worked; leaving out the rest of its launches")
