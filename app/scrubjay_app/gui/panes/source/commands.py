"""What can be done to a line of source, by menu, pointer or key."""

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QToolTip

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import LineBreakpoint
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction
from scrubjay.navigation.variables.places import Place, find_place
from scrubjay_app.gui.panes.questions.breakpoints import ask_for_condition, ask_for_log_point
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.panes.source.pane import SourcePane
from scrubjay_app.gui.panes.source.parts import PartStepper
from scrubjay_app.gui.shell.contributions import Action, LineTarget
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.moving.transport import Transport
from scrubjay_app.gui.widgets.basic import Choice, pop_up, tip


class LineCommands(QObject):
    def __init__(
        self, pane: SourcePane, marks: Marks, transport: Transport, inquiry: Inquiry
    ) -> None:
        super().__init__(pane)
        self._pane = pane
        self._bench = pane.bench
        self._marks = marks
        self._transport = transport
        self._inquiry = inquiry
        self._parts = PartStepper(pane)
        pane.view.menu_wanted.connect(self._offer)
        pane.view.tip_wanted.connect(self._show_tip)
        pane.view.paged.connect(lambda line, direction: transport.page_loop(direction, line))
        self._bench.line_clicked.connect(self._clicked)
        for action in self._actions():
            self._bench.actions.add(action)

    def _clicked(self, target: LineTarget) -> None:
        # In a lesson a click on a line is an answer.
        if self._bench.playhead.horizon is None:
            self._inquiry.runs_asked.emit(target)

    def _run_to(self, line: int, direction: Direction) -> None:
        self._transport.run_to([LineBreakpoint(self._pane.file, line)], direction, or_end=False)

    def _set_condition(self, line: int) -> None:
        old = self._marks.findings.on_lines(self._pane.file).get(line)
        question = f"Stop at line {line} only when"
        condition = ask_for_condition(self._pane, question, old.condition if old else "")
        if condition is not None:
            self._marks.findings.add(LineBreakpoint(self._pane.file, line, condition))

    def _print_at(self, line: int, place: Place | None = None) -> None:
        if ask_for_log_point(self._bench, self._pane.file, line, f"{{{place}=}}" if place else ""):
            self._inquiry.output_asked.emit()

    def _place(self, name: str) -> Place | None:
        state, frame = self._bench.playhead.state, self._bench.playhead.frame
        if not name or state is None or frame is None or frame.code.file != self._pane.file:
            return None
        try:
            place = find_place(state, name, frame)
            place.value_at(state)
        except (ScrubjayError, KeyError):
            return None
        return place

    def _show_tip(self, line: int, name: str, position: QPoint) -> None:
        state, overlay = self._bench.playhead.state, self._pane.view.overlay
        if state and (place := self._place(name)):
            text = f"{place} = {place.text_at(state)}"
        elif line in overlay.dimmed:
            text = "This line never ran."
        else:
            text = "\n".join(remark.text for remark in overlay.remarks.get(line, ()))

        def show(part: str) -> None:
            QToolTip.showText(position, tip(part or text), self._pane)

        view = self._pane.view
        column = view.column_at(view.viewport().mapFromGlobal(position))
        if column is None or view.stage or self._pane.is_out_of_date():
            show("")
        else:
            self._parts.describe(line, column, show)

    def _offer(self, line: int, name: str, position: QPoint) -> None:
        pane, target = self._pane, LineTarget(self._pane.file, line)
        choices = []
        if pane.view.textCursor().hasSelection():
            choices.append(Choice("Copy", pane.view.copy))
        if place := self._place(name):
            choices += [
                Choice(
                    f"Where Did {place} Come From?", lambda: self._inquiry.origin_asked.emit(place)
                ),
                Choice(f"Every Change of {place}", lambda: self._inquiry.history_asked.emit(place)),
            ]
        prints = self._marks.findings.log_point_at(pane.file, line)
        has_breakpoint = line in self._marks.findings.on_lines(pane.file)
        choices += [
            Choice("Every Time This Line Ran", lambda: self._inquiry.runs_asked.emit(target)),
            Choice("Run Forward to Here", lambda: self._run_to(line, FORWARD)),
            Choice("Run Back to Here", lambda: self._run_to(line, BACKWARD)),
            Choice(
                "Remove Breakpoint" if has_breakpoint else "Set Breakpoint",
                lambda: pane.toggle_breakpoint(line),
            ),
            Choice("Stop Here Only When…", lambda: self._set_condition(line)),
            Choice(
                "Change the Print Statement…" if prints else "Print Here…",
                lambda: self._print_at(line, place),
            ),
            Choice("Edit This Line", lambda: self._bench.edit(pane.file, line)),
            *(choice for offer in self._bench.line_menus for choice in offer(target)),
        ]
        pop_up(pane, position, choices)

    def _actions(self) -> list[Action]:
        pane, playhead = self._pane, self._bench.playhead

        def has_file() -> bool:
            return self._bench.runs.settings is not None or playhead.recording is not None

        def has_steps() -> bool:
            return playhead.state is not None

        return [
            Action(
                "edit",
                "Edit the Source",
                pane.toggle_editing,
                menu="Edit",
                keys=("F2",),
                enabled=has_file,
            ),
            Action(
                "go-to-file",
                "File…",
                pane.offer_files,
                menu="Go",
                keys=("Ctrl+P",),
                group="places",
                enabled=has_file,
            ),
            Action(
                "undo", "Undo\tCtrl+Z", pane.view.undo, menu="Edit", group="undo", enabled=has_file
            ),
            Action(
                "redo",
                "Redo\tCtrl+Shift+Z",
                pane.view.redo,
                menu="Edit",
                group="undo",
                enabled=has_file,
            ),
            Action(
                "line-above",
                "Choose the Line Above",
                lambda: pane.choose_line(pane.line - 1, click=False),
                menu="Edit",
                keys=("Shift+Up",),
                group="line",
                enabled=has_steps,
            ),
            Action(
                "line-below",
                "Choose the Line Below",
                lambda: pane.choose_line(pane.line + 1, click=False),
                menu="Edit",
                keys=("Shift+Down",),
                group="line",
                enabled=has_steps,
            ),
            Action(
                "line-runs",
                "Every Time This Line Ran",
                lambda: pane.choose_line(pane.line),
                menu="Edit",
                keys=("Ctrl+L",),
                group="line",
                enabled=has_steps,
            ),
            Action(
                "line-inputs",
                "Where This Line's Values Came From",
                self._inquiry.inputs_asked.emit,
                menu="Edit",
                keys=("Ctrl+D",),
                group="line",
                enabled=has_steps,
            ),
            Action(
                "breakpoint",
                "Set or Remove Breakpoint",
                lambda: pane.toggle_breakpoint(pane.line),
                menu="Run",
                keys=("F9",),
                group="marks",
                enabled=has_file,
            ),
            Action(
                "line-print",
                "Print at This Line…",
                lambda: self._print_at(pane.line),
                menu="Run",
                keys=("Ctrl+F9",),
                group="marks",
                enabled=has_file,
            ),
            Action(
                "line-condition",
                "Stop at This Line Only When…",
                lambda: self._set_condition(pane.line),
                menu="Run",
                keys=("Shift+F9",),
                group="marks",
                enabled=has_file,
            ),
        ]
