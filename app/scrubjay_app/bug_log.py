"""Our own bugs: the traceback goes to a log, and the user gets one sentence."""

import os
import time
import traceback

from scrubjay import paths


def log_bug(error: BaseException) -> str:
    """Log the traceback and return what to tell the user. SCRUBJAY_DEBUG=1 also prints it."""
    if os.environ.get("SCRUBJAY_DEBUG"):
        traceback.print_exception(error)
    summary = f"Scrubjay hit a bug of its own ({type(error).__name__}: {error})."
    log = paths.log_folder() / "scrubjay.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(time.strftime("%Y-%m-%d %H:%M:%S\n"))
            traceback.print_exception(error, file=file)
    except OSError:
        return f"{summary} Run it again with SCRUBJAY_DEBUG=1 to see the details."
    return f"{summary} Please report it, with the details in {log}."
