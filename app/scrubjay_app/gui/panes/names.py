"""How calls and places are named in the panes' rows."""

from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Code
from scrubjay.session.locations import short_name
from scrubjay_app.gui.widgets.rows import Column, Span

_CHARACTER_WIDTH = 7


def code_name(code: Code) -> str:
    if code.kind == "module":
        *folders, name = code.file.replace("\\", "/").split("/")
        return "/".join([*folders[-1:], name]) if name == "__init__.py" else name
    return code.qualified_name.rpartition("<locals>.")[2]


def name_spans(name: str) -> list[Span]:
    """`Lexer.get_tokens`, so that a narrow pane drops the class and keeps the method."""
    owner, dot, method = name.rpartition(".")
    if not dot or method == "py" or not method.isidentifier():
        return [Span(name)]
    return [Span(f"{owner}.", "muted", shorter=""), Span(method)]


def place_text(recording: Recording, file: str, line: int) -> str:
    """With its file, unless the program has only one."""
    line = max(1, line)
    return f"{short_name(recording, file)}:{line}" if len(recording.sources) > 1 else f"line {line}"


def column_for(longest: int) -> Column:
    """Wide enough for that many characters of words, such as a `place_text`."""
    return Column(width=min(longest, 44) * _CHARACTER_WIDTH + 12)
