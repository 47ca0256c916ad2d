"""Manages a sweep's folder. A launch is done exactly when its result file is in its configuration's subfolder."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cbtools.errors import UserError
from cbtools.sweep.experiment import Experiment
from cbtools.sweep.plan import Launch

SCHEMA = 1


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.description = path / "sweep.json"
        self.journal = path / "journal"
        self.page = path / "report.html"

    def stored(self) -> Experiment | None:
        """Returns the experiment of the sweep that the folder holds, or None if the folder is new."""
        if not self.description.exists():
            if self.path.exists() and set(os.listdir(self.path)) - {"journal", "sweep.json.new"}:
                raise UserError(f"{self.path} holds other files than a sweep; choose a new or empty --output")
            return None
        try:
            data = json.loads(self.description.read_bytes())
            if data["schema"] != SCHEMA:
                raise UserError(f"{self.description} is from another version of cb_sweep; choose another --output")
            return Experiment.from_json(data["experiment"])
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{self.description} is damaged ({error}); choose another --output") from None

    @contextlib.contextmanager
    def claimed(self, experiment: Experiment) -> Iterator[None]:
        """Locks the folder against a second cb_sweep, and stores the experiment in it."""
        self.path.mkdir(parents=True, exist_ok=True)
        with self.journal.open("a+b") as journal:
            try:
                fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UserError(f"another cb_sweep is running in {self.path}") from None
            except OSError:
                pass  # Lustre and NFS are often mounted without locks.
            if journal.tell() and os.pread(journal.fileno(), 1, journal.tell() - 1) != b"\n":
                os.write(journal.fileno(), b"\n")
            draft = self.path / "sweep.json.new"
            description = {"schema": SCHEMA, "experiment": asdict(experiment), "looks": len(experiment.looks)}
            draft.write_text(json.dumps(description, indent=1) + "\n")
            move(draft, self.description)
            yield

    def result(self, launch: Launch) -> Path:
        return self.path / f"{launch.name}.jsonl"

    def new_log(self, launch: Launch) -> Path:
        """Returns a new log file for each attempt, since a process left from an earlier one may still be writing."""
        log, attempt = self.path / "logs" / f"{launch.name}.log", 1
        log.parent.mkdir(parents=True, exist_ok=True)
        while log.exists():
            attempt += 1
            log = self.path / "logs" / f"{launch.name}.{attempt}.log"
        return log

    def record(self, entry: dict[str, Any]) -> None:
        with self.journal.open("a") as journal:
            journal.write(json.dumps(entry) + "\n")

    def durations(self) -> Iterator[tuple[str, float]]:
        """Yields the case and the seconds of each successful launch. A damaged line costs only an estimate."""
        for line in self.journal.read_bytes().splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                if entry["outcome"] == "ok":
                    yield str(entry["case"]), float(entry["seconds"])

    def sides(self, experiment: Experiment) -> list[Path]:
        """Returns the subfolders that hold results, in the order of the configurations."""
        folders = [self.path / item.name for item in experiment.configurations]
        return [folder for folder in folders if any(folder.glob("*.jsonl"))]


def move(source: Path, target: Path) -> None:
    """Moves a file so that the target is whole or absent, even after a power cut."""
    with source.open("rb") as file:
        os.fsync(file.fileno())
    target.parent.mkdir(exist_ok=True)
    source.replace(target)
