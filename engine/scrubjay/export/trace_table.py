"""A run as a table: a row for each line that ran, with the variables as it left them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from scrubjay.export.extract import Blanker, ExportError, ExportTooLong, Extract, require_known
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.scanning import each_match, site_tables
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Step
from scrubjay.source.outline import outline

SPREADSHEET_ROWS = 100_000


@dataclass
class TraceRow:
    step: Step
    source: str
    before: dict[str, str]
    at_start: dict[str, str]
    """As `before`, but with the arguments on a call's first line."""
    after: dict[str, str] = field(default_factory=dict)
    """Empty if the line had not finished by the last step."""
    output: str = ""
    calls_until: int = 0
    """If recorded code ran inside this line, the step at which the line went on."""

    def change(self, name: str) -> str:
        """The new value, if this line gave it one."""
        text = self.after.get(name, "")
        return "" if text == self.before.get(name) else text


@dataclass(frozen=True)
class TraceTable:
    title: str
    columns: list[str]
    rows: list[TraceRow]
    sources: dict[str, str]
    """The files that the rows are in."""
    typed: list[str]
    remains: list[str]

    def cells(self) -> list[list[str]]:
        lines = [["Step", "File", "Function", "Line", "Source", *self.columns, "Output"]]
        for row in self.rows:
            step = row.step
            place = [str(step.index), PurePath(step.file).name, step.function, str(step.line)]
            values = [row.after.get(name, "") for name in self.columns]
            lines.append([*place, row.source, *values, row.output.removesuffix("\n")])
        return lines


def trace_table(
    recording: Recording,
    extract: Extract,
    most_rows: int = SPREADSHEET_ROWS,
    what: str = "a spreadsheet",
    *,
    monitor: Monitor = UNWATCHED,
) -> TraceTable:
    steps = extract.steps(recording)
    _check_length(recording, steps, most_rows, what)
    blanker = Blanker(extract.blank)
    rows = _rows(recording, steps, blanker, monitor)
    if not rows:
        raise ExportError("No line runs in that range. Choose a wider one.")
    require_known(extract.columns, blanker.names, "for a column")
    columns = list(extract.columns or blanker.names)
    for row in rows:
        blanker.shown_variables({name: row.after[name] for name in columns if name in row.after})
        blanker.shown("the output", row.output)
    title = PurePath(recording.main_file or rows[0].step.file).name
    files = dict.fromkeys(row.step.file for row in rows)
    sources = {file: blanker.shown("the source", recording.sources.get(file, "")) for file in files}
    typed = [
        blanker.shown("the typed input", piece.text.rstrip("\n"))
        for piece in recording.output
        if piece.stream == "stdin" and piece.step in steps
    ]
    remains = blanker.remains("the source, the output, what was typed")
    return TraceTable(title, columns, rows, sources, typed, remains)


def _check_length(recording: Recording, steps: range, most_rows: int, what: str) -> None:
    is_line = site_tables(recording).is_line
    lines = each_match(recording, lambda c: is_line[c.site], steps.start, steps.stop)
    for count, index in enumerate(lines):
        if count == most_rows:
            raise ExportTooLong(what, steps, range(steps.start, index))


def _rows(recording: Recording, steps: range, blanker: Blanker, monitor: Monitor) -> list[TraceRow]:
    printed: defaultdict[int, str] = defaultdict(str)
    for piece in recording.output:
        if piece.stream == "stdout" and piece.line_step in steps:
            printed[piece.line_step] += piece.text
    rows: list[TraceRow] = []
    running: dict[int, TraceRow] = {}
    arguments: set[int] = set()
    for index in steps:
        monitor.report(index - steps.start, len(steps))
        state = recording.state(index)
        step, texts = state.step, blanker.variables(state, state.frame)
        if row := running.get(step.frame):
            row.after = texts
            if row is not rows[-1] and rows[-1].step.depth > row.step.depth:
                row.calls_until = index
        if step.event == "line":
            source = outline(recording, step.file).text(step.line)
            # Arguments count as the work of a call's first line, so that a table shows them.
            rows.append(TraceRow(step, source, {} if step.frame in arguments else texts, texts))
            running[step.frame] = rows[-1]
            arguments.discard(step.frame)
        elif step.event == "call" and step.detail != "resume":
            arguments.add(step.frame)
        elif step.event == "return" and step.detail != "yield":
            running.pop(step.frame, None)
        if index in printed and (writer := running.get(step.frame) or (rows and rows[-1])):
            writer.output += printed[index]
    return _in_order(rows)


def _in_order(rows: list[TraceRow]) -> list[TraceRow]:
    """A line that makes a call has two rows. It is reached before the call's lines, and what it
    assigns or prints happens after them."""
    timed: list[tuple[float, TraceRow]] = []
    for row in rows:
        changes = any(row.change(name) for name in row.after) or row.output
        if row.calls_until and changes:
            timed.append((row.step.index, replace(row, after=row.at_start, output="")))
            timed.append((row.calls_until - 0.5, replace(row, before=row.at_start)))
        else:
            timed.append((row.step.index, row))
    return [row for _, row in sorted(timed, key=lambda pair: pair[0])]
