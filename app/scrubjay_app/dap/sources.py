"""The editor's files and lines, and the recording's.

They differ once a file has been edited since the run, or when the run was made on another machine.
"""

from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.files import is_local_file
from scrubjay.recording.recording import Recording
from scrubjay.session.locations import find_file
from scrubjay.source.line_map import line_map
from scrubjay.source.source_file import SourceFile
from scrubjay_app.dap.wire import Arguments, Json, RequestError


class Sources:
    def __init__(self, recording: Recording, lines_start_at_1: bool) -> None:
        self._recording = recording
        self._files = list(recording.sources)
        self._offset = 0 if lines_start_at_1 else 1
        self._local: dict[str, str] = {}
        """What the editor calls a recorded file."""
        self._described: dict[str, Json] = {}

    def forget(self) -> None:
        """The files may have been edited by the next stop."""
        self._described.clear()

    def place(self, file: str, line: int) -> Json:
        """The members that give a recorded line to the editor."""
        where = {"line": max(1, line) - self._offset}
        if file not in self._recording.sources:
            return where
        if file not in self._described:
            self._described[file] = self._describe(file)
        return {**where, "source": self._described[file]}

    def text(self, reference: int) -> str:
        return self._recording.sources[self._referred_to(reference)]

    def recorded_line(self, source: Arguments, line: int) -> tuple[str, int]:
        """Raises `ScrubjayError` for a line that the recording does not have."""
        line += self._offset
        if reference := source.get("sourceReference", int):
            return self._referred_to(reference), line
        path = source.need("path", str)
        text, file = _text_on_disk(path), self._recorded_file(path)
        self._local[file] = path
        self._described.pop(file, None)
        if text is None or text == self._recording.sources[file]:
            return file, line
        if (old := line_map(text, self._recording.sources[file]).get(line)) is None:
            raise RequestError("This line was added after the run. Record the program again.")
        return file, old

    def _recorded_file(self, path: str) -> str:
        try:
            return find_file(self._recording, path)
        except ScrubjayError:
            text, name = _text_on_disk(path), Path(path).name
            for file, recorded in self._recording.sources.items():
                if recorded == text and _name(file) == name:
                    return file
            raise

    def _describe(self, file: str) -> Json:
        path = self._local.get(file, file)
        if _text_on_disk(path) == self._recording.sources[file]:
            return {"name": _name(file), "path": path}
        reference = self._files.index(file) + 1
        return {
            "name": _name(file),
            "path": path,
            "sourceReference": reference,
            "origin": "as it ran",
        }

    def _referred_to(self, reference: int) -> str:
        if not 0 < reference <= len(self._files):
            raise RequestError(f"There is no source with the reference {reference}.")
        return self._files[reference - 1]


def _name(file: str) -> str:
    return file.replace("\\", "/").rpartition("/")[2]


def _text_on_disk(path: str) -> str | None:
    try:
        return SourceFile.read(Path(path)).text if is_local_file(path) else None
    except (ScrubjayError, OSError):
        return None
