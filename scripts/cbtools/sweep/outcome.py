"""Decides whether a launch counts, and says why not."""

import json
import re
import time
from pathlib import Path

WATCHDOG_STATUS = 4
# Rank 0 may write from another node, and a network file system takes a moment to show that.
VISIBLE_SECONDS = 2.0


def complaint(log: Path) -> str:
    """cb's own message if there is one, or else the first line from the launcher that says something."""
    with log.open(errors="replace") as file:
        lines = [line.strip() for line in file.readlines(1 << 20)[1:]]
    own = [line for line in lines if re.match(r"cb_\w+: ", line)]
    other = [line for line in lines if re.search(r"[A-Za-z]{3}", line) and not re.match(r"#|\d+\s", line)]
    return "".join(filter(str.isprintable, next(iter(own + other), "")))[:300]


def flaw(result: Path, ranks: int | None) -> str:
    """What is wrong with the result file of a launch that ended with status 0."""
    end = time.monotonic() + VISIBLE_SECONDS
    while not result.exists():
        if time.monotonic() >= end:
            return "no result file appeared; the output folder must be on a file system that all nodes share"
        time.sleep(0.1)
    try:
        records = [json.loads(line) for line in result.read_bytes().splitlines()]
        runs = [record for record in records if record["type"] == "run"]
    except (ValueError, KeyError, TypeError):
        return "the result file is damaged"
    if len(runs) > 1:
        return f"{len(runs)} separate jobs ran instead of one; the launcher does not match the MPI library"
    if not runs or records[-1]["type"] != "end" or records[-1].get("status") != 0:
        return "the result file is incomplete"
    if ranks and runs[0].get("ranks") != ranks:
        return f"{runs[0].get('ranks')} ranks ran instead of {ranks}"
    return ""


def judge(status: int, log: Path, result: Path, ranks: int | None) -> tuple[str, str]:
    """The outcome and its reason, for a launch that ended by itself."""
    if status:
        ending = f"status {status}" if status > 0 else f"signal {-status}"
        return "hung" if status == WATCHDOG_STATUS else "failed", ": ".join(filter(None, (ending, complaint(log))))
    reason = flaw(result, ranks)
    return "failed" if reason else "ok", reason
