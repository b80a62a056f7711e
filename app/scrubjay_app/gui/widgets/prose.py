"""Sentences with a little markup, in which a program's text stays text."""

import html
import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from scrubjay_app.gui.widgets.theme import theme

_MARKUP = re.compile(r"`([^`]+)`|(?<![\w*])\*\*(?=\S)(.+?)(?<=\S)\*\*(?![\w*])")


class Prose(QLabel):
    """`Backticks` mark code, **stars** bold and dashes a list."""

    def __init__(self, text: str, tone: str = "text", strong: bool = False) -> None:
        super().__init__()
        self.words = text
        self._tone, self._strong = tone, strong
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setAccessibleName(text)
        self.setMinimumWidth(1)
        self._dress()
        theme().changed.connect(self._dress)

    def _dress(self) -> None:
        style = f"color: {theme().hex(self._tone)}; font-weight: {600 if self._strong else 400}"
        paragraphs = [self._paragraph(text) for text in self.words.split("\n\n")]
        gap = f'<div style="font-size: {theme().px(5)}px">&nbsp;</div>'
        self.setText(f'<div style="{style}">{gap.join(paragraphs)}</div>')

    def _paragraph(self, text: str) -> str:
        blocks = []
        for line in text.split("\n"):
            words = _MARKUP.sub(_marked_up, html.escape(line.removeprefix("- "), quote=False))
            if line.startswith("- "):
                indent = theme().px(11)
                style = f"margin-left: {indent}px; text-indent: -{indent}px"
                blocks.append(f'<div style="{style}">•&nbsp;{words}</div>')
            else:
                blocks.append(f"<div>{words}</div>")
        return "".join(blocks)


def _marked_up(found: re.Match[str]) -> str:
    if found[1]:
        family = theme().code_font().family()
        return f"<span style=\"font-family: '{family}'\">{found[1]}</span>"
    return f"<b>{_MARKUP.sub(_marked_up, found[2])}</b>"
