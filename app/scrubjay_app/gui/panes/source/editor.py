"""A plain Python editor: colours, indentation and comments."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextEdit

from scrubjay_app.gui.panes.source.highlighting import Highlighter
from scrubjay_app.gui.shell.files.documents import qt_length
from scrubjay_app.gui.widgets.theme import theme

_ENDS_A_BLOCK = re.compile(r"\s*(return|pass|break|continue|raise)\b")
_Key = Qt.Key


class Editor(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setAccessibleName("Source")
        self._highlighter = Highlighter(self.document())
        theme().changed.connect(self._restyle)

    def show_document(self, document: QTextDocument, editable: bool) -> None:
        if document is not self.document():
            self._highlighter = document.findChild(Highlighter) or Highlighter(document)
            self.setDocument(document)
            self._restyle()
        if editable == self.isReadOnly():
            self.setReadOnly(not editable)
            self.setTabChangesFocus(not editable)

    def blocks_in_view(self) -> list[QTextBlock]:
        block, blocks = self.firstVisibleBlock(), []
        for _ in range(self.viewport().height() // self.fontMetrics().height() + 2):
            if not block.isValid():
                break
            blocks.append(block)
            block = block.next()
        return blocks

    def colour(self, blocks: list[QTextBlock]) -> None:
        self._highlighter.colour(blocks)

    def cursor_line(self) -> int:
        return self.textCursor().blockNumber() + 1

    def put_cursor(self, line: int) -> None:
        block = self.document().findBlockByNumber(min(line, self.blockCount()) - 1)
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + len(_indentation(block.text())))
        self.setTextCursor(cursor)

    def reveal(self, line: int) -> None:
        """Scroll only if the line is out of sight, so that the text holds still in a loop."""
        bar = self.verticalScrollBar()
        fitting = max(1, self.viewport().height() // max(1, self.fontMetrics().lineSpacing()) - 1)
        margin = min(2, fitting // 6)
        if not bar.value() + margin < line <= bar.value() + fitting - margin:
            bar.setValue(line - 1 - fitting // 2)

    def find_next(self, text: str) -> bool:
        """From the cursor, and then from the top."""
        for start in (self.textCursor().selectionEnd(), 0):
            found = self.document().find(text, start)
            if not found.isNull():
                self.setTextCursor(found)
                return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cursor = event.key(), self.textCursor()
        before = cursor.block().text()[: cursor.positionInBlock()]
        if key in (_Key.Key_Return, _Key.Key_Enter):
            cursor.insertText("\n" + self._indentation_after(before))
            self.ensureCursorVisible()
        elif key == _Key.Key_Tab and cursor.hasSelection():
            self._change_lines(lambda text: self._unit() + text if text.strip() else text)
        elif key == _Key.Key_Tab:
            cursor.insertText(self._unit())
        elif key == _Key.Key_Backtab:
            self._change_lines(lambda text: re.sub(r"^(\t| {1,4})", "", text))
        elif (
            key == _Key.Key_Backspace
            and before
            and not before.strip(" ")
            and not cursor.hasSelection()
        ):
            cursor.setPosition(
                cursor.position() - (len(before) % 4 or 4), QTextCursor.MoveMode.KeepAnchor
            )
            cursor.removeSelectedText()
        elif key == _Key.Key_Slash and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._toggle_comments()
        else:
            super().keyPressEvent(event)

    def _unit(self) -> str:
        return "\t" if "\n\t" in self.toPlainText() else "    "

    def _indentation_after(self, text: str) -> str:
        if text.partition("#")[0].rstrip().endswith(":"):
            return _indentation(text) + self._unit()
        if _ENDS_A_BLOCK.match(text):
            return _indentation(text).removesuffix(self._unit())
        return _indentation(text)

    def _selected_blocks(self) -> list[QTextBlock]:
        cursor, document = self.textCursor(), self.document()
        first = document.findBlock(cursor.selectionStart()).blockNumber()
        last = document.findBlock(max(cursor.selectionStart(), cursor.selectionEnd() - 1))
        return [document.findBlockByNumber(n) for n in range(first, last.blockNumber() + 1)]

    def _toggle_comments(self) -> None:
        texts = [block.text() for block in self._selected_blocks() if block.text().strip()]
        if all(text.lstrip().startswith("#") for text in texts):
            self._change_lines(lambda text: re.sub(r"^(\s*)# ?", r"\1", text))
        else:
            at = min(len(_indentation(text)) for text in texts)
            self._change_lines(lambda text: f"{text[:at]}# {text[at:]}" if text.strip() else text)

    def _change_lines(self, change: Callable[[str], str]) -> None:
        cursor = self.textCursor()
        had_selection, blocks = cursor.hasSelection(), self._selected_blocks()
        cursor.beginEditBlock()
        for block in blocks:
            cursor.setPosition(block.position())
            cursor.setPosition(
                block.position() + qt_length(block.text()), QTextCursor.MoveMode.KeepAnchor
            )
            cursor.insertText(change(block.text()))
        cursor.endEditBlock()
        if had_selection:
            cursor.setPosition(blocks[0].position(), QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)

    def _restyle(self) -> None:
        font = theme().code_font(14)
        self.setFont(font)
        self.document().setDefaultFont(font)
        self.setTabStopDistance(QFontMetricsF(font).horizontalAdvance(" ") * 4)


def _indentation(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
