"""Find what the chosen names hold in a recording, and which other names look like secrets."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from scrubjay.export.redaction.masking import MASK, SHORTEST
from scrubjay.export.redaction.slots import Replayer, Role, stored_blocks
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.recording.format import blocks
from scrubjay.recording.format.cells import Cells
from scrubjay.recording.format.damage import checked
from scrubjay.recording.format.value_cells import decode
from scrubjay.recording.recording import Recording
from scrubjay.recording.stand_ins import Match, Member, NotRecorded
from scrubjay.recording.values import Cut, LibraryValue

_SECRET_WORDS = re.compile(
    r"(^|_)(pass(word|wd|phrase|code)s?|pwd|pin|secrets?|token|credentials?|creds|auth|authorization"
    r"|bearer|cookie|dsn|jwt|ssn|(api|access|private|secret|signing|ssh|license)_?keys?"
    r"|session_?(id|key)|(database|db)_ur[li]|connection_string|card_number)(_|\d|$)"
)
_PLAIN_WORD = re.compile(r"[A-Za-z_ -]{0,24}")
_CODE = ("class", "function", "method", "module", "namespace")


@dataclass
class SecretSurvey:
    names: set[str] = field(default_factory=set)
    """Of the variables, fields and keys that a pattern chose."""
    secrets: dict[str, str] = field(default_factory=dict)
    """Each text that they held, with the name that held it."""
    objects: dict[int, str] = field(default_factory=dict)
    """The numbers of the objects that they led to, likewise."""
    too_short: set[str] = field(default_factory=set)
    """Names that held something too short to be recognised anywhere else."""
    cut: set[str] = field(default_factory=set)
    """Names that held a text of which only the start was recorded."""
    suspects: set[str] = field(default_factory=set)
    """Names that were not chosen, but look like secrets and held text or a long number."""


def chooser(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A pattern is a name, in any case, with `*` and `?` as in a shell."""

    @cache
    def is_chosen(name: str) -> bool:
        return bool(name) and any(fnmatchcase(name.casefold(), p.casefold()) for p in patterns)

    return is_chosen


def looks_secret(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
    is_name = len(name) <= 60 and " " not in name and name != "PWD"  # That is a shell's folder.
    return is_name and bool(_SECRET_WORDS.search(words))


def is_plain_word(key: Any) -> bool:
    """A key such as `user` says what is there, where any other may be the secret itself."""
    return type(key) is str and bool(_PLAIN_WORD.fullmatch(key))


def texts_of(cell: Any) -> list[str]:
    """How a stored value would be written out."""
    if cell is None or type(cell) is bool or (type(cell) is list and len(cell) < 2):
        return []
    value = decode(cell)
    if isinstance(value, bytes):
        return [value.decode("latin-1"), value.decode("utf-8", "replace")]
    if isinstance(value, Cut):
        return [value.start.removeprefix("b")[1:].replace("\\n", "\n")]
    if isinstance(value, LibraryValue) and isinstance(value.python, Match):
        return list(cell[3])
    if isinstance(value, LibraryValue) and not isinstance(value.python, Member):
        try:
            return [str(value.python)]
        except NotRecorded:
            return [value.text]
    return [str(value)] if isinstance(value, str | int | float | complex) else []


@checked
def survey(
    recording: Recording, patterns: Sequence[str], monitor: Monitor = UNWATCHED
) -> SecretSurvey:
    found, is_chosen, is_suspect = SecretSurvey(), chooser(patterns), cache(looks_secret)
    links: defaultdict[int, set[int]] = defaultdict(set)
    code: set[int] = set()
    for number, kind, role, name, cell in _cells(recording, monitor):
        is_ref = type(cell) is list and len(cell) == 1
        if kind in _CODE:
            code.add(number)
        elif is_ref and patterns and kind != "frame" and role in ("value", "key"):
            links[number].add(cell[0])
        if role != "value" or not name or cell == []:
            continue
        if is_chosen(name):
            found.names.add(name)
            if is_ref:
                found.objects[cell[0]] = name
            else:
                _note(found, name, cell)
        elif is_suspect(name) and any(t[SHORTEST - 1 :] and t != MASK for t in texts_of(cell)):
            found.suspects.add(name)
    pending = list(found.objects)
    for number in pending:
        for inner in links[number] - found.objects.keys():
            found.objects[inner] = found.objects[number]
            pending.append(inner)
    found.objects = {number: name for number, name in found.objects.items() if number not in code}
    if found.objects:
        for number, _, role, _, cell in _cells(recording, monitor, found.objects.__contains__):
            if role == "value" or (role == "key" and not is_plain_word(cell)):
                _note(found, found.objects[number], cell)
    return found


def _note(found: SecretSurvey, name: str, cell: Any) -> None:
    if type(cell) is list and cell[:1] == ["cut"]:
        found.cut.add(name)
    for text in texts_of(cell):
        if len(text) >= SHORTEST:
            found.secrets.setdefault(text, name)
        elif text:
            found.too_short.add(name)


def _cells(
    recording: Recording, monitor: Monitor, wanted: Callable[[int], bool] | None = None
) -> Iterator[tuple[int, str, Role, str, Any]]:
    """Each cell as it is written: its object's number and kind, its role and name, and itself.
    The texts inside arrays come only for objects that are `wanted`."""
    replayer = Replayer(recording)
    for _, sections in stored_blocks(recording, monitor):
        for section in filter(None, sections[blocks.FIRST_BUCKET :]):
            for key, changes in blocks.from_json(section).items():
                if wanted is None or wanted(int(key)):
                    yield from _written(replayer, int(key), changes, wanted is not None)


def _written(
    replayer: Replayer, number: int, changes: list[Any], opens_grids: bool
) -> Iterator[tuple[int, str, Role, str, Any]]:
    for cells, of_one_step in replayer.steps(number, changes):
        for change in of_one_step:
            written = replayer.apply(cells, change)
            if written and not replayer.is_grid(cells):
                kind = replayer.kind(cells)
                # A new name may have come to stand before an old value.
                for position in range(written.start, min(written.stop + 1, len(cells.cells))):
                    yield (
                        number,
                        kind,
                        *replayer.slot(number, cells, position),
                        cells.cells[position],
                    )
        if opens_grids and cells.cells and replayer.is_grid(cells):
            yield from ((number, "other", "value", "", cell) for cell in _grid_cells(cells))


def _grid_cells(cells: Cells) -> Iterator[Any]:
    stored = json.loads("".join(cells.cells))
    for column in stored.get("columns", [stored]):
        yield from column.get("categories", column).get("items", ())
        if "text" in column:
            yield ["bytes", column["text"].strip("\0")]
