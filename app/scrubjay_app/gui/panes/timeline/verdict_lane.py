"""A lane with a bar for each test of the run, red where it failed."""

from bisect import bisect_right

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from scrubjay.navigation.flow.verdicts import Verdict, verdicts
from scrubjay_app.gui.panes.timeline.scale import Scale
from scrubjay_app.gui.shell.moving.playhead import Playhead
from scrubjay_app.gui.widgets.rows import printable
from scrubjay_app.gui.widgets.theme import theme


class VerdictLane:
    title = "Tests"

    def __init__(self, playhead: Playhead) -> None:
        self._playhead = playhead
        self._verdicts: list[Verdict] = []
        playhead.recording_changed.connect(self._read)

    def shown(self) -> bool:
        return bool(self._verdicts) and self._playhead.horizon is None

    def at(self, step: int) -> Verdict | None:
        begun = bisect_right(self._verdicts, step, key=lambda verdict: verdict.steps.start)
        found = self._verdicts[begun - 1] if begun else None
        return found if found and step in found.steps else None

    def paint(self, painter: QPainter, area: QRectF, steps: range) -> None:
        scale = Scale(steps, area.left(), area.width())
        in_view = (
            v for v in self._verdicts if v.steps.start < steps.stop and v.steps.stop > steps.start
        )
        painter.setFont(theme().ui_font(11))
        # Failures go on top, and stay wide enough to see among thousands of tests.
        for verdict in sorted(in_view, key=lambda verdict: verdict.failed):
            left = scale.x(max(verdict.steps.start, steps.start))
            width = scale.x(min(verdict.steps.stop, steps.stop)) - left
            width = max(width - (width > 3), 3 if verdict.failed else 1)
            bar = QRectF(min(left, area.right() - width), area.top() + 1, width, area.height() - 2)
            has_name = width > theme().px(70)
            tone = "bad" if verdict.failed else "good" if verdict.outcome == "passed" else "muted"
            painter.fillRect(bar, theme().color("surface"))
            painter.fillRect(bar, theme().tint(tone, 1 if verdict.failed and not has_name else 0.2))
            if has_name:
                name = printable(verdict.name.rpartition("::")[2])
                text = painter.fontMetrics().elidedText(
                    name, Qt.TextElideMode.ElideRight, int(width) - 8
                )
                painter.setPen(theme().color("bad" if verdict.failed else "text"))
                painter.drawText(bar.adjusted(5, -1, 0, 1), Qt.AlignmentFlag.AlignVCenter, text)

    def tip(self, step: int) -> str:
        verdict = self.at(step)
        return f"{verdict.name}\n{verdict.problem or verdict.outcome}" if verdict else ""

    def _read(self) -> None:
        recording = self._playhead.recording
        found = [verdict for verdict in verdicts(recording) if verdict.steps] if recording else []
        self._verdicts = sorted(found, key=lambda verdict: verdict.steps.start)
