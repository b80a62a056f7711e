"""Predictions kept on disk, so that reopening a recording shows them at once.

There is one SQLite file for each recording and predictor. It is only a cache: whatever goes wrong
with it, predictions are simply made again. It holds the program's values, so it is private.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scrubjay.prediction.comparison import Comparison
from scrubjay.prediction.predictions import Prediction, Snapshot, Working

FORMAT = 1
MATCH, MISMATCH, CONFIDENT_MISMATCH, ABSTAINED = 1, 2, 3, 4
"""A step's mark. Zero is for one that has not been predicted."""

_FILES_KEPT = 50
_LONGEST_CHAIN = 200


def mark_of(comparison: Comparison) -> int:
    if comparison.is_confident_mismatch:
        return CONFIDENT_MISMATCH
    return {"match": MATCH, "mismatch": MISMATCH, "abstained": ABSTAINED}[comparison.verdict]


class PredictionStore:
    """Of step over only. Any thread may use it."""

    def __init__(self, folder: Path, recording_identity: str, predictor_identity: str) -> None:
        key = f"{FORMAT} {recording_identity} {predictor_identity}".encode()
        self.path = folder / f"{hashlib.sha256(key).hexdigest()[:32]}.sqlite"
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
            by_age = sorted(folder.glob("*.sqlite"), key=lambda path: path.stat().st_mtime)
            for old in by_age[:-_FILES_KEPT]:
                old.unlink()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=1)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(
                "CREATE TABLE IF NOT EXISTS steps (step INTEGER PRIMARY KEY, mark, prediction)"
            )
            yield connection

    def marks(self) -> dict[int, int]:
        try:
            with self._connection() as connection:
                return dict(connection.execute("SELECT step, mark FROM steps"))
        except sqlite3.OperationalError:
            return {}
        except sqlite3.Error:
            with suppress(OSError):
                self.path.write_bytes(b"")
            return {}

    def get(self, step: int) -> Prediction | None:
        unreadable = (sqlite3.Error, ValueError, TypeError, KeyError)
        with suppress(*unreadable), self._connection() as connection:
            query = "SELECT prediction FROM steps WHERE step = ?"
            for (text,) in connection.execute(query, (step,)).fetchall():
                return _read(json.loads(text))
        return None

    def put(self, comparisons: Iterable[Comparison]) -> None:
        rows = [(each.step, mark_of(each), _write(each.prediction)) for each in comparisons]
        with suppress(sqlite3.Error), self._connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO steps VALUES (?, ?, ?)", rows)


def _write(prediction: Prediction) -> str:
    state = prediction.state and asdict(prediction.state)
    chain = [vars(working) for working in prediction.chain[:_LONGEST_CHAIN]]
    return json.dumps({**vars(prediction), "state": state, "chain": chain, "alternatives": []})


def _read(fields: dict[str, Any]) -> Prediction:
    state = fields["state"] and Snapshot(**fields["state"])
    chain = tuple(Working(**working) for working in fields["chain"])
    return Prediction(**{**fields, "state": state, "chain": chain, "alternatives": ()})
