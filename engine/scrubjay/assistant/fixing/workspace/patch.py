"""A fix as changes to files: shown as a diff, applied, and undone."""

import base64
import difflib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from scrubjay.assistant.fixing.goals.goal import FixError
from scrubjay.files import replacing
from scrubjay.source.source_file import SourceFile, split_lines

FORMAT = 1


@dataclass(frozen=True)
class FileChange:
    path: Path
    before: bytes
    after: bytes


@dataclass(frozen=True)
class Patch:
    changes: tuple[FileChange, ...]
    diff: str

    @classmethod
    def between(cls, files: Mapping[str, SourceFile], texts: Mapping[str, str]) -> "Patch":
        names = sorted(name for name in texts if texts[name] != files[name].text)
        changes = (
            FileChange(files[n].path, files[n].data, files[n].encode(texts[n], "backslashreplace"))
            for n in names
        )
        return cls(tuple(changes), "".join(_diff(n, files[n], texts[n]) for n in names))

    def apply(self) -> None:
        _replace_all(self.changes, "since the fix was found. Look for a fix again.")

    def undo(self) -> None:
        backward = [FileChange(c.path, c.after, c.before) for c in self.changes]
        _replace_all(backward, "since the fix was applied, and undoing it would lose that work.")

    def to_json(self) -> str:
        changes = [
            [str(c.path), *(base64.b64encode(data).decode() for data in (c.before, c.after))]
            for c in self.changes
        ]
        return json.dumps({"format": FORMAT, "diff": self.diff, "changes": changes})

    @classmethod
    def from_json(cls, text: str) -> "Patch":
        try:
            stored = json.loads(text)
            if stored["format"] != FORMAT:
                raise FixError(
                    "That fix was applied by another version of Scrubjay. Undo it there."
                )
            changes = (
                FileChange(Path(path), base64.b64decode(before), base64.b64decode(after))
                for path, before, after in stored["changes"]
            )
            return cls(tuple(changes), stored["diff"])
        except (ValueError, KeyError, TypeError) as error:
            raise FixError("The note of that fix is damaged, so it cannot be undone.") from error


def _diff(name: str, file: SourceFile, text: str) -> str:
    mark = "\ufeff" if file.encoding == "utf-8-sig" else ""
    old, new = split_lines(mark + file.raw), split_lines(mark + file.with_line_ends(text))
    return "".join(
        line if line.endswith(("\n", "\r")) else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")
    )


def _replace_all(changes: Iterable[FileChange], advice: str) -> None:
    """All of the files, or none."""
    done: list[FileChange] = []
    changes = list(changes)
    try:
        for change in changes:
            if not change.path.exists() or change.path.read_bytes() != change.before:
                raise FixError(f"{change.path} has changed {advice}")
            if not os.access(change.path, os.W_OK):
                raise FixError(f"{change.path} is read-only. Make it writable and try again.")
        for change in changes:
            _write(change.path, change.after)
            done.append(change)
    except OSError as error:
        for written in done:
            _write(written.path, written.before)
        raise FixError(f"Cannot write {change.path}: {error.strerror}.") from error


def _write(path: Path, data: bytes) -> None:
    path = path.resolve()
    with replacing(path) as draft:
        draft.write_bytes(data)
    # Python would trust a cached copy from the same second, if the size has not changed either.
    for cached in (path.parent / "__pycache__").glob("*.pyc"):
        if cached.name.startswith(f"{path.stem}."):
            cached.unlink(missing_ok=True)
