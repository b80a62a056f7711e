"""Progress on standard error: one line that rewrites itself, or a line a stage in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from scrubjay.monitor import Monitor
from scrubjay_models.progress import describe


@contextmanager
def progress_line() -> Iterator[Monitor]:
    live = sys.stderr.isatty()
    last_stage, last_time = "", 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last_stage, last_time
        if stage == last_stage and time.monotonic() - last_time < (0.1 if live else 15):
            return
        last_stage, last_time = stage, time.monotonic()
        text = describe(stage, done, total)
        print(f"\r{text:<60}" if live else f"{text}\n", end="", file=sys.stderr, flush=True)

    try:
        yield Monitor(stages=report)
    finally:
        if live and last_stage:
            print(f"\r{'':<60}\r", end="", file=sys.stderr, flush=True)
