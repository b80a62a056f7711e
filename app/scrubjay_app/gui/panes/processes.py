"""The processes of a run that had several, each with its own recording."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from scrubjay.errors import RecordingError
from scrubjay.navigation.flow.children import RaisedInChild, raised_in_child
from scrubjay.recording.child_files import parent_paths
from scrubjay.recording.recording import Recording
from scrubjay.session.first_look import first_look
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, column
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span

ID = "processes"


@dataclass
class _Process:
    path: Path
    identity: str
    title: str
    steps: int
    ending: str
    has_failed: bool
    step: int | None = None
    """Where the user left it."""


class ProcessesPane(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._playhead = bench, bench.playhead
        self._processes: list[_Process] = []
        self._raised: RaisedInChild | None = None
        self.rows = RowList("Processes")
        self.rows.set_columns([RowColumn(width=170), RowColumn(width=110), RowColumn()])
        self.setLayout(column(self.rows))
        self._playhead.recording_changed.connect(self._read)
        self._show()

    def _read(self) -> None:
        bench, recording = self._bench, self._playhead.recording
        bench.jobs.cancel(ID)
        bench.dismiss(ID)
        if self._current() is None:
            self._processes, self._raised = [], None
            bench.panes.hide(ID)
            if recording is not None and (recording.settings.children or recording.parent):
                bench.jobs.start(partial(_survey, recording), self._take, key=ID, essential=True)
            elif recording is not None and recording.ending.started_children:
                choices = [Choice("Run Settings…", bench.actions["run-settings"].trigger)]
                text = "Python child processes ran unrecorded. The run's settings can include them."
                bench.notify(text, choices=choices, key=ID)
        self._show()

    def _take(self, found: tuple[list[_Process], RaisedInChild | None]) -> None:
        self._processes, self._raised = found
        self._show()
        if self._processes[1:]:
            self._bench.panes.show(ID)

    def _current(self) -> _Process | None:
        identity = self._playhead.recording and self._playhead.recording.identity
        return next((each for each in self._processes if each.identity == identity), None)

    def _show(self) -> None:
        hint = "To record child processes, tick the box in Run ▸ Run Settings."
        self.rows.show_rows([self._row(each) for each in self._processes], hint)
        if (raised := self._raised) and self._current() is self._processes[0]:
            child = next(each for each in self._processes if each.path == raised.path)
            go = Choice("Go There", partial(self._visit, child, raised.step))
            self._bench.notify(raised.sentence, choices=[go], key=ID)

    def _row(self, process: _Process) -> Row:
        raised, ending = self._raised, process.ending
        is_source = raised is not None and raised.path == process.path
        if raised is not None and is_source:
            ending = f"Raised the program's exception at line {raised.line}."
        tone = "bad" if is_source or process.has_failed else "muted"
        return Row(
            [
                [Span(process.title, code=False)],
                [Span(f"{process.steps:,} steps", "muted", code=False)],
                [Span(ending, tone, code=False)],
            ],
            current=process is self._current(),
            run=partial(self._visit, process),
            tips=[str(process.path)],
        )

    def _visit(self, process: _Process, step: int | None = None) -> None:
        current = self._current()
        if process is current:
            return
        if current is not None:
            current.step = self._playhead.step
        try:
            recording = Recording.open(process.path)
        except RecordingError as error:
            self._bench.notify(str(error), "bad")
            return
        step = process.step if step is None else step
        self._playhead.load(recording, first_look(recording) if step is None else step)


def _survey(recording: Recording, job: Job) -> tuple[list[_Process], RaisedInChild | None]:
    """The program comes first. A child that has been parted from it stands alone."""
    program = _program_of(recording)
    if program is None:
        return [_process(recording)], None
    processes = [_process(program)]
    raised = raised_in_child(program, monitor=job.monitor())
    for path in program.children:
        job.monitor().check()
        with Recording.open(path) as child:
            processes.append(_process(child))
        if raised is not None and raised.path == path:
            processes[-1].step = raised.step
    return processes, raised


def _program_of(recording: Recording) -> Recording | None:
    if recording.parent is None:
        return recording
    for path in parent_paths(recording.path, recording.parent):
        with suppress(RecordingError):
            program = Recording.open(path)
            if program.identity == recording.parent.identity:
                return program
    return None


def _process(recording: Recording) -> _Process:
    ending, parent = recording.ending, recording.parent
    return _Process(
        path=recording.path,
        identity=recording.identity,
        title="The program" if parent is None else f"Child process {parent.pid}",
        steps=len(recording),
        ending=ending.reason,
        has_failed=ending.outcome == "raised",
    )
