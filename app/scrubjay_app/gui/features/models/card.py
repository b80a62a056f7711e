"""One model in the Models dialog."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QWidget

from scrubjay_app.gui.widgets.basic import (
    Choice,
    ElidedLabel,
    button,
    column,
    icon_button,
    label,
    pop_up,
    row,
)
from scrubjay_app.gui.widgets.theme import theme
from scrubjay_models.progress import describe

_BAR_STEPS = 1000  # Qt's bars count in 32 bits, and models are larger than that.


class ModelCard(QFrame):
    def __init__(
        self,
        name: str,
        summary: str,
        facts: str,
        *,
        badge: str = "",
        problem: str = "",
        main: Choice | None = None,
        recommended: bool = False,
        more: Sequence[Choice] = (),
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(name)
        self.more = more
        self.facts = ElidedLabel(facts, "muted")
        self.problem = label(problem.replace("`", ""), "problem", wrap=True)
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = QProgressBar(textVisible=False)
        self.badge = label(badge, "heading")
        self.button: QPushButton | None = None
        px = theme().px
        description = label(summary, wrap=True)
        text = column(
            ElidedLabel(name, "heading"),
            description,
            self.facts,
            self.problem,
            self.bar,
            spacing=px(3),
        )
        layout = row(margins=(px(14), px(10), px(8), px(10)), spacing=px(8))
        layout.addLayout(text, 1)
        layout.addWidget(self.badge)
        if main:
            self.button = button(main.text, main.run, primary=recommended)
            self.button.setAutoDefault(False)
            self.button.setMinimumWidth(px(92))
            self.button.setAccessibleName(f"{main.text} {name}")
            layout.addWidget(self.button)
        self._menu_button = icon_button("more", f"More for {name}", self._show_more, size=16)
        _keep_its_place(self._menu_button)
        layout.addWidget(self._menu_button)
        self.setLayout(layout)
        for widget, wanted in (
            (description, summary),
            (self.facts, facts),
            (self.problem, problem),
            (self.badge, badge),
            (self._menu_button, more),
            (self.bar, False),
        ):
            widget.setVisible(bool(wanted))

    def show_progress(self, stage: str, done: int, total: int) -> None:
        """A total of 0 means that it is not known yet."""
        self.facts.setText(describe(stage, done, total))
        self.facts.show()
        self.bar.setRange(0, _BAR_STEPS if total else 0)
        self.bar.setValue(done * _BAR_STEPS // max(total, 1))
        self.bar.show()

    def _show_more(self) -> None:
        corner = QPoint(0, self._menu_button.height())
        pop_up(self.window(), self._menu_button.mapToGlobal(corner), self.more)


def _keep_its_place(widget: QWidget) -> None:
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)
