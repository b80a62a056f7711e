"""Print statements that are added after the run, and worked out from recorded values."""

import ast
import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.breakpoints import LineBreakpoint
from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.navigation.scanning import BACKWARD, nearest
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.source.outline import outline
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.statements import head_lines


@dataclass(frozen=True)
class LogPoint:
    """Prints just before its line runs, as a `print` above that line would have."""

    file: str
    line: int
    message: str
    """The inside of an f-string, such as `total={total}`."""
    condition: str = ""

    @property
    def breakpoint(self) -> LineBreakpoint:
        return LineBreakpoint(self.file, self.line, self.condition)


@dataclass(frozen=True, order=True)
class LogLine:
    step: int
    text: str


class LogMessage:
    """Raises `ExpressionError` unless the text is the inside of an f-string that only reads."""

    def __init__(self, text: str) -> None:
        # The space keeps a final quote or backslash from ending the literal.
        quotes = "'''" if '"""' in text else '"""'
        module = None if quotes in text else parse_quietly(f"rf{quotes}{text} {quotes}")
        match module:
            case ast.Module([ast.Expr(ast.JoinedStr(values))]):
                self._pieces = [_piece(value) for value in values]
            case _:
                raise ExpressionError(
                    f"{text!r} cannot be printed. Write it like the inside of an f-string, such "
                    "as total={total}, with {{ and }} for braces themselves."
                )

    def text_at(self, state: State) -> str:
        return "".join(
            piece if isinstance(piece, str) else piece.text_at(state) for piece in self._pieces
        )[:-1]


@dataclass(frozen=True)
class _Field:
    expression: Expression
    keeps_quotes: bool

    def text_at(self, state: State) -> str:
        """What cannot be worked out says so in place, and leaves the other fields alone."""
        read = self.expression.text_at if self.keeps_quotes else self.expression.printed_at
        try:
            return read(state)
        except ExpressionError as error:
            return f"<{str(error).rstrip('.')}>"


def _piece(node: ast.expr) -> str | _Field:
    if not isinstance(node, ast.FormattedValue):
        return str(ast.literal_eval(node))
    if node.format_spec or node.conversion == ord("a"):
        return _Field(Expression(ast.unparse(ast.JoinedStr([node]))), keeps_quotes=False)
    return _Field(Expression(ast.unparse(node.value)), keeps_quotes=node.conversion == ord("r"))


def log_lines(
    recording: Recording,
    points: Iterable[LogPoint],
    steps: range | None = None,
    *,
    monitor: Monitor = UNWATCHED,
) -> Iterator[LogLine]:
    """What they print within `steps`, in the order of the run."""
    within = range(len(recording)) if steps is None else steps

    def printed(point: LogPoint) -> Iterator[LogLine]:
        message = LogMessage(point.message)
        condition = Expression(point.condition) if point.condition.strip() else None
        later_lines = _later_lines(recording, point)
        for step in point.breakpoint.hits(recording, within, monitor):
            if not later_lines or _line_before(recording, step) not in later_lines:
                state = recording.state(step)
                doubt = condition.test(state).doubt if condition else ""
                note = f" <the condition could not be tested: {doubt.rstrip('.')}>" if doubt else ""
                yield LogLine(step, message.text_at(state) + note)

    return heapq.merge(*map(printed, points))


def _later_lines(recording: Recording, point: LogPoint) -> range:
    """Python comes back from these to a statement's first line, to end a call or a `with`.

    That is no new run of the statement, so a `print` above it would not print again.
    """
    statement = outline(recording, point.file).statement_at(point.line)
    if statement is None or statement.lineno != point.line:
        return range(0)
    if isinstance(statement, ast.With | ast.AsyncWith):
        return range(point.line + 1, (statement.end_lineno or 0) + 1)
    return head_lines(statement)[1:]


def _line_before(recording: Recording, step: int) -> int:
    frame = recording.step(step).frame
    before = nearest(recording, lambda columns: columns.frame == frame, step, BACKWARD)
    return 0 if before is None else recording.step(before).line
