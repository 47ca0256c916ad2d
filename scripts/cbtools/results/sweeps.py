"""Reads cb_sweep's own files, sweep.json and the journal, to learn which launches ran together and which failed.

The results can be read without these files, so a part that is missing or damaged is ignored.
"""

import contextlib
import functools
import json
import os
import re

from ..errors import UserError
from ..sweep.experiment import Experiment
from ..sweep.plan import Launch as Planned
from ..sweep.plan import plan
from .model import Launch, Record

BOOKKEEPING = ("sweep.json", "journal", "logs")


def _description(folder: str) -> Record:
    with contextlib.suppress(OSError, ValueError):
        with open(os.path.join(folder, "sweep.json"), "rb") as file:
            if isinstance(found := json.load(file), dict):
                return found
    return {}


def is_bookkeeping(path: str) -> bool:
    folder, name = os.path.split(os.path.realpath(path))
    return name in BOOKKEEPING and bool(_description(folder))


def configurations(folder: str) -> list[str]:
    """Returns the names of a sweep's configurations in the user's order, or none if the folder is no sweep."""
    with contextlib.suppress(KeyError, TypeError):
        return [str(item["name"]) for item in _description(folder)["experiment"]["configurations"]]
    return []


def mark_passes(launches: list[Launch]) -> None:
    """Sets each launch's sweep_pass. Launches in SWEEP/NAME/CASE-007.jsonl that differ only in NAME share a pass."""
    @functools.cache
    def sweep_above(folder: str) -> tuple[str, int]:
        top = os.path.dirname(os.path.realpath(folder))
        looks = _description(top).get("looks")
        return top if configurations(top) else "", looks if type(looks) is int and 0 < looks < 1000 else 1

    for launch in launches:
        folder, name = os.path.split(launch.path)
        if found := re.fullmatch(r"(.+-\d{3,})\.jsonl(\.gz)?", name):
            top, launch.looks = sweep_above(folder or os.curdir)
            launch.sweep_pass = top and os.path.join(top, found[1])


def lost_launches(folder: str) -> list[Launch]:
    """Returns a launch without rows for each one that left no result file, in this folder or in any sweep below it."""
    lost = _lost_in(folder)
    for inner, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if "sweep.json" in files and inner != folder:
            lost += _lost_in(inner)
    return lost


def _lost_in(folder: str) -> list[Launch]:
    """Returns the lost launches of a sweep, or of one of its sides.

    A launch that succeeded when the sweep was resumed is not lost, unless it had delivered wrong data before.
    """
    top, prefix = folder, ""
    if not configurations(top):
        top, name = os.path.split(os.path.realpath(folder))
        top, prefix = top if os.path.isabs(folder) else os.path.relpath(top), name + "/"
    journal = os.path.join(top, "journal")
    if not configurations(top) or not os.path.isfile(journal):
        return []
    failed: dict[str, Launch] = {}
    ended = set()
    with open(journal, "rb") as file:
        for number, line in enumerate(file, 1):
            with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
                entry = json.loads(line)
                name = entry["launch"]
                if entry["outcome"] != "interrupted":
                    ended.add(name)
                if not name.startswith(prefix) or name in failed and failed[name].invalid:
                    continue
                if entry["outcome"] == "ok":
                    failed.pop(name, None)
                elif entry["outcome"] in ("failed", "hung"):
                    failed[name] = _launch(journal, number, entry)
    return [*failed.values(), *_never_ran(top, prefix, ended)]


def _never_ran(top: str, prefix: str, ended: set[str]) -> list[Launch]:
    """Returns one launch without rows for each case that the sweep has not finished."""
    try:
        planned = plan(Experiment.from_json(_description(top)["experiment"]))
    except (ValueError, KeyError, TypeError, UserError):
        return []
    cases: dict[str, list[Planned]] = {}
    for launch in planned:
        if launch.name.startswith(prefix) and launch.name not in ended:
            if not os.path.exists(os.path.join(top, f"{launch.name}.jsonl")):
                cases.setdefault(launch.case, []).append(launch)
    path = os.path.join(top, "sweep.json")
    return [Launch(path, 1, f"{path}:{case}",
                   {"labels": each[0].labels, "program": f"cb_{each[0].benchmark.name}", "ranks": each[0].ranks},
                   reason=f"the sweep has not run {len(each)} launch(es) of {case}") for case, each in cases.items()]


def _launch(journal: str, number: int, entry: Record) -> Launch:
    words = [str(word) for word in entry["command"]]
    programs = [found[1] for word in words if (found := re.search(r"(?:^|/)(cb_\w+)$", word))]
    ranks = re.search(r"-n(\d+)(-[a-z]+)?$", entry["case"])
    run = {"labels": dict(word.split("=", 2)[1:] for word in words if re.match("--label=.*=", word)),
           "program": programs[0] if programs else "", "ranks": int(ranks[1]) if ranks else None}
    reason = str(entry["reason"])
    return Launch(journal, number, f"{journal}:{number}", run, status=4 if entry["outcome"] == "hung" else 1,
                  reason=reason, invalid="validation failed" in reason)
