"""A trace table to print and fill in, followed by its answer key, as a PDF."""

import html
import os
import sys
from functools import cache
from pathlib import Path, PurePath

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontDatabase,
    QGuiApplication,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

import scrubjay_resources
from scrubjay.export.extract import ExportError
from scrubjay.export.trace_table import TraceRow, TraceTable

MOST_ROWS = 200
MOST_COLUMNS = 10
_UPRIGHT_COLUMNS = 5
_LONGEST_CELL = 120
_FOOTER = 24
_STYLE = """
body { font-family: Inter; font-size: 12px; }
h1 { font-size: 20px; font-weight: 600; margin-bottom: 4px; }
h2 { font-size: 12px; font-weight: 600; margin-top: 12px; margin-bottom: 2px; }
td, th { font-family: 'JetBrains Mono'; font-size: 11px; white-space: pre-wrap; }
th { background: #e8e8e8; font-weight: 400; }
table.grid td, table.grid th { border: 1px solid #888888; }
.faint { color: #666666; }
"""


@cache
def start_without_a_screen() -> object:
    """For the command line. The cache keeps the application alive."""
    if sys.platform == "linux":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QGuiApplication.instance() or QGuiApplication([])
    for font in sorted((Path(scrubjay_resources.__file__).parent / "fonts").glob("*.?tf")):
        QFontDatabase.addApplicationFont(str(font))
    return application


def check_width(table: TraceTable) -> None:
    if len(table.columns) > MOST_COLUMNS:
        raise ExportError(
            f"{len(table.columns)} variables do not fit across a page. Choose up to "
            f"{MOST_COLUMNS} columns from: {', '.join(table.columns)}."
        )


def worksheet(table: TraceTable) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(f"Trace table: {table.title}")
    writer.setCreator("Scrubjay")
    writer.setResolution(96)
    turned = QPageLayout.Orientation.Landscape
    writer.setPageLayout(
        QPageLayout(
            QPageSize(QPageSize.PageSizeId.A4),
            turned if len(table.columns) > _UPRIGHT_COLUMNS else QPageLayout.Orientation.Portrait,
            QMarginsF(15, 15, 15, 12),
            QPageLayout.Unit.Millimeter,
        )
    )
    with QPainter(writer) as painter:
        _print(writer, painter, _questions(table), f"{table.title} · worksheet")
        writer.newPage()
        _print(writer, painter, _answers(table), f"{table.title} · answer key")
    return bytes(buffer.data().data())


def _print(writer: QPdfWriter, painter: QPainter, body: str, footer: str) -> None:
    page = QRectF(0, 0, writer.width(), writer.height() - _FOOTER)
    font = QFont("Inter")
    font.setPixelSize(10)
    # A learner must see `!=` and `<=` as they are typed, not as ligatures.
    font.setFeature(QFont.Tag("calt"), 0)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(font)
    document.setDefaultStyleSheet(_STYLE)
    document.setHtml(f"<body>{body}</body>")
    document.setPageSize(page.size())
    for number in range(document.pageCount()):
        if number:
            writer.newPage()
        context = QAbstractTextDocumentLayout.PaintContext()
        context.clip = page.translated(0, number * page.height())
        context.palette.setColor(QPalette.ColorRole.Text, QColor("black"))
        painter.save()
        painter.translate(0, -number * page.height())
        painter.setClipRect(context.clip)
        document.documentLayout().draw(painter, context)
        painter.restore()
        painter.setFont(font)
        painter.setPen(QColor("#666666"))
        words = f"{footer} · page {number + 1} of {document.pageCount()}"
        painter.drawText(
            QRectF(0, page.height(), page.width(), _FOOTER), Qt.AlignmentFlag.AlignCenter, words
        )


def _questions(table: TraceTable) -> str:
    listings = "".join(_listing(path, text) for path, text in table.sources.items())
    first = table.rows[0].before
    given = ", ".join(f"{name} = {first[name]}" for name in table.columns if name in first)
    return (
        f"<h1>Trace table: {_text(table.title)}</h1>"
        f'<p class="faint">Name: {"_" * 44} &nbsp; Date: {"_" * 18}</p>'
        "<p>Each row is a line that runs, in order. Write a variable's value when that line "
        "changes it, and write anything that the line prints. Leave the other cells empty. A line "
        "that calls a function has a second row, for what it does once the call has ended.</p>"
        f"{listings}"
        + (f"<p>At the start: {_text(given)}</p>" if given else "")
        + (f"<p>The user types: {_text(', '.join(table.typed))}</p>" if table.typed else "")
        + _table(table, answers=False)
    )


def _answers(table: TraceTable) -> str:
    return f"<h1>Answer key: {_text(table.title)}</h1>{_table(table, answers=True)}"


def _listing(path: str, source: str) -> str:
    lines = "".join(
        f'<tr><td class="faint" align="right">{number}&nbsp;&nbsp;</td>'
        f"<td>{_text(line.expandtabs(4), 400)}</td></tr>"
        for number, line in enumerate(source.rstrip().split("\n"), 1)
    )
    name = _text(PurePath(path).name)
    return f'<h2>{name}</h2><table cellspacing="0" cellpadding="0">{lines}</table>'


def _table(table: TraceTable, answers: bool) -> str:
    prints = any(row.output for row in table.rows)
    several = len(table.sources) > 1
    names = [*table.columns, *(["output"] if prints else [])]

    def cells(row: TraceRow) -> list[str]:
        return [*map(row.change, table.columns), row.output.rstrip("\n")][: len(names)]

    # Columns are as wide as their answers need, on both sheets.
    needs = [
        min(30, max(6, len(name) + 1, *(len(cells(row)[n]) + 1 for row in table.rows)))
        for n, name in enumerate(names)
    ]
    needs = [18 if several else 5, *needs]
    head = "".join(
        f'<th width="{100 * need / sum(needs):.1f}%" align="left">{_text(name)}</th>'
        for name, need in zip(["line", *names], needs, strict=True)
    )
    body = ""
    for row in table.rows:
        place = f"{PurePath(row.step.file).name}:" * several + str(row.step.line)
        texts = [place, *(text if answers else "" for text in cells(row))]
        body += f"<tr>{''.join(f'<td>{_text(text)}</td>' for text in texts)}</tr>"
    return (
        f'<table class="grid" width="100%" cellspacing="0" cellpadding="{3 if answers else 5}" '
        'style="margin-top: 12px; border-collapse: collapse">'
        f"<thead><tr>{head}</tr></thead>{body}</table>"
    )


def _text(text: str, limit: int = _LONGEST_CELL) -> str:
    shown = text if len(text) <= limit else text[: limit - 1] + "…"
    return html.escape(shown.encode("utf-8", "backslashreplace").decode())
