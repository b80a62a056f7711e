"""Reading text as people save it, and writing a file so that a failure loses nothing."""

import errno
import json
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from scrubjay.errors import ScrubjayError


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, as editors and shells save them, with `\\n` line ends.

    A Python file says its own encoding: see `scrubjay.source.source_file`.
    """
    if not data:  # The library would log that it could not decode it.
        return ""
    from bs4 import UnicodeDammit  # Slow to import, and most commands read no text.

    text = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252"]).unicode_markup
    return re.sub(r"\r+\n|\r", "\n", text or "")


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Gives a draft to write, which takes the file's place in one move when the block ends well.

    A symbolic link stays a link, and the file keeps its mode. With `private`, only its owner can
    read it. Raises `OSError`.
    """
    target = Path(os.path.realpath(path))
    if path.exists() and not path.is_file():
        yield path  # A device or a pipe, such as /dev/stdout, must not be replaced.
        return
    keeps_mode = target.exists() and not private
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    draft.touch(0o600 if private or keeps_mode else 0o666, exist_ok=False)
    try:
        yield draft
        if keeps_mode:
            shutil.copymode(target, draft)
        replace_file(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, data: bytes, *, private: bool = False) -> None:
    """As `replacing`, but a failure is a `ScrubjayError`."""
    try:
        with replacing(path, private=private) as draft:
            draft.write_bytes(data)
    except OSError as error:
        raise ScrubjayError(
            f"Cannot write {path}: {error.strerror}. Choose another place."
        ) from None


def replace_file(draft: Path, target: Path) -> None:
    """As `os.replace`, but on Windows too a reader from `open_replaceable` is no obstacle."""
    try:
        os.replace(draft, target)
    except PermissionError:
        if sys.platform != "win32" or not target.is_file():
            raise
        # Windows lets an open file be renamed or deleted, but not be moved over.
        old = target.rename(target.with_name(f".{uuid.uuid4().hex}.old"))
        try:
            draft.rename(target)
        except OSError:
            old.rename(target)
            raise
        with suppress(OSError):
            old.unlink()


def open_replaceable(path: Path) -> BinaryIO:
    """For reading. On Windows, a plain `open` would stop everyone from replacing or deleting it."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        sharing = 1 | 2 | 4  # Others may read, write and delete.
        handle = _winapi.CreateFile(
            str(path), _winapi.GENERIC_READ, sharing, 0, _winapi.OPEN_EXISTING, 0, 0
        )
        return open(msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT), "rb")
    return path.open("rb")


def is_local_file(name: str | Path, opened: Iterable[Path] = ()) -> bool:
    """A recording may name a Windows share, and merely looking at one contacts its host.

    A share counts as local if the user's home, or a file that they `opened`, is on it.
    """
    if share := _share_of(name):
        known = [*map(str, opened), str(Path.home())]
        # A mapped drive, such as H:, resolves to its share.
        resolved = [Path(os.path.realpath(path)) for path in known]
        if share not in map(_share_of, known + resolved):
            return False
    return os.path.isfile(name)


def _share_of(name: str | Path) -> str:
    text = str(name).replace("/", "\\").lower()
    return PureWindowsPath(text).drive or text if text.startswith("\\\\") else ""
