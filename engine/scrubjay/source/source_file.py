"""A Python file's text, and the way back to its bytes: an edit changes not one byte more."""

import codecs
import difflib
import io
import re
import tokenize
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.files import write_whole

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r")
_LARGEST = 5_000_000


def split_lines(text: str) -> list[str]:
    """With their ends. Unlike `str.splitlines`, only at what Python takes for a line end."""
    return _LINE.findall(text)


def declared_encoding(source: bytes | str) -> str:
    """As Python finds it: from a byte order mark or a coding line, and otherwise UTF-8."""
    data = source if isinstance(source, bytes) else source.encode("ascii", "replace")
    lines = io.BytesIO(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    try:
        return tokenize.detect_encoding(lines.readline)[0]
    except SyntaxError:
        return "utf-8"


def without_coding_line(text: str) -> str:
    """For a copy that is saved as UTF-8, whatever the original declared."""
    lines = text.split("\n", 2)
    lines[:2] = ["#" if line.startswith("#") and "coding" in line else line for line in lines[:2]]
    return "\n".join(lines)


@dataclass(frozen=True)
class SourceFile:
    path: Path
    data: bytes
    encoding: str
    raw: str
    """With the file's own line ends."""

    @classmethod
    def read(cls, path: Path) -> "SourceFile":
        try:
            with path.open("rb") as file:
                data = file.read(_LARGEST + 1)
        except OSError as error:
            raise ScrubjayError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ScrubjayError(f"{path} is in UTF-16, which Python cannot run. Save it as UTF-8.")
        if b"\0" in data or len(data) > _LARGEST:
            raise ScrubjayError(f"{path} is not a Python script. Choose a .py file.")
        encoding = declared_encoding(data)
        try:
            return cls(path, data, encoding, data.decode(encoding))
        except (UnicodeError, LookupError):
            # Python will refuse the file and say why. Latin-1 lets it be edited, byte for byte.
            return cls(path, data, "latin-1", data.decode("latin-1"))

    @cached_property
    def text(self) -> str:
        """With `\\n` line ends."""
        return _LINE_END.sub("\n", self.raw)

    def with_line_ends(self, text: str) -> str:
        """Each line that stays keeps its own ending; a new line takes its neighbour's."""
        old = split_lines(self.raw)
        ends = [line[len(line.rstrip("\r\n")) :] for line in old]
        kinds = set(ends) - {""}
        if len(kinds) <= 1:
            return text.replace("\n", kinds.pop()) if kinds else text
        new = split_lines(text)
        matcher = difflib.SequenceMatcher(None, split_lines(self.text), new, autojunk=False)
        lines: list[str] = []
        for tag, i, i_stop, j, j_stop in matcher.get_opcodes():
            if tag == "equal":
                lines += old[i:i_stop]
            else:
                end = ends[min(i, len(ends) - 1)] or ends[0]
                lines += [line.replace("\n", end) for line in new[j:j_stop]]
        return "".join(lines)

    def encode(self, text: str, errors: str = "strict") -> bytes:
        """In the file's encoding, unless the edit changed the coding line."""
        declared = declared_encoding(text)
        encoding = self.encoding if declared == declared_encoding(self.text) else declared
        try:
            return self.with_line_ends(text).encode(encoding, errors)
        except UnicodeEncodeError as error:
            line = len(split_lines(error.object[: error.start + 1]))
            raise ScrubjayError(
                f"Cannot save {self.path.name}: {error.object[error.start]!r} on line {line} does "
                f"not exist in its encoding, {encoding}. Remove it, or declare UTF-8."
            ) from None

    def write(self, text: str) -> "SourceFile":
        write_whole(self.path, self.encode(text))
        return SourceFile.read(self.path)
