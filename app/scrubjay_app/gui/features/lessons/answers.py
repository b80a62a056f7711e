"""Where a student types an answer, and the cards that reveal it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QGridLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from scrubjay.lessons.marking import line_number, mark_value
from scrubjay.lessons.results import Response
from scrubjay.lessons.tasks import Task
from scrubjay_app.gui.widgets.basic import card, column, label, row
from scrubjay_app.gui.widgets.prose import Prose
from scrubjay_app.gui.widgets.theme import theme

_SIDE_BY_SIDE_CHARACTERS = 9


class AnswerBox(QWidget):
    def __init__(self, task: Task, submit: Callable[[], object]) -> None:
        super().__init__()
        self._submit = submit
        self.fields: list[QLineEdit | QPlainTextEdit] = []
        kind = self._kind = task.part.kind
        if kind == "table":
            self.setLayout(self._table(task))
        elif kind == "output":
            self.setLayout(column(self._lines("Exactly as it is printed. Ctrl+Enter checks it.")))
        elif kind == "why":
            self.setLayout(column(self._lines("In your own words. Ctrl+Enter submits it.")))
        elif kind in ("next-line", "fault"):
            self.setLayout(column(self._field("Line", "Click a line, or type its number")))
        else:
            self.setLayout(column(self._field("Your answer", "As Python would write it")))
        self.setFocusProxy(self.fields[0])
        self._dress()
        theme().changed.connect(self._dress)

    @property
    def texts(self) -> list[str]:
        return [f.text() if isinstance(f, QLineEdit) else f.toPlainText() for f in self.fields]

    def fill(self, texts: Sequence[str]) -> None:
        for field, text in zip(self.fields, texts, strict=False):
            if isinstance(field, QLineEdit):
                field.setText(text)
            else:
                field.setPlainText(text)

    def _field(self, name: str, prompt: str = "") -> QLineEdit:
        field = QLineEdit(placeholderText=prompt, maxLength=1000)
        field.setAccessibleName(name)
        field.returnPressed.connect(self._enter)
        self.fields.append(field)
        return field

    def _lines(self, prompt: str) -> QWidget:
        field = QPlainTextEdit(placeholderText=prompt)
        field.setAccessibleName("Your answer")
        field.setTabChangesFocus(True)
        keys = QShortcut(QKeySequence("Ctrl+Return"), field)
        keys.activated.connect(self._submit)
        self.fields.append(field)
        return field

    def _table(self, task: Task) -> QLayout:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for across, name in enumerate(task.part.of, 1):
            grid.addWidget(Prose(f"`{name}`", "muted"), 0, across)
            grid.setColumnStretch(across, 1)
        for down in range(1, task.part.rows + 1):
            grid.addWidget(label(str(down), "muted"), down, 0)
            for across, name in enumerate(task.part.of, 1):
                grid.addWidget(self._field(f"{name}, row {down}"), down, across)
        return grid

    def _enter(self) -> None:
        empty = [
            field for field, text in zip(self.fields, self.texts, strict=True) if not text.strip()
        ]
        if empty and len(self.fields) > 1:
            empty[0].setFocus()
        else:
            self._submit()

    def _dress(self) -> None:
        for field in self.fields:
            if self._kind != "why":
                field.setFont(theme().code_font())
            if isinstance(field, QPlainTextEdit):
                field.setFixedHeight(theme().px(110 if self._kind == "why" else 74))
                # The theme leaves text areas outside dialogs without a border.
                border, accent = theme().hex("border"), theme().hex("accent")
                field.setStyleSheet(
                    f"QPlainTextEdit {{ border: 1px solid {border}; "
                    "padding: 3px; border-radius: 6px }"
                    f"QPlainTextEdit:focus {{ border-color: {accent} }}"
                )


class _Option(QFrame):
    """A radio button's own text does not wrap, so the words stand beside it."""

    def __init__(self, words: QLabel, name: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.button = QRadioButton()
        self.button.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        line = row(self.button, words, margins=(9, 7, 8, 7), spacing=4)
        line.setStretch(1, 1)
        self.setLayout(line)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.button.setChecked(True)
        self.button.setFocus()


class OptionBox(QWidget):
    def __init__(self, task: Task, submit: Callable[[], object]) -> None:
        super().__init__()
        self._options = task.options
        self.buttons = QButtonGroup(self)
        lines = column(spacing=5)
        for number, text in enumerate(task.options):
            words = Prose(text) if task.part.kind == "choice" else code_label(_shown(task, [text]))
            option = _Option(words, text)
            self.buttons.addButton(option.button, number)
            lines.addWidget(option)
        self.setLayout(lines)
        self.setFocusProxy(self.buttons.button(0))
        for key in ("Return", "Enter"):
            shortcut = QShortcut(QKeySequence(key), self)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(submit)

    @property
    def texts(self) -> list[str]:
        chosen = self.buttons.checkedId()
        return [self._options[chosen] if chosen >= 0 else ""]

    def fill(self, texts: Sequence[str]) -> None:
        for text in set(texts) & set(self._options):
            self.buttons.button(self._options.index(text)).setChecked(True)


def reveal_cards(task: Task, response: Response, model_expected: bool) -> QLayout:
    """The student's answer, the neural debugger's and the truth."""
    cards = []
    if mine := _shown(task, response.answer):
        cards.append((_titled("You", response.right), mine, "good" if response.right else "bad"))
    if task.is_contested and (response.model_asked or model_expected):
        waiting = "passes" if response.model_asked else "thinking…"
        name = "Beginner" if response.model_misconception else "Model"
        title = _titled(name, response.model_right) if response.model_answer else name
        cards.append((title, _shown(task, response.model_answer) or waiting, "predicted"))
    truth = " or ".join(f"line {n}" for n in task.truth) if task.part.kind == "fault" else ""
    cards.append(("Truth", truth or _shown(task, task.truth), "text"))
    words = Prose if task.part.kind == "choice" else code_label
    widest = max(len(line) for _, text, _ in cards for line in text.split("\n"))
    if widest <= _SIDE_BY_SIDE_CHARACTERS * 3 // len(cards):
        layout = row(*(_card(*each, words, upright=True) for each in cards))
        for position in range(len(cards)):
            layout.setStretch(position, 1)
        return layout
    return column(*(_card(*each, words, upright=False) for each in cards), spacing=4)


def _titled(name: str, right: bool) -> str:
    return f"{name} {'✓' if right else '✗'}"


def _shown(task: Task, answer: Sequence[str]) -> str:
    if not answer:
        return ""
    if task.part.kind in ("next-line", "fault"):
        return f"line {line_number(answer[0])}"
    if task.part.kind != "table":
        return answer[0].strip("\n")
    cells = [
        text.strip() + ("" if mark_value(text, truth).right else " ✗")
        for text, truth in zip(answer, task.truth, strict=False)
    ]
    width = len(task.part.of)
    return "\n".join(", ".join(cells[n : n + width]) for n in range(0, len(cells), width))


def _card(
    title: str, text: str, tone: str, words: Callable[[str], QLabel], upright: bool
) -> QWidget:
    frame = card()
    if tone != "text":
        frame.setObjectName("notice")
        frame.setProperty("tone", tone)
    heading, value = (
        Prose(title, "muted" if tone == "text" else tone, strong=True),
        words(text),
    )
    frame.setAccessibleName(f"{title}: {text}")
    if tone == "predicted":
        font = value.font()
        font.setItalic(True)
        value.setFont(font)
    if upright:
        frame.setLayout(column(heading, value, None, margins=(8, 6, 6, 7), spacing=2))
    else:
        heading.setFixedWidth(theme().px(76))
        heading.setAlignment(Qt.AlignmentFlag.AlignTop)
        frame.setLayout(row(heading, value, margins=(8, 5, 6, 5)))
    return frame


def code_label(text: str) -> QLabel:
    made = label(text, "code", wrap=True)
    made.setMinimumWidth(1)
    return made
