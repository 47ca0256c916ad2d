"""Runs one launch in a process group of its own, and ends that group on a time-out or an interruption."""

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

# After SIGTERM, a launcher gets this long to end its ranks on other nodes.
GRACE_SECONDS = 10.0
# This is short beside any launch, and long enough not to take CPU time from the ranks.
POLL_SECONDS = 0.02
PR_SET_PDEATHSIG = 1


@dataclass
class Interruption:
    signal: int = 0


@contextlib.contextmanager
def deferred_signals() -> Iterator[Interruption]:
    """Notes a request to stop, so that the sweep can act on it where nothing is half written."""
    interruption = Interruption()

    def note(number: int, _: object) -> None:
        interruption.signal = number

    # A signal that is ignored, as under nohup, stays so.
    previous = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
                if signal.getsignal(number) != signal.SIG_IGN}
    try:
        yield interruption
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def wait(pid: int, seconds: float, stop: Callable[[], bool] = lambda: False) -> bool:
    """Returns whether the process ended. It is not reaped, so that its ID cannot pass to another process group."""
    end = time.monotonic() + seconds
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        if stop() or time.monotonic() >= end:
            return False
        time.sleep(POLL_SECONDS)
    return True


def run(words: list[str], environment: dict[str, str], log: IO[bytes], seconds: float,
        interruption: Interruption) -> int | None:
    """Returns the launch's exit status, or None if it had to be ended."""
    prctl = getattr(ctypes.CDLL(None), "prctl", None)

    def end_with_parent() -> None:
        # Otherwise a sweep that gets SIGKILL would leave a launch running, which would disturb the resumed sweep.
        if prctl:
            prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))

    child = subprocess.Popen(words, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT,
                             start_new_session=True, preexec_fn=end_with_parent)
    try:
        ended = wait(child.pid, seconds, lambda: bool(interruption.signal))
        if not ended:
            os.killpg(child.pid, signal.SIGTERM)
            wait(child.pid, GRACE_SECONDS)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        status = child.wait()
    return status if ended else None
