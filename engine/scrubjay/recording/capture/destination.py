"""The file that a run is written to."""

import itertools
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from scrubjay.errors import RunError
from scrubjay.files import replace_file
from scrubjay.recording.format.blocks import MAGIC


class Destination:
    """Readable by its owner alone. An older recording there survives a run that never starts."""

    def __init__(self, path: Path) -> None:
        self.size = 0
        self._path = path = Path(os.path.realpath(path))
        self._draft: str | None = None
        self._refusal: str | None = None
        try:
            self.is_device = path.exists() and not path.is_file()
            if self.is_device:
                self._file = path.open("wb", buffering=0)
            else:
                _refuse_other_files(path)
                handle, self._draft = tempfile.mkstemp(".jay", ".recording-", path.parent)
                self._file = open(handle, "r+b", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise RunError(
                f"Cannot write the recording to {path}: {error.strerror}. Choose another place."
            ) from error

    def take_its_name(self, path: Path | None = None) -> None:
        """If another program holds the old file, the run goes beside it and is not lost."""
        if self._draft is None:
            return
        draft = Path(self._draft)
        path = self._path = path or self._path
        self._file.close()  # Windows cannot rename an open file.
        try:
            replace_file(draft, path)
        except PermissionError as error:
            names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
            path = draft.rename(next(name for name in names if not name.exists()))
            self._refusal = (
                f"{self._path} cannot be replaced ({error.strerror}); another program may have it "
                f"open. This run is in {path}."
            )
        self._draft = None
        self._file = path.open("a+b", buffering=0)

    def start_again(self, start: bytes, kept_bytes: int) -> None:
        """Go on in a new draft, of `start` and the last bytes of the file so far. The old file is
        whole until the new one takes its name."""
        handle, draft = tempfile.mkstemp(".jay", ".recording-", self._path.parent)
        try:
            with open(handle, "wb") as file:
                file.write(start)
                self._file.seek(self.size - kept_bytes)
                shutil.copyfileobj(self._file, file)
        except OSError:
            os.unlink(draft)
            self._file.seek(self.size)
            raise
        self.close()
        self._file = open(draft, "a+b", buffering=0)  # noqa: SIM115
        self._draft, self.size = draft, len(start) + kept_bytes

    def require_its_name(self) -> None:
        if self._refusal:
            raise RunError(self._refusal)

    def write(self, data: bytes) -> None:
        """All of it or, with an OSError, none."""
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            with suppress(OSError):
                self._file.truncate(self.size)
                self._file.seek(self.size)
            raise
        self.size += len(data)

    def close(self) -> None:
        self._file.close()
        if self._draft is not None:
            os.unlink(self._draft)


def _refuse_other_files(path: Path) -> None:
    if path.suffix != ".jay" and path.is_file():
        with path.open("rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise RunError(
                    f"{path} exists and is not a recording, so it was left alone. "
                    "Choose a name that ends in .jay."
                )
