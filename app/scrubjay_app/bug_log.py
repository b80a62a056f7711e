"""The log file. Our own bugs go there with their tracebacks, and the user gets one sentence."""

import contextlib
import logging
import os
import sys
from pathlib import Path

_PACKAGES = ("scrubjay", "scrubjay_models", "scrubjay_app")
_LARGEST = 2_000_000

_log = logging.getLogger(__name__)


def log_file() -> Path:
    from scrubjay import paths  # Every command starts the log, and few write to it.

    return paths.log_folder() / "scrubjay.log"


class _LogFile(logging.Handler):
    """Opens the file for each entry: entries are rare, and several processes may share it."""

    def emit(self, record: logging.LogRecord) -> None:
        path = log_file()
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > _LARGEST:
                path.replace(path.with_suffix(".old.log"))
            with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                print(self.format(record), file=file)


def start_logging() -> None:
    """SCRUBJAY_DEBUG=1 also prints the entries. A second call does nothing."""
    if logging.getLogger(_PACKAGES[0]).handlers:
        return
    handlers: list[logging.Handler] = [_LogFile()]
    if os.environ.get("SCRUBJAY_DEBUG"):
        handlers.append(logging.StreamHandler(sys.__stderr__))
    for handler in handlers:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        for logger in map(logging.getLogger, _PACKAGES):
            logger.setLevel(logging.INFO)
            logger.addHandler(handler)


def log_bug(error: BaseException) -> str:
    """Log the traceback and return what to tell the user."""
    start_logging()
    _log.error("Unexpected exception", exc_info=error)
    summary = f"Scrubjay hit a bug of its own ({type(error).__name__}: {error})."
    if os.access(log_file(), os.W_OK):
        return f"{summary} Please report it, with the details in {log_file()}."
    return f"{summary} Run it again with SCRUBJAY_DEBUG=1 to see the details."
