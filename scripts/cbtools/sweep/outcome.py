"""Decides whether a launch succeeded, and says why if it did not."""

import json
import re
import time
from pathlib import Path

# A benchmark ends with this status when its own time limit expires.
WATCHDOG_STATUS = 4
# Rank 0 may write from another node, and a network file system takes a moment to show that.
VISIBLE_SECONDS = 2.0


def error_message(log: Path) -> str:
    """Returns cb's own error message from a launch's log, or else the launcher's first line of text."""
    with log.open(errors="replace") as file:
        lines = [line.strip() for line in file.readlines(1 << 20)[1:]]
    own = [line for line in lines if re.match(r"cb_\w+: ", line)]
    other = [line for line in lines if re.search(r"[A-Za-z]{3}", line) and not re.match(r"#|\d+\s", line)]
    return "".join(filter(str.isprintable, next(iter(own + other), "")))[:300]


def result_file_problem(result: Path, ranks: int | None) -> str:
    """Returns what is wrong with the result file of a launch that ended with status 0, or ""."""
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


def classify(status: int, log: Path, result: Path, ranks: int | None) -> tuple[str, str]:
    """Returns the outcome ("ok", "hung" or "failed") and its reason, for a launch that ended by itself."""
    if status:
        ending = f"status {status}" if status > 0 else f"signal {-status}"
        return "hung" if status == WATCHDOG_STATUS else "failed", ": ".join(filter(None, (ending, error_message(log))))
    reason = result_file_problem(result, ranks)
    return "failed" if reason else "ok", reason
