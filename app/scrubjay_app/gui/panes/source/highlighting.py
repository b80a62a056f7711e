"""Pygments' colours, worked out only for the lines that come into view."""

import re
from functools import cache
from typing import Any

from PySide6.QtGui import QSyntaxHighlighter, QTextBlock, QTextCharFormat, QTextDocument

from scrubjay_app.gui.shell.files.documents import qt_length
from scrubjay_app.gui.widgets.theme import theme

_TONES = {
    "Comment": "comment",
    "Keyword.Constant": "number",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String.Interpol": "keyword",
    "Literal.String": "string",
    "Literal.Number": "number",
    "Name.Builtin": "builtin",
    "Name.Exception": "builtin",
    "Name.Function": "definition",
    "Name.Class": "definition",
    "Name.Decorator": "definition",
}
_OPENERS = ("", '"""', "'''")
_QUOTED = re.compile(
    r"#.*"
    r"|(?P<quotes>\"\"\"|''')(?:\\.?|[^\\])*?(?P<closed>(?P=quotes)|$)"
    r"|(?P<quote>[\"'])(?:\\.|[^\\])*?(?P=quote)"
)
_COLOURED = 4
_LONGEST_COLOURED = 1000


class Highlighter(QSyntaxHighlighter):
    """A block's state holds which triple quotes it leaves open, and whether it is coloured."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._in_view = range(0)
        theme().changed.connect(self.rehighlight)

    def colour(self, blocks: list[QTextBlock]) -> None:
        if blocks:
            self._in_view = range(blocks[0].blockNumber(), blocks[-1].blockNumber() + 1)
        if blocks and blocks[0].userState() < 0:
            self.rehighlight()
        for block in blocks:
            if not block.userState() & _COLOURED:
                self.rehighlightBlock(block)

    def highlightBlock(self, text: str) -> None:
        opener = _OPENERS[max(0, self.previousBlockState()) & ~_COLOURED]
        text = opener + text
        state = 0
        if '"""' in text or "'''" in text:
            for match in _QUOTED.finditer(text):
                if match["quotes"] and not match["closed"]:
                    state = _OPENERS.index(match["quotes"])
        if self.currentBlock().blockNumber() in self._in_view:
            self._paint(text[:_LONGEST_COLOURED], len(opener))
            state |= _COLOURED
        self.setCurrentBlockState(state)

    def _paint(self, text: str, skipped: int) -> None:
        position = -skipped
        for _, kind, piece in _lexer().get_tokens_unprocessed(text + "\n"):
            end = position + qt_length(piece)
            if tone := _tone(str(kind)):
                look = QTextCharFormat()
                look.setForeground(theme().color(tone))
                self.setFormat(max(position, 0), end - max(position, 0), look)
            position = end


@cache
def _lexer() -> Any:
    from pygments.lexers.python import PythonLexer

    def shortened(rule: Any) -> Any:
        if not isinstance(rule, tuple) or not isinstance(rule[0], str):
            return rule
        return (rule[0].replace(PythonLexer.uni_name, r"[^\W\d]\w*"), *rule[1:])

    class QuickLexer(PythonLexer):
        """Pygments lists every letter of Unicode, which takes a tenth of a second to compile."""

    QuickLexer.tokens = {
        state: [*map(shortened, rules)] for state, rules in PythonLexer.tokens.items()
    }
    return QuickLexer()


@cache
def _tone(kind: str) -> str:
    return next((tone for name, tone in _TONES.items() if kind.startswith(f"Token.{name}")), "")
