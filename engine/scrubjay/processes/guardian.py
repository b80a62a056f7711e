"""Nothing that Scrubjay starts outlives it, however Scrubjay ends.

A process that is killed cannot tidy up, and a child that sleeps or is stuck cannot notice that its
parent has gone. So a third process, the guardian, is told of each child and scratch folder through
a pipe. Every system closes that pipe when Scrubjay ends, and `cleanup` then removes what is left.
"""

import json
import logging
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FROZEN_FLAG = "--guardian-process"
"""A bundle's executable runs `cleanup.main` when this is its only argument."""

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Without this creation flag, each child of a windowed program opens a console on Windows."""

_lock = threading.RLock()  # A collected object may release its folder at any moment.
_guardian: "subprocess.Popen[bytes] | None" = None


def start() -> None:
    global _guardian
    with _lock:
        if _guardian is not None:
            return
        frozen = getattr(sys, "frozen", False)
        words = [FROZEN_FLAG] if frozen else ["-P", "-m", "scrubjay.processes.cleanup"]
        try:
            _guardian = subprocess.Popen(
                [sys.executable, *words],
                bufsize=0,
                cwd=Path(sys.executable).anchor,  # Windows cannot remove a working folder.
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # What ends Scrubjay's terminal must not end it too.
                creationflags=NO_WINDOW,
            )
            _guardian.returncode = 0  # It is meant to outlive us, so Popen is not to warn of that.
        except OSError:
            logging.getLogger(__name__).warning("The guardian cannot be started", exc_info=True)


def guard(what: int | str) -> None:
    """A process, by its id, or a folder."""
    start()
    _tell(what, guarded=True)


def release(what: int | str) -> None:
    _tell(what, guarded=False)


def _tell(what: int | str, guarded: bool) -> None:
    with _lock, suppress(OSError):
        if _guardian is not None and _guardian.stdin is not None:
            _guardian.stdin.write(json.dumps([what, guarded]).encode() + b"\n")


@contextmanager
def scratch_folder(prefix: str = "scrubjay-") -> Iterator[Path]:
    """A temporary folder that is removed even if Scrubjay is killed."""
    with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as folder:
        guard(folder)
        yield Path(folder).resolve()
    if not Path(folder).exists():  # Else a file in it is still open, and it gets a second try.
        release(folder)
