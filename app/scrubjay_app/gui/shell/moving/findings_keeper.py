"""Brings back a recording's breakpoints and notes when it opens, and saves each change."""

from PySide6.QtCore import QObject

from scrubjay.errors import ScrubjayError
from scrubjay.session.stored_findings import StoredFindings
from scrubjay_app.gui.shell.workbench import Workbench

_KEY = "findings"


class FindingsKeeper(QObject):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self._stored: StoredFindings | None = None
        bench.playhead.recording_changed.connect(self._read)
        bench.playhead.findings_changed.connect(self._save)

    def _save(self) -> None:
        try:
            if self._stored:
                self._stored.write(self._bench.playhead.findings)
        except ScrubjayError as error:
            self._stored = None  # Said once is enough.
            self._bench.notify(str(error), "warning", key=_KEY)

    def _read(self) -> None:
        playhead, self._stored = self._bench.playhead, None
        self._bench.dismiss(_KEY)
        if playhead.recording is None:
            return
        stored = StoredFindings(playhead.recording)
        try:
            if found := stored.read():
                playhead.findings.replace_with(found)
                if any(found.bookmarks.values()):
                    self._bench.panes.offer("breakpoints")
        except ScrubjayError as error:
            self._bench.notify(str(error), "warning", key=_KEY)
        self._stored = stored
        # What was carried over from the last run goes with File > Save Recording.
        if self._bench.runs.made(playhead.recording):
            self._save()
