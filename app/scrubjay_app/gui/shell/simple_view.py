"""The window for a first-week student: source, output and objects, with Run, Back and Step."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QSlider, QToolBar, QWidget

from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction, nearest, site_tables
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.panes.source.pane import SourcePane
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.preferences import Preferences
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, ElidedLabel, button, row, tip
from scrubjay_app.gui.widgets.theme import natural_zoom, theme

PREFERENCE = "simple view"
"""Absent until the user has been offered the choice."""
OFFER = "New to Python? The simple view shows only your program, its output and its objects."
_LARGER = 1.25


def preferred_zoom(preferences: Preferences, height: int = 0) -> float:
    """Each view remembers its own. `height` is that of a window larger than the screen."""
    height = max(height, QApplication.primaryScreen().size().height())
    usual = preferences.get("zoom", natural_zoom(height))
    is_simple = preferences.get(PREFERENCE, False)
    return preferences.get("simple zoom", usual * _LARGER) if is_simple else usual


class SimpleView(QToolBar):
    """Its toolbar, which stands in for the full one. `scrubber` stands in for the timeline."""

    def __init__(self, bench: Workbench, source: SourcePane) -> None:
        super().__init__("Simple toolbar")
        self._bench, self._source, self._playhead = bench, source, bench.playhead
        self.setMovable(False)
        self.run = button("Run", self._run_or_stop, primary=True)
        self.back = button("Back", lambda: self.step(BACKWARD), icon="chevron-left")
        self.forward = button("Step", lambda: self.step(FORWARD), icon="chevron-right")
        self.part = button("Small Step", bench.actions["next-part"].trigger)
        self.part.setToolTip(tip("See the line being worked out, a part at a time  (F6)"))
        self.explain = button("Explain", lambda: bench.actions["explain"].trigger(), icon="sparkle")
        self.run.setToolTip(tip("Run the whole program  (F5)"))
        self.back.setToolTip(tip("Go back one line"))
        self.forward.setToolTip(tip("Go on one line. At the end, it starts from the top."))
        self.scrubber = StepSlider(bench)
        self._lay_out()
        bench.actions.add(
            Action(
                "simple-view", "Simple View", self.choose, menu="View", group="panes", checked=False
            )
        )
        bench.runs.recorded.connect(self._go_to_the_end)
        for signal in (bench.runs.changed, bench.playhead.moved, theme().changed):
            signal.connect(self._dress)
        if bench.preferences.get(PREFERENCE, False):
            self.choose(True)

    def choose(self, simple: bool) -> None:
        bench = self._bench
        bench.preferences.set(PREFERENCE, simple)
        bench.actions["simple-view"].setChecked(simple)
        bench.dismiss(PREFERENCE)
        if simple != bench.panes.simple:
            bench.panes.present(None)
            theme().choose(zoom=preferred_zoom(bench.preferences))
            bench.panes.simplify(simple)
            self._dress()
        bench.welcome_changed.emit()

    def offer_once(self) -> None:
        """For a first start that goes straight to a file, past the welcome page."""
        preferences = self._bench.preferences
        if preferences.get(PREFERENCE, None) is None:
            preferences.set(PREFERENCE, False)
            choice = Choice("Use the Simple View", lambda: self.choose(True))
            self._bench.notify(OFFER, choices=[choice], key=PREFERENCE)

    def step(self, direction: Direction) -> None:
        """A line at a time, into calls. A program that has changed is run again first."""
        playhead, recording = self._playhead, self._playhead.recording
        if recording is None or not len(recording) or self._source.is_out_of_date():
            if direction == FORWARD:
                self._bench.runs.record(done=self._go_to_the_start)
            return
        is_call = site_tables(recording).is_call
        found = nearest(recording, lambda c: ~is_call[c.site], playhead.step, direction)
        if found is not None and found in playhead.visible:
            playhead.seek(found)
        elif direction == FORWARD and playhead.horizon is None:
            self._go_to_the_start(recording)
        elif direction == FORWARD:
            self._bench.say("The rest is hidden until you have answered.")

    def _lay_out(self) -> None:
        actions = self._bench.actions
        parts = row(
            button("New", actions["new"].trigger, icon="file"),
            button("Open", actions["open"].trigger, icon="open"),
            button("Save", actions["save"].trigger),
            None,
            self.run,
            self.back,
            self.forward,
            self.part,
            None,
            self.explain,
            button("Full View", lambda: self.choose(False), flat=True),
        )
        parts.insertSpacing(5, 14)
        whole = QWidget()
        whole.setLayout(parts)
        whole.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(whole)

    def _run_or_stop(self) -> None:
        self._bench.actions["stop" if self._bench.runs.running else "record"].trigger()

    def _go_to_the_start(self, recording: Recording) -> None:
        is_line = site_tables(recording).is_line
        if len(recording) and recording is self._playhead.recording:
            self._playhead.seek(nearest(recording, lambda c: is_line[c.site], 0, FORWARD) or 0)

    def _go_to_the_end(self, recording: Recording) -> None:
        """As after any Run button: at the error, at a breakpoint, or with all of it printed."""
        if not self._bench.panes.simple or not len(recording):
            return
        if self._playhead.findings.active and len(recording) > 1:
            self._playhead.seek(0)
            self._bench.actions["continue"].trigger()
        elif recording.ending.failure is None:
            self._playhead.seek(self._playhead.last)

    def _dress(self) -> None:
        bench, playhead = self._bench, self._playhead
        if not bench.panes.simple:
            return
        running = bench.runs.running
        self.run.setText("Stop" if running else "Run")
        self.run.setIcon(theme().icon("stop" if running else "play", "on_accent"))
        is_free = playhead.horizon is None and not bench.runs.offered_by_pane
        self.run.setEnabled(running or is_free)
        self.forward.setEnabled(not running and not bench.runs.offered_by_pane)
        self.back.setEnabled(not running and playhead.step > max(1, playhead.visible.start))
        self.part.setEnabled(not running and playhead.state is not None)
        can_explain = any(action.id == "explain" for action in bench.actions)
        self.explain.setEnabled(can_explain and bench.actions["explain"].isEnabled())
        for each in (self.run, self.back, self.forward):
            each.setMinimumWidth(theme().px(84))


class StepSlider(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._playhead = bench.playhead
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Timeline")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(bench.playhead.scrub)
        self.position = ElidedLabel(role="muted")
        self.setLayout(row(self.slider, self.position, margins=(12, 2, 4, 0), spacing=14))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        for signal in (bench.playhead.moved, bench.panes.simple_changed, theme().changed):
            signal.connect(self._follow)

    def _follow(self) -> None:
        playhead = self._playhead
        if self.isHidden():
            return
        has_steps = playhead.state is not None
        with QSignalBlocker(self.slider):
            self.slider.setRange(playhead.visible.start, min(max(0, playhead.last), 2**31 - 1))
            self.slider.setValue(min(playhead.step, 2**31 - 1))
        self.slider.setEnabled(has_steps)
        total = f" of {playhead.last:,}" if playhead.horizon is None else ""
        self.position.setText(f"Step {playhead.step:,}{total}" if has_steps else "")
        self.position.setFixedSize(theme().px(190), theme().px(24))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
