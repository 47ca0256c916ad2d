"""Reads the checks in a folder, and keeps only what the state of the nodes needs.

A year of daily checks of 1,000 nodes has millions of records of single tests. Those lines are not parsed, and each
check is reduced before the next is read.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from ..errors import UserError
from ..reading import open_unpacked
from ..results import Launch, jsonl
from ..results.checks import TESTS, Check, is_check
from ..results.files import files_in

_RUN, _END, _NODE = (f'{{"type":"{kind}",'.encode() for kind in ("run", "end", "node"))
_UNUSED = tuple(f'{{"type":"{kind}",'.encode() for kind in (*TESTS, "uplink_test", "load_node", "counter", "row"))
_KEPT_RECORDS = ("finding", "switch", "load", "verdict")
_KEPT_FIELDS = ("program", "date", "settings", "labels")


class _ReducedCheck(Check):
    def __init__(self, launch: Launch):
        super().__init__(launch.labels.get("config", ""), launch)
        launch.run["hosts"] = list(map(sys.intern, launch.hosts))
        # These are worked out now, from the records that are then dropped.
        self.hosts, self.passed_hosts, self.speeds, self.inventories, self.rails
        self.verdict.update({"passed_hosts": []} if "passed_hosts" in self.verdict else {})
        launch.run = {key: launch.run.get(key) for key in _KEPT_FIELDS}
        launch.records = launch.of_type(*_KEPT_RECORDS)
        self.tests = []

    def has_tested(self, ends: set[str]) -> bool:
        """Reads the file again, which is needed only to clear a link that has failed."""
        names = [end.encode() for end in ends if end.isascii()]
        with open_unpacked(self.launch.path) as file:
            lines = [(number, line.decode(errors="replace")) for number, line in enumerate(file, 1)
                     if self.launch.run_id.encode() in line and all(name in line for name in names)]
        return any(Check("", launch).has_tested(ends) for launch in jsonl.read_numbered(self.launch.path, lines, []))


def read_checks(paths: Sequence[str], warnings: list[str]) -> list[Check]:
    """Other files in a folder, such as logs, are skipped. A copy of a check counts once."""
    checks: dict[str, Check] = {}
    try:
        for path in paths:
            for file in files_in(path) if os.path.isdir(path) else [path]:
                for launch in _launches_in(file, warnings):
                    if is_check(launch) and not (launch.run_id in checks and checks[launch.run_id].verdict):
                        checks[launch.run_id] = _ReducedCheck(launch)
    except OSError as error:
        raise UserError(f"{error.filename}: {error.strerror}") from None
    warnings += [f"{check.launch.place}: this check has no date, and was left out"
                 for check in checks.values() if not check.time]
    return list(checks.values())


def _launches_in(path: str, warnings: list[str]) -> Iterator[Launch]:
    with open_unpacked(path) as file:
        first = file.readline(1 << 26).removeprefix(b"\xef\xbb\xbf")
        if path.removesuffix(".gz").endswith(".jsonl") or jsonl.recognises(first[:1000].decode(errors="replace")):
            for lines in _parts(first, file):
                yield from jsonl.read_numbered(path, lines, warnings)


def _parts(first: bytes, rest: Iterable[bytes]) -> Iterator[list[tuple[int, str]]]:
    """Returns the lines that are needed, with their numbers. A part ends where every launch in it has ended."""
    lines = [(1, first.decode(errors="replace"))]
    running = 1
    for number, line in enumerate(rest, 2):
        if line.startswith(_UNUSED) and line.endswith(b"}\n") and line.rfind(b'{"type"') == 0:
            continue
        if line.startswith(_NODE) and line.endswith(b"]}\n") and line.rfind(b'{"type"') == 0:
            line = line.partition(b',"ports":[')[0] + b"}" if b',"ports":[' in line else line
        lines.append((number, line.decode(errors="replace")))
        running += (_RUN in line) - line.startswith(_END)
        if running == 0 and line.startswith(_END):
            yield lines
            lines = []
    yield lines
