"""The formats of export, for the command line and the window alike."""

import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scrubjay.export.extract import ExportError, Extract
from scrubjay.export.spreadsheet import csv_bytes
from scrubjay.export.trace_table import trace_table
from scrubjay.export.web_page import web_page
from scrubjay.files import write_whole
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.recording.recording import Recording

FORMATS = {
    ".html": "Web page that scrubs in any browser",
    ".csv": "Trace table for a spreadsheet",
    ".pdf": "Worksheet to print, with its answer key",
}


@dataclass(frozen=True)
class Exported:
    render: Callable[[], bytes]
    """A PDF needs a Qt application, and must be drawn on its thread."""
    remains: list[str]
    """Sentences on what of the run it holds."""
    private: bool
    """Only its owner may read the recording, so only they may read this."""

    def save(self, path: Path) -> None:
        write_whole(path, self.render(), private=self.private)


def format_of(path: Path) -> str:
    suffix = {".htm": ".html"}.get(path.suffix.lower(), path.suffix.lower())
    if suffix not in FORMATS:
        raise ExportError(f"End the name of {path.name or path} with .html, .csv or .pdf.")
    return suffix


def _is_private(path: Path) -> bool:
    try:
        return not path.stat().st_mode & stat.S_IROTH
    except OSError:
        return True


def export(
    recording: Recording, extract: Extract, suffix: str, *, monitor: Monitor = UNWATCHED
) -> Exported:
    private = _is_private(recording.path)
    if suffix == ".html":
        page = web_page(recording, extract, monitor=monitor)
        return Exported(lambda: page.html.encode("utf-8", "replace"), page.remains, private)
    if suffix == ".csv":
        table = trace_table(recording, extract, monitor=monitor)
        return Exported(lambda: csv_bytes(table.cells()), table.remains, private)
    from scrubjay_app.gui.features.lessons.worksheet import MOST_ROWS, check_width, worksheet

    table = trace_table(recording, extract, MOST_ROWS, "a worksheet", monitor=monitor)
    check_width(table)
    return Exported(lambda: worksheet(table), table.remains, private)
