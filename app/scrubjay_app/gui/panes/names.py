"""How calls and places are named in the panes' rows."""

from collections.abc import Iterable

from PySide6.QtGui import QFontMetrics

from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Code
from scrubjay.session.locations import short_name
from scrubjay_app.gui.widgets.rows import RowColumn, Span
from scrubjay_app.gui.widgets.theme import theme

_WIDEST = 320


def code_name(code: Code) -> str:
    if code.kind == "module":
        *folders, name = code.file.replace("\\", "/").split("/")
        return "/".join([*folders[-1:], name]) if name == "__init__.py" else name
    return code.qualified_name.rpartition("<locals>.")[2]


def name_spans(name: str) -> list[Span]:
    """`Lexer.get_tokens`, so that a narrow pane drops the class and keeps the method."""
    owner, dot, method = name.rpartition(".")
    if not dot or method == "py" or not method.isidentifier():
        return [Span(name, is_name=True)]
    return [Span(f"{owner}.", "muted", shorter=""), Span(method, is_name=True)]


def place_text(recording: Recording, file: str, line: int) -> str:
    """With its file, unless the program has only one."""
    line = max(1, line)
    return f"{short_name(recording, file)}:{line}" if len(recording.sources) > 1 else f"line {line}"


def column_for(texts: Iterable[str]) -> RowColumn:
    """Just wide enough for the longest of some words, such as `place_text`s."""
    width = QFontMetrics(theme().ui_font(12)).horizontalAdvance(max(texts, key=len, default=""))
    return RowColumn(width=min(round(width / theme().zoom) + 20, _WIDEST))
