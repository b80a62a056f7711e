"""What a pane or a feature can add to the window, as data."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Literal, Protocol

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from scrubjay.recording.values import Value

Tone = Literal["text", "muted", "accent", "good", "warning", "bad", "predicted"]
"""The name of a colour of the theme."""


@dataclass(frozen=True)
class Action:
    """One row gives the menu item, the toolbar button, the shortcut and the help."""

    id: str
    text: str
    run: Callable[..., object]
    """Called with no argument, or with the new state if `checked` is not None."""
    _: KW_ONLY
    menu: str = ""
    """File, Edit, View, Run, Go, Predict, Assistant, Lesson or Help. A submenu: File/Export."""
    keys: tuple[str, ...] = ()
    icon: str = ""
    tip: str = ""
    group: str = ""
    """A menu has a separator between groups."""
    checked: bool | None = None
    enabled: Callable[[], bool] | None = None
    """Asked again whenever the playhead moves, and on `Actions.refresh`. Keep it cheap."""
    toolbar: bool = False
    """Also a button at the right of the toolbar. There is room for very few."""


@dataclass(frozen=True)
class Pane:
    """A dock. Panes with the same `place` are tabs of each other."""

    id: str
    title: str
    widget: QWidget
    _: KW_ONLY
    place: Literal["upper-left", "left", "right", "lower-right", "bottom"]
    shown: bool = False
    """Whether it is in the default layout. Others wait in the View menu until wanted."""
    width: int = 0
    """Its side of the window is widened to this when it is shown."""
    keys: tuple[str, ...] = ()
    remembered: bool = False
    """Whether a pane outside the default layout is still open at the next start."""
    survives_reset: bool = False
    """Whether it stays open when the layout is reset, as what the user is working on must."""


@dataclass(frozen=True)
class WelcomeEntry:
    section: str
    """Such as "Lessons". The page shows a section's first few entries, and the rest on request."""
    title: str
    detail: str
    run: Callable[[], object]
    icon: str = ""


@dataclass(frozen=True)
class FileType:
    """Opened from the Open dialog, by dropping, from the recent files and by `scrubjay FILE`."""

    name: str
    suffixes: tuple[str, ...]
    open: Callable[[Path], object]


@dataclass(frozen=True)
class ValueTarget:
    """A value that the user pointed at."""

    step: int
    frame: int
    name: str
    """The variable that it was reached from."""
    expression: str
    """The way to it, such as `rows[2].total`. The same as `name` for the variable itself."""
    value: Value
    text: str


@dataclass(frozen=True)
class LineTarget:
    file: str
    line: int


@dataclass(frozen=True)
class LineMark:
    """A tinted line of source with a few words at its end."""

    file: str
    line: int
    text: str = ""
    tone: Tone = "warning"


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone = "predicted"
    badge: str = ""
    """A few characters drawn at the right, such as "✓ 98%"."""
    tip: str = ""
    emphasis: tuple[int, int] | None = None
    """The slice of `text` to pick out."""


LINE_ROW = "<line>"
"""Asked of a `VariableColumn` in place of a name, for the row that says where the line leads."""


class VariableColumn(Protocol):
    """One more column in the Variables pane. Call `Workbench.redraw` when it has news."""

    @property
    def title(self) -> str: ...

    def shown(self) -> bool: ...

    def cell(self, step: int, name: str) -> Cell | None:
        """For a variable of the innermost frame. It must not block."""


class TimelineLane(Protocol):
    """One more row of the timeline. Call `Workbench.redraw` when it has news."""

    @property
    def title(self) -> str: ...

    def shown(self) -> bool: ...

    def paint(self, painter: QPainter, area: QRectF, steps: range) -> None:
        """`steps` share the width of `area` evenly. There may be ten million of them, and none is
        past the horizon. The picture is kept until the zoom changes or `redraw` is called."""

    def tip(self, step: int) -> str:
        """Plain text."""
