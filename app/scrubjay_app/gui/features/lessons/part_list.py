"""The list of a lesson's parts, as its author sees it."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from scrubjay.lessons.lesson import END, KIND_TITLES, LAST, START, Anchor, Lesson, Part
from scrubjay.lessons.tasks import Task, set_lesson
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.widgets.basic import tip
from scrubjay_app.gui.widgets.rows import RowPainter, Span
from scrubjay_app.gui.widgets.theme import theme

_Index = QModelIndex | QPersistentModelIndex
_Lines = Sequence[Sequence[Span]]


class PartList(QListWidget):
    def __init__(self, lesson: Lesson, recording: Recording | None) -> None:
        """The answers are shown if there is a `recording` of the lesson's present program."""
        super().__init__()
        room = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        room.setVerticalStretch(1)
        self.setSizePolicy(room)
        self.setAccessibleName("Parts of the lesson")
        self.setProperty("grows", True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        tasks, problems = set_lesson(lesson, recording) if recording else ([], [])
        entries = []
        for position, part in enumerate(lesson.parts):
            task = tasks[position] if tasks else None
            problem = problems.pop(0).message if tasks and task is None else ""
            entries.append(lines := _describe(position + 1, part, task, problem))
            item = QListWidgetItem("\n".join("".join(s.text for s in line) for line in lines))
            item.setToolTip(tip(problem or part.text or item.text()))
            self.addItem(item)
        self.setItemDelegate(_TwoLines(self, entries))


def place_text(anchor: Anchor | None) -> str:
    if anchor is None:
        return "Where the part before it ends"
    if anchor.text in (START, END):
        return f"The {anchor.text} of the run"
    visit = "last visit" if anchor.visit == LAST else f"visit {anchor.visit}"
    return anchor.text if anchor.visit == 1 else f"{anchor.text}  ({visit})"


def _describe(number: int, part: Part, task: Task | None, problem: str) -> _Lines:
    title = [Span(f"{number}. {KIND_TITLES[part.kind]}", code=False)]
    if task and task.truth and part.kind not in ("fix", "read"):
        title += [Span(": ", code=False), Span(_one_line(", ".join(task.truth)), "good")]
    if problem:
        detail = Span(problem, "warning", code=False)
    elif part.kind in ("read", "choice", "why"):
        detail = Span(_one_line(part.text), "muted", code=False)
    elif part.kind == "fix":
        detail = Span("; ".join([*part.checks, *part.hidden, *part.prints]), "muted")
    else:
        is_code = part.at is not None and part.at.text not in (START, END)
        detail = Span(place_text(part.at), "muted", code=is_code)
    return title, [detail]


def _one_line(text: str) -> str:
    return " ".join(text.split())


class _TwoLines(QStyledItemDelegate):
    def __init__(self, owner: PartList, entries: Sequence[_Lines]) -> None:
        super().__init__(owner)
        self._entries = entries

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(1, theme().px(39))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        look, area, px = RowPainter(), option.rect, theme().px
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            look.back(painter, area.adjusted(-3, 0, 3, 0), "current_line")
        for down, spans in enumerate(self._entries[index.row()]):
            top = area.top() + down * px(16)
            look.spans(painter, spans, area.left() + px(6), area.right() - px(4), top)
        painter.restore()
