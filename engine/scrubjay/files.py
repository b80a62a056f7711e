"""Reading text as people save it, and writing a file so that a failure loses nothing."""

import errno
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scrubjay.errors import ScrubjayError


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, as editors and shells save them, with `\\n` line ends.

    A Python file says its own encoding: see `scrubjay.source.source_file`.
    """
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
        os.replace(draft, target)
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


def is_local_file(name: str | Path) -> bool:
    """A recording may name a Windows share, and merely looking at one contacts its host."""
    return not str(name).startswith(("\\\\", "//")) and os.path.isfile(name)
