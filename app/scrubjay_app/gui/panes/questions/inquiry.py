"""Carries a question from the pane where it is asked to the pane that answers it."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from scrubjay.navigation.breakpoints import ValueBreakpoint
from scrubjay.navigation.variables.places import Place
from scrubjay.recording.values import Ref
from scrubjay_app.gui.shell.contributions import ValueTarget
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice


class Inquiry(QObject):
    origin_asked = Signal(object)
    """Where did this `Place` get its value?"""
    inputs_asked = Signal()
    """Where did everything that the current line reads come from?"""
    history_asked = Signal(object)
    grid_asked = Signal(object)
    """Show the array or the DataFrame at this `Place`."""
    runs_asked = Signal(object)
    """When did this `LineTarget` run?"""
    output_asked = Signal()
    """Show the whole output, with what is printed later."""
    steps_asked = Signal(object)
    """Fill the timeline with this `range`."""
    search_asked = Signal(str)
    watch_asked = Signal(str)

    def __init__(self, bench: Workbench, marks: Marks) -> None:
        super().__init__(bench)
        self._bench = bench
        self._marks = marks

    def value_menu(self, place: Place) -> list[Choice]:
        playhead = self._bench.playhead
        state, frame = playhead.state, playhead.frame
        if state is None or frame is None or len(place.route(state)) <= len(place.path):
            return []
        value = place.value_at(state)
        text = place.text_at(state, 100_000)
        target = ValueTarget(
            playhead.step, frame.number, place.name, str(place), value, text[:1000]
        )
        is_grid = isinstance(value, Ref) and state.object(value).grid is not None
        return [
            *([Choice("Show as a Grid", lambda: self.grid_asked.emit(place))] if is_grid else []),
            Choice("Where Did This Come From?", lambda: self.origin_asked.emit(place)),
            Choice("Show Every Change", lambda: self.history_asked.emit(place)),
            Choice("Stop When It Changes", lambda: self._stop_on(place)),
            Choice("Watch", lambda: self.watch_asked.emit(str(place))),
            Choice("Copy Value", lambda: QApplication.clipboard().setText(text)),
            *(choice for offer in self._bench.value_menus for choice in offer(target)),
        ]

    def _stop_on(self, place: Place) -> None:
        self._marks.findings.add(ValueBreakpoint(place))
        self._bench.panes.show("breakpoints")
