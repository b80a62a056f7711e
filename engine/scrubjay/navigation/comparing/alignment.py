"""Pairs the steps of two runs of a program that may have been edited in between."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.scanning import FORWARD, Steps, blocks
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Site
from scrubjay.source.line_map import line_map

UNMATCHED = -1
"""The key of a line that only one of the two programs has."""


class Alignment:
    """Gives equal keys to sites that are the same event on the same line, seen through the edit."""

    def __init__(self, old: Recording, new: Recording) -> None:
        self.old, self.new = old, new
        self.files = _file_pairs(old, new)
        self._lines = {
            file: line_map(old.sources[file], new.sources[twin])
            for file, twin in self.files.items()
        }
        self._kept = {self.files[file]: set(lines.values()) for file, lines in self._lines.items()}
        self._keys: dict[tuple[object, ...], int] = {}
        self.old_keys = np.array([self._old_key(site) for site in old.sites], np.int64)
        self.new_keys = np.array([self._new_key(site) for site in new.sites], np.int64)

    def pairs(self, monitor: Monitor = UNWATCHED) -> Iterator[tuple[Steps, Steps, bool]]:
        """Runs of steps that go together, on the main thread: others have no fixed order.

        If the paths part, the last item is false, and holds the next step of each run that has one.
        """
        streams = (
            _keyed(self.old, self.old_keys, monitor),
            _keyed(self.new, self.new_keys, UNWATCHED),
        )
        none = np.empty((2, 0), np.int64)
        old = new = none
        while True:
            old = old if old.size else next(streams[0], none)
            new = new if new.size else next(streams[1], none)
            size = min(old.shape[1], new.shape[1])
            unequal = np.flatnonzero(old[1, :size] != new[1, :size])
            agreed = int(unequal[0]) if len(unequal) else size
            if agreed:
                yield old[0, :agreed], new[0, :agreed], True
                old, new = old[:, agreed:], new[:, agreed:]
            else:
                if old.size or new.size:
                    yield old[0, :1], new[0, :1], False
                return

    def _old_key(self, site: Site) -> int:
        file, line = site.code.file, site.line
        if file in self._lines:
            return self._key(site, self.files[file], self._lines[file].get(line))
        return self._key(site, file, line)

    def _new_key(self, site: Site) -> int:
        file, line = site.code.file, site.line
        return self._key(site, file, line if line in self._kept.get(file, (line,)) else None)

    def _key(self, site: Site, file: str, line: int | None) -> int:
        if site.event == "line" and line is None:
            return UNMATCHED
        # A return is on whichever line came last, which may be one that was added.
        key = (file, site.event, site.detail, line if site.event == "line" else None)
        return self._keys.setdefault(key, len(self._keys))


def _keyed(recording: Recording, keys: Steps, monitor: Monitor) -> Iterator[Steps]:
    """Arrays of two rows: steps, and their keys."""
    for low, high in blocks(0, len(recording), FORWARD, monitor):
        columns = recording.columns(low, high)
        block = keys[columns.site]
        kept = np.flatnonzero((block != UNMATCHED) & (columns.thread == 0))
        if len(kept):
            yield np.stack([kept + low, block[kept]])


def _file_pairs(old: Recording, new: Recording) -> dict[str, str]:
    """By path, else by name: a trial run is made in a copy of the project."""
    pairs: dict[str, str] = {}
    for file in old.sources:
        name = PurePath(file).name
        namesakes = [other for other in new.sources if PurePath(other).name == name]
        if file == old.main_file and new.main_file in new.sources:
            pairs[file] = str(new.main_file)
        elif namesakes:
            pairs[file] = max(namesakes, key=lambda other: _shared_tail(file, other))
    return pairs


def _shared_tail(first: str, second: str) -> int:
    parts = zip(PurePath(first).parts[::-1], PurePath(second).parts[::-1], strict=False)
    return next((n for n, (ours, theirs) in enumerate(parts) if ours != theirs), len(first))
