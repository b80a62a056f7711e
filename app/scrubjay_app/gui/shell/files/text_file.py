"""A source file on disk, written back in the encoding and with the line ends that it came in."""

import codecs
import difflib
import io
import os
import re
import shutil
import tokenize
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from scrubjay.errors import ScrubjayError

_LINE_END = re.compile(r"\r\n|\r|\n")
_LARGEST = 5_000_000


@dataclass(frozen=True)
class TextFile:
    path: Path
    data: bytes
    encoding: str
    text: str
    """With "\\n" line ends."""

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        try:
            with path.open("rb") as file:
                data = file.read(_LARGEST + 1)
        except OSError as error:
            raise ScrubjayError(f"Cannot read {path}: {error.strerror}.") from None
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ScrubjayError(f"{path} is in UTF-16, which Python cannot run. Save it as UTF-8.")
        if b"\0" in data or len(data) > _LARGEST:
            raise ScrubjayError(
                f"{path} is neither a Python script nor a recording. Open a .py or .jay file."
            )
        encoding = _declared_encoding(data)
        try:
            text = data.decode(encoding)
        except (UnicodeError, LookupError):
            # Python will refuse the file and say why. Latin-1 at least keeps every byte.
            encoding, text = "latin-1", data.decode("latin-1")
        return cls(path, data, encoding, _LINE_END.sub("\n", text))

    def write(self, text: str) -> "TextFile":
        """Replace the file in one move, so that a full disk cannot leave half of it."""
        data = self._encode(text)
        target = self.path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            if target.exists() and not os.access(target, os.W_OK):
                raise PermissionError(13, "it is read-only")
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        except OSError as error:
            if os.path.exists(draft):
                draft.unlink()
            raise ScrubjayError(
                f"Cannot save {self.path}: {error.strerror}. Use Save As to put it elsewhere."
            ) from None
        return TextFile.read(self.path)

    def _encode(self, text: str) -> bytes:
        old_header, new_header = self.text.split("\n", 2)[:2], text.split("\n", 2)[:2]
        encoding = self.encoding
        declared = _declared_encoding("\n".join(new_header).encode(errors="replace"))
        if declared != _declared_encoding("\n".join(old_header).encode(errors="replace")):
            encoding = declared
        try:
            return self._with_line_ends(text).encode(encoding)
        except UnicodeEncodeError as error:
            line = len(_LINE_END.findall(error.object[: error.start])) + 1
            raise ScrubjayError(
                f"Cannot save {self.path.name}: {error.object[error.start]!r} on line {line} does "
                f"not exist in its encoding, {encoding}. Remove it, or declare UTF-8."
            ) from None

    def _with_line_ends(self, text: str) -> str:
        ends = _LINE_END.findall(self.data.decode(self.encoding))
        usual = Counter(ends).most_common(1)[0][0] if ends else "\n"
        if len(set(ends)) <= 1:
            return text.replace("\n", usual)
        *lines, tail = text.split("\n")
        matcher = difflib.SequenceMatcher(None, self.text.split("\n")[:-1], lines)
        kept = {
            new + offset: ends[old + offset]
            for old, new, size in matcher.get_matching_blocks()
            for offset in range(size)
        }
        return "".join(line + kept.get(index, usual) for index, line in enumerate(lines)) + tail


def is_local_file(name: str | Path) -> bool:
    """A recording may name a Windows share, and merely looking at one contacts its host."""
    return not str(name).startswith(("\\\\", "//")) and os.path.isfile(name)


def _declared_encoding(data: bytes) -> str:
    try:
        return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    except SyntaxError:
        return "utf-8"
