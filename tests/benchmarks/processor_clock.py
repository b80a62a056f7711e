"""A budget that a busy machine does not shorten."""

import contextlib
import time

import psutil


class ProcessorClock:
    """Seconds of processor time used by this process and all that it has started."""

    def __init__(self):
        self._read_at = self._seconds = self._total = 0.0

    def __call__(self):
        if time.monotonic() - self._read_at > 0.25:
            me, total = psutil.Process(), 0.0
            for process in (me, *me.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    total += sum(process.cpu_times()[:4])
            # The total drops when a process is killed with children that it never waited for.
            self._seconds += max(0, total - self._total)
            self._read_at, self._total = time.monotonic(), total
        return self._seconds
