import time

import psutil


def has_ended(pid, seconds=30):
    """Waits for that. In a container nobody may collect an orphan, so a zombie counts."""
    deadline = time.monotonic() + seconds
    try:
        process = psutil.Process(pid)
        while process.is_running() and (psutil.WINDOWS or process.status() != "zombie"):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
    return True
