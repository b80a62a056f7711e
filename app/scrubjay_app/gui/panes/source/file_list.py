"""The recording's files and functions, as rows for a `Picker`."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile

from scrubjay.recording.steps import Code
from scrubjay_app.gui.panes.names import code_name
from scrubjay_app.gui.widgets.rows import Row, Span

HINT = "A file, file:line, or a function"
_MOST_FUNCTIONS = 200


def matching_rows(
    files: Sequence[str], codes: Sequence[Code], go: Callable[[str, int], object], typed: str
) -> list[Row]:
    """Files by folder and name, those whose own name matches first. Then functions."""
    wanted, _, number = typed.strip().lower().partition(":")
    line = int(number) if number.isdecimal() and len(number) < 9 else 0
    paths = {file: file.replace("\\", "/") for file in files}
    folders = [path.split("/")[:-1] for path in paths.values() if "/" in path]
    shared = "/".join(
        same[0]
        for same in takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False))
    )
    found = []
    for file, path in paths.items():
        relative = path.removeprefix(f"{shared}/")
        folder, _, name = relative.rpartition("/")
        if all(word in relative.lower() for word in wanted.split()):
            rank = (not name.lower().startswith(wanted), wanted not in name.lower())
            found.append(
                (rank, folder.lower(), name.lower(), _row(name, folder, partial(go, file, line)))
            )
    rows = [row for *_, row in sorted(found, key=lambda each: each[:3])]
    functions = [code for code in codes if wanted and wanted in code_name(code).lower()]
    functions.sort(key=lambda code: (not code.name.lower().startswith(wanted), code_name(code)))
    for code in functions[:_MOST_FUNCTIONS]:
        where = f"{os.path.basename(code.file)}:{code.first_line}"
        rows.append(_row(code_name(code), where, partial(go, code.file, code.first_line)))
    return rows


def _row(name: str, where: str, run: Callable[[], object]) -> Row:
    return Row([[Span(name)]], badge=Span(where, "muted", code=False) if where else None, run=run)
