"""Where the recordings of a program's child processes are: `run.child-1.jay` beside `run.jay`."""

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scrubjay.errors import RecordingError
from scrubjay.recording.format import blocks

_CHILD_NAME = re.compile(r"(.*)\.child-([0-9]+)\.jay", re.DOTALL)


@dataclass(frozen=True)
class Parent:
    """What a child's recording says of the run that it was part of."""

    identity: str
    name: str
    """The name that the run's own recording was given."""
    pid: int
    """The child's."""


def parent_from_json(stored: Any) -> Parent | None:
    if stored is None:
        return None
    return Parent(str(stored["identity"]), Path(stored["name"]).name, int(stored["pid"]))


def child_path(path: Path, number: int) -> Path:
    return path.with_name(f"{path.stem}.child-{number}.jay")


def parent_paths(child: Path, parent: Parent) -> list[Path]:
    """Where the run's own recording may be: under its first name, or renamed with its children."""
    name = _CHILD_NAME.fullmatch(child.name)
    return [child.parent / parent.name, *([child.with_name(f"{name[1]}.jay")] if name else [])]


def numbered_children(path: Path) -> list[Path]:
    """The children's recordings that are named after this one, of whichever run."""
    return [child for child, stem, _ in _beside(path) if stem == path.stem]


def children_of(path: Path, identity: str) -> list[Path]:
    """Found by the run's identity, so they may be renamed, and another run's are never taken."""
    found = [(child, stem) for child, stem, parent in _beside(path) if parent.identity == identity]
    namesakes = [child for child, stem in found if stem == path.stem]  # A copy has its own.
    return namesakes or [child for child, _ in found]


def _beside(path: Path) -> list[tuple[Path, str, Parent]]:
    names = filter(None, (_CHILD_NAME.fullmatch(each.name) for each in path.parent.glob("*.jay")))
    found = []
    for name in sorted(names, key=lambda name: int(name[2])):
        child = path.with_name(name[0])
        if parent := _read_parent(child):
            found.append((child, name[1], parent))
    return found


def _read_parent(path: Path) -> Parent | None:
    with suppress(
        OSError, RecordingError, AttributeError, LookupError, TypeError, ValueError, zlib.error
    ):
        if path.is_file():
            with path.open("rb") as file:
                blocks.check_signature(file, str(path))
                for block in blocks.sound_blocks(file, path.stat().st_size):
                    start, stop = block.offsets[:2]
                    file.seek(start)
                    head = blocks.from_json(blocks.inflate(file.read(stop - start)))
                    return parent_from_json(head.get("parent"))
    return None
