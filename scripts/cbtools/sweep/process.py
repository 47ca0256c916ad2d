"""Runs one launch in a process group of its own, and ends that group when it must."""

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

# Time for a launcher to end its ranks on other nodes.
GRACE_SECONDS = 10.0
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
    """Whether it ended. It is left unreaped, so that its number cannot pass to another process group."""
    end = time.monotonic() + seconds
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        if stop() or time.monotonic() >= end:
            return False
        time.sleep(POLL_SECONDS)
    return True


def run(words: list[str], environment: dict[str, str], log: IO[bytes], seconds: float,
        interruption: Interruption) -> int | None:
    """The exit status, or None if the launch had to be ended."""
    prctl = getattr(ctypes.CDLL(None), "prctl", None)

    def end_with_parent() -> None:
        # Or a sweep that is killed outright would leave a launch to disturb the resumed one.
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
