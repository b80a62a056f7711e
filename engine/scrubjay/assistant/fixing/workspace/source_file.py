"""A Python file's text, and the way back to its bytes."""

import difflib
import io
import re
import tokenize
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scrubjay.assistant.fixing.goals.goal import FixError

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r")


def split_lines(text: str) -> list[str]:
    """With their ends. Unlike `str.splitlines`, only at what Python takes for a line end."""
    return _LINE.findall(text)


@dataclass(frozen=True)
class SourceFile:
    path: Path
    data: bytes
    encoding: str
    raw: str

    @classmethod
    def read(cls, path: Path) -> "SourceFile":
        try:
            data = path.read_bytes()
            first_lines = io.BytesIO(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
            encoding = tokenize.detect_encoding(first_lines.readline)[0]
            return cls(path, data, encoding, data.decode(encoding))
        except OSError as error:
            raise FixError(f"Cannot read {path}: {error.strerror}.") from error
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise FixError(
                f"{path} is not text that Python can read. Save it as UTF-8 and try again."
            ) from error

    @cached_property
    def text(self) -> str:
        """With `\\n` line ends."""
        return _LINE_END.sub("\n", self.raw)

    def with_line_ends(self, text: str) -> str:
        """Each line that stays keeps its own ending; a new line takes its neighbour's."""
        if "\r" not in self.raw:
            return text
        old, new = split_lines(self.raw), split_lines(text)
        matcher = difflib.SequenceMatcher(None, split_lines(self.text), new, autojunk=False)
        ends = [line[len(line.rstrip("\r\n")) :] for line in old]
        lines: list[str] = []
        for tag, i, i_stop, j, j_stop in matcher.get_opcodes():
            if tag == "equal":
                lines += old[i:i_stop]
            else:
                end = ends[min(i, len(ends) - 1)] or ends[0]
                lines += [line.replace("\n", end) for line in new[j:j_stop]]
        return "".join(lines)

    def encode(self, text: str) -> bytes:
        return self.with_line_ends(text).encode(self.encoding, "backslashreplace")
