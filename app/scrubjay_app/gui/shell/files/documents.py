"""The files being edited. An unsaved edit survives closing, a crash and another editor's save."""

import contextlib
import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextDocumentLayout, QWidget

from scrubjay import paths
from scrubjay.errors import ScrubjayError
from scrubjay.files import replacing
from scrubjay.source.source_file import SourceFile
from scrubjay_app.gui.shell.notices import Notices
from scrubjay_app.gui.widgets.basic import Choice, ask

_DRAFT_FORMAT = 1
# Qt would take these characters as breaks, so private-use ones stand in for them.
_BREAKS, _STAND_INS = "\u2028\u2029\ufdd0\ufdd1", "\U0010fff0\U0010fff1\U0010fff2\U0010fff3"
_TO_QT = str.maketrans(_BREAKS, _STAND_INS)
_FROM_QT = str.maketrans(_STAND_INS + "\u2028\u2029", _BREAKS + "\n\n")


class SourceText(QTextDocument):
    """Text that comes back out exactly as it went in."""

    def __init__(self, text: str, parent: QObject) -> None:
        super().__init__(parent)
        self.setDocumentLayout(QPlainTextDocumentLayout(self))
        self.setPlainText(text.translate(_TO_QT))
        self.setModified(False)

    def text(self) -> str:
        return self.toRawText().translate(_FROM_QT)

    def replace_text(self, text: str) -> None:
        """As one edit that can be undone, and that leaves cursors outside it where they are."""
        old, new = self.text(), text
        if old == new:
            return
        head = _shared_length(old, new)
        tail = _shared_length(old[head:][::-1], new[head:][::-1])
        cursor = QTextCursor(self)
        cursor.setPosition(qt_length(old[:head].translate(_TO_QT)))
        end = qt_length(old[: len(old) - tail].translate(_TO_QT))
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(new[head : len(new) - tail].translate(_TO_QT))


def _shared_length(first: str, second: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def qt_length(text: str) -> int:
    """Qt counts UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class Document(SourceText):
    def __init__(self, file: SourceFile, parent: QObject) -> None:
        super().__init__(file.text, parent)
        self.file = file


class Documents(QObject):
    saved = Signal(object)
    """The path of a file that the user saved here."""
    changed = Signal()
    """A document was opened, saved, reloaded, or became unsaved."""

    def __init__(self, window: QWidget, notices: Notices) -> None:
        super().__init__(window)
        self._window = window
        self._notices = notices
        self._open: dict[Path, Document] = {}
        self._drafts = paths.state_folder() / "drafts"
        self._draft_timer = QTimer(self, singleShot=True, interval=1000)
        self._draft_timer.timeout.connect(self.write_drafts)

    @property
    def paths(self) -> list[Path]:
        return list(self._open)

    def open(self, path: Path) -> Document:
        path = Path(path).resolve()
        if path not in self._open:
            document = self._open[path] = Document(SourceFile.read(path), self)
            self._recover_draft(document)
            document.modificationChanged.connect(self.changed)
            document.contentsChanged.connect(self._draft_timer.start)
            self.changed.emit()
        return self._open[path]

    def text(self, path: Path) -> str:
        document = self._open.get(Path(path).resolve())
        return document.text() if document else SourceFile.read(Path(path)).text

    def unsaved(self) -> list[Path]:
        return [path for path, document in self._open.items() if document.isModified()]

    def save_all(self) -> bool:
        return all(self.save(path) for path in self.unsaved())

    def save(self, path: Path) -> bool:
        document = self.open(path)
        on_disk = _read_if_there(document.file.path)
        if on_disk and on_disk.data != document.file.data:
            if not document.isModified():
                self.reload(path)
                return True
            question = f"{path.name} was changed by another program while you edited it."
            if not ask(self._window, question, "Saving replaces that version.", "Save Mine"):
                return False
        try:
            document.file = document.file.write(document.text())
        except ScrubjayError as error:
            self._notices.show_notice(str(error), "bad", key=f"file {path}")
            return False
        self._settle(document)
        self.saved.emit(document.file.path)
        return True

    def save_copy(self, path: Path, destination: Path) -> None:
        """The edits move to the copy, and the original goes back to what is on disk."""
        document = self.open(path)
        old = document.file
        replace(old, path=destination).write(document.text())
        self._adopt(document, _read_if_there(old.path) or old)
        self.reload(destination)

    def reload(self, path: Path) -> None:
        """Take up what is on disk now. Unsaved edits are kept, and the user is told."""
        document = self._open.get(Path(path).resolve())
        on_disk = _read_if_there(document.file.path) if document else None
        if document is None or on_disk is None or on_disk.data == document.file.data:
            return
        if document.isModified() and on_disk.text != document.text():
            self._notices.show_notice(
                f"{on_disk.path.name} was changed by another program. Your edits are still here.",
                "warning",
                [Choice("Load Their Version", lambda: self._adopt(document, on_disk))],
                key=f"file {on_disk.path}",
            )
        else:
            self._adopt(document, on_disk)

    def may_close(self) -> bool:
        """Ask what to do with unsaved edits. False if the user cancels."""
        unsaved = self.unsaved()
        if not unsaved:
            return True
        names = ", ".join(path.name for path in unsaved)
        detail = "If you do not, they are lost."
        answer = ask(self._window, f"Save your edits to {names}?", detail, "Save", "Discard")
        if answer == "Discard":
            for path in unsaved:
                self._adopt(self._open[path], _read_if_there(path) or self._open[path].file)
        return answer == "Discard" or (answer == "Save" and self.save_all())

    def _adopt(self, document: Document, file: SourceFile) -> None:
        document.file = file
        document.replace_text(file.text)
        self._settle(document)

    def _settle(self, document: Document) -> None:
        document.setModified(False)
        self._notices.dismiss(f"file {document.file.path}")
        self.write_drafts()
        self.changed.emit()

    def _draft_path(self, path: Path) -> Path:
        return self._drafts / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:24]}.json"

    def write_drafts(self) -> None:
        for path, document in self._open.items():
            with contextlib.suppress(OSError):
                if document.isModified():
                    self._drafts.mkdir(parents=True, exist_ok=True)
                    draft = {"format": _DRAFT_FORMAT, "path": str(path), "text": document.text()}
                    with replacing(self._draft_path(path), private=True) as file:
                        file.write_text(json.dumps(draft), encoding="utf-8")
                else:
                    self._draft_path(path).unlink(missing_ok=True)

    def _recover_draft(self, document: Document) -> None:
        path = document.file.path
        try:
            text = json.loads(self._draft_path(path).read_bytes())["text"]
        except (OSError, ValueError, KeyError, TypeError):
            return
        if isinstance(text, str) and text != document.file.text:
            document.replace_text(text)
            self._notices.show_notice(
                f"Your unsaved edits to {path.name} from last time are back.",
                "accent",
                [Choice("Discard Them", lambda: self._adopt(document, document.file))],
                key=f"file {path}",
            )


def _read_if_there(path: Path) -> SourceFile | None:
    try:
        return SourceFile.read(path)
    except ScrubjayError:
        return None
