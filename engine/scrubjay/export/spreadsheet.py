"""CSV whose cells stay text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_NUMBER = re.compile(r"-\d+(\.\d+)?(e[+-]?\d+)?")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_LONGEST_CELL = 32_000


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    # Every cell is quoted: where lists are split at semicolons, a formula could follow one.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        [_inert(cell) for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _inert(cell: str) -> str:
    cell = cell.replace("\0", "\\x00")
    if len(cell) > _LONGEST_CELL:
        cell = cell[:_LONGEST_CELL] + "…"
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
