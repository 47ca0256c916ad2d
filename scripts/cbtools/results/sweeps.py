"""cb_sweep's bookkeeping. Results can be read without it, so a part that is missing or damaged is passed over."""

import contextlib
import json
import os
import re

from .model import Launch, Record

BOOKKEEPING = ("sweep.json", "journal", "logs")


def configurations(folder: str) -> list[str]:
    """In the order in which the user gave them."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        with open(os.path.join(folder, "sweep.json"), "rb") as file:
            return [str(item["name"]) for item in json.load(file)["experiment"]["configurations"]]
    return []


def failed_launches(folder: str) -> list[Launch]:
    """Of a sweep, or of one configuration in it. They left no result file, and have no rows.

    A later success makes up for a failure, unless that was wrong data.
    """
    top, prefix = folder, ""
    if not configurations(top):
        top, prefix = os.path.normpath(os.path.join(folder, os.pardir)), os.path.basename(os.path.abspath(folder)) + "/"
    journal = os.path.join(top, "journal")
    if not configurations(top) or not os.path.isfile(journal):
        return []
    failed: dict[str, Launch] = {}
    with open(journal, "rb") as file:
        for number, line in enumerate(file, 1):
            with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
                entry = json.loads(line)
                name = entry["launch"]
                if not name.startswith(prefix) or name in failed and failed[name].invalid:
                    continue
                if entry["outcome"] == "ok":
                    failed.pop(name, None)
                elif entry["outcome"] in ("failed", "hung"):
                    failed[name] = _launch(journal, number, entry)
    return list(failed.values())


def _launch(journal: str, number: int, entry: Record) -> Launch:
    words = [str(word) for word in entry["command"]]
    programs = [found[1] for word in words if (found := re.search(r"(?:^|/)(cb_\w+)$", word))]
    ranks = re.search(r"-n(\d+)(-[a-z]+)?$", entry["case"])
    run = {"labels": dict(word.split("=", 2)[1:] for word in words if re.match("--label=.*=", word)),
           "program": programs[0] if programs else "", "ranks": int(ranks[1]) if ranks else None}
    reason = str(entry["reason"])
    return Launch(journal, number, f"{journal}:{number}", run, status=4 if entry["outcome"] == "hung" else 1,
                  reason=reason, invalid="validation failed" in reason)
