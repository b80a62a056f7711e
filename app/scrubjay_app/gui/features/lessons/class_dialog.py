"""A class's results: who got what, and which questions were missed and how."""

from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLayout,
    QPlainTextEdit,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from scrubjay.errors import ScrubjayError
from scrubjay.export.spreadsheet import csv_bytes
from scrubjay.files import write_whole
from scrubjay.lessons.class_table import (
    ClassTable,
    QuestionTally,
    answer_text,
    mark_symbol,
    misconception_of,
    read_class,
)
from scrubjay.lessons.results import Response
from scrubjay_app.gui.widgets.basic import ElidedLabel, button, column, label, row, size_dialog, tip
from scrubjay_app.gui.widgets.prose import Prose
from scrubjay_app.gui.widgets.theme import theme


class ClassDialog(QDialog):
    def __init__(self, parent: QWidget, folder: Path) -> None:
        """Raises `LessonError` if the folder holds no results."""
        self.tables, notes = read_class(folder)
        super().__init__(parent)
        self.setWindowTitle("Class Results")
        size_dialog(self, 1040, 580)
        self._folder = folder
        self._lessons = QComboBox()
        self._lessons.setAccessibleName("Lesson")
        self._lessons.addItems([f"{t.lesson} ({len(t.results)} handed in)" for t in self.tables])
        self._lessons.currentIndexChanged.connect(self._show)
        self.students = QTableWidget()
        self.students.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.students.setAccessibleName("Students")
        self.students.verticalHeader().hide()
        self.students.setShowGrid(False)
        self.students.horizontalHeader().setSectionResizeMode(
            QHeaderView.ResizeMode.ResizeToContents
        )
        self.students.currentCellChanged.connect(self._show_detail)
        self.detail = QPlainTextEdit(readOnly=True)
        self.detail.setPlaceholderText("Click a mark to read that student's answer or code.")
        self.detail.setAccessibleName("The chosen answer")
        self.detail.setFixedHeight(theme().px(170))
        self.chart = QScrollArea(widgetResizable=True)
        self.chart.setAccessibleName("Questions missed")
        self.note = label("\n".join(notes[:4] + ["…"] * (len(notes) > 4)), "muted", wrap=True)
        sides = row(
            column(label("Students", "heading"), self.students, self.detail, spacing=6),
            column(
                label("Questions missed, and common wrong answers", "heading"),
                self.chart,
                spacing=6,
            ),
            spacing=20,
        )
        for side in (0, 1):
            sides.setStretch(side, 1)
        foot = row(
            self.note, button("Export CSV…", self._choose_file), button("Close", self.accept, True)
        )
        foot.setStretch(0, 1)
        self.setLayout(
            column(row(self._lessons, None), sides, foot, margins=(18, 16, 18, 16), spacing=14)
        )
        self._show()

    @property
    def table(self) -> ClassTable:
        return self.tables[self._lessons.currentIndex()]

    def save(self, path: Path) -> None:
        try:
            write_whole(path, csv_bytes(self.table.rows()))
        except ScrubjayError as error:
            self.note.setText(str(error))
        else:
            self.note.setText(f"Saved {path}.")

    def _show(self) -> None:
        table, grid = self.table, self.students
        count = len(table.questions)
        grid.setRowCount(len(table.results))
        grid.setColumnCount(count + 2)
        grid.setHorizontalHeaderLabels(["Student", "Right", *(f"Q{n + 1}" for n in range(count))])
        for across, words in enumerate(["", "", *(tally.question for tally in table.questions)]):
            if title := grid.horizontalHeaderItem(across):
                title.setToolTip(tip(words))
                if not across:
                    title.setTextAlignment(
                        Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
                    )
        for down, result in enumerate(table.results):
            responses = table.responses(result)
            right = sum(bool(response and response.right) for response in responses)
            cells = [
                QTableWidgetItem(result.student[:40]),
                QTableWidgetItem(f"{right}/{table.marked}"),
            ]
            cells[1].setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            for across, cell in enumerate([*cells, *map(_mark, responses)]):
                grid.setItem(down, across, cell)
        bars = QWidget()
        entries = [_entry(number, tally) for number, tally in enumerate(table.questions, 1)]
        bars.setLayout(column(*entries, None, margins=(0, 4, 8, 0), spacing=18))
        self.chart.setWidget(bars)
        self.detail.clear()

    def _show_detail(self, down: int, across: int) -> None:
        responses = self.table.responses(self.table.results[down]) if down >= 0 else []
        response = responses[across - 2] if 0 <= across - 2 < len(responses) else None
        self.detail.setFont(theme().code_font() if response and response.code else self.font())
        self.detail.setPlainText((response.code or _described(response)) if response else "")

    def _choose_file(self) -> None:
        suggested = str(self._folder / "class.csv")
        chosen, _ = QFileDialog.getSaveFileName(self, "Export CSV", suggested, "*.csv")
        if chosen:
            self.save(Path(chosen))


def _mark(response: Response | None) -> QTableWidgetItem:
    cell = QTableWidgetItem(mark_symbol(response))
    cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    if response and response.marked:
        tone = "good" if response.right else "bad"
        cell.setForeground(theme().color(tone))
        cell.setBackground(theme().tint(tone, 0.1))
    if response:
        cell.setToolTip(tip(_described(response)))
    return cell


def _described(response: Response) -> str:
    lines = [answer_text(response)]
    if misconception := misconception_of(response):
        lines.append(f"That is what would happen if {misconception.supposing}.".replace("`", ""))
    return "\n".join([*lines, f"Hints taken: {response.hints}"])


def _entry(number: int, tally: QuestionTally) -> QWidget:
    if not tally.marked:
        return label(
            f"Q{number}  {tally.question[:300]}\n{tally.answered} answered in words.", wrap=True
        )
    title = row(
        label(f"Q{number}  {tally.question[:300]}", wrap=True),
        label(f"{tally.missed} of {tally.answered} missed it", "muted"),
    )
    title.setStretch(0, 1)
    lines = column(title, _Bar(tally.missed / max(tally.answered, 1)), spacing=4)
    if tally.missed:
        for text, count in tally.wrong_answers.most_common(3):
            lines.addLayout(_answer(f"{count} student{'s' * (count != 1)}", text, "muted"))
            if misconception := tally.misconceptions.get(text):
                words = Prose(f"As if {misconception.supposing}.", "warning")
                lines.addLayout(row(words, margins=(theme().px(84) + 6, 0, 0, 0)))
        if tally.truth:
            lines.addLayout(_answer("Right", tally.truth, "good"))
    entry = QWidget()
    entry.setLayout(lines)
    return entry


def _answer(title: str, text: str, tone: str) -> QLayout:
    heading, words = Prose(title, tone), ElidedLabel(" ".join(text.splitlines()), "code")
    heading.setFixedWidth(theme().px(84))
    words.setToolTip(tip(text))
    line = row(heading, words)
    line.setStretch(1, 1)
    return line


class _Bar(QWidget):
    def __init__(self, share: float) -> None:
        super().__init__()
        self._share = share
        self.setFixedHeight(theme().px(8))
        self.setAccessibleName(f"{share:.0%} missed it")

    def sizeHint(self) -> QSize:
        return QSize(200, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for color, share in (("raised", 1.0), ("warning", self._share)):
                painter.setBrush(theme().color(color))
                painter.drawRoundedRect(QRectF(0, 0, self.width() * share, self.height()), 3, 3)
