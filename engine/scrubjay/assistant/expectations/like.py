"""Comparing a run's calls with what a version that is known to be right would give.

That version is never run. Each recorded call is imagined in it, with the recorded arguments.
"""

import ast
import difflib
import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.expectations.checks import TestCode
from scrubjay.assistant.expectations.expectation import Expectation
from scrubjay.assistant.expectations.variations import RecordedProgram, Variation
from scrubjay.assistant.expectations.wanted import WrongValue
from scrubjay.assistant.expectations.wording import call_text
from scrubjay.assistant.reference import reference_texts
from scrubjay.errors import Cancelled, ScrubjayError
from scrubjay.monitor import Monitor
from scrubjay.navigation.scanning import each_match, sites_where
from scrubjay.prediction.abstention import DEAD_ENDS, reason_for
from scrubjay.prediction.asking.batches import WIDTH, side_by_side
from scrubjay.prediction.asking.calculator import Calculator
from scrubjay.prediction.asking.memory import RememberingModel
from scrubjay.prediction.parts import same_state
from scrubjay.prediction.predictions import Snapshot
from scrubjay.prediction.snapshots import write_down
from scrubjay.prediction.walker.frames import Frame, Thrown
from scrubjay.prediction.walker.language.statements import Endless, run_routine, run_statement
from scrubjay.prediction.walker.machine import Event, finish
from scrubjay.prediction.walker.objects import Scope
from scrubjay.prediction.walker.recorded.past import FrameIndex, Past
from scrubjay.prediction.walker.syntax.program import Program
from scrubjay.prediction.walker.syntax.routines import FileRoutines, Routine, parameters
from scrubjay.prediction.walker.world import World
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.steps import Code, Step
from scrubjay.recording.values import Ref
from scrubjay.source.outline import outline

_SURE = 0.5
_OTHER_CALLS = 12
_LONGEST_DIFFERENCE = 8
_NEVER = Snapshot("exit", None)


def read_reference(recording: Recording, like: str) -> dict[str, str]:
    """`like` is a file or a git revision. Raises `ScrubjayError`."""
    if not recording.sources:
        raise ScrubjayError("This recording holds no source to compare with.")
    tests = TestCode(recording)
    files = sorted(
        recording.sources, key=lambda f: (tests.is_test_file(f), f != recording.main_file)
    )
    by_path = {Path(file): file for file in files}
    return {by_path[path]: text for path, text in reference_texts(like, list(by_path)).items()}


class _ReferenceProgram(Program):
    """A recorded function stands for the right version's of the same name, where it has one."""

    def __init__(self, recording: Recording, texts: Mapping[str, str]) -> None:
        super().__init__(recording.sources)
        self.right: dict[str, FileRoutines] = {}
        for file, text in texts.items():
            try:
                if text != recording.sources[file]:
                    self.right[file] = FileRoutines(file, text)
            except (SyntaxError, ValueError, RecursionError) as error:
                name = Path(file).name
                raise ScrubjayError(f"The right {name} is not valid Python: {error}.") from None
        self._named = {
            (file, routine.qualified_name): routine
            for file, right in self.right.items()
            for routine in right.routines.values()
            if isinstance(routine.node, ast.FunctionDef) and "<" not in routine.qualified_name
        }

    def counterpart(self, routine: Routine) -> Routine | None:
        return self._named.get((routine.outline.file, routine.qualified_name))

    def functions(self, file: str, recorded_line: int) -> list[Routine]:
        return [self.counterpart(each) or each for each in super().functions(file, recorded_line)]

    @cached_property
    def changed_statements(self) -> dict[str, list[ast.stmt]]:
        """The right version's own functions, imports and constants."""
        kinds = ast.FunctionDef | ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign
        changed: dict[str, list[ast.stmt]] = {}
        for file, right in self.right.items():
            recorded = {ast.dump(node) for node in self.outline(file).tree.body}
            own = [node for node in right.tree.body if isinstance(node, kinds)]
            changed[file] = [node for node in own if ast.dump(node) not in recorded]
        return changed


@dataclass(frozen=True)
class ComparedCall:
    expectation: Expectation
    wrong_value: WrongValue
    differs: bool

    @property
    def is_sure(self) -> bool:
        return self.expectation.confidence >= _SURE


class ReferenceComparison:
    def __init__(self, recording: Recording, texts: Mapping[str, str]) -> None:
        self._recording = recording
        self._program = _ReferenceProgram(recording, texts)
        self._index = FrameIndex(recording, self._program)
        self._control = FrameIndex(recording, Program(recording.sources))
        self._tests = TestCode(recording)
        self._agreeing = 0
        self._obstacles: list[str] = []
        self._is_complete = False

    @property
    def summary(self) -> str:
        """For when no call differs."""
        if not self._program.right:
            return "The right version is the same as the one that ran."
        if self._is_complete and not self._agreeing and not self._obstacles:
            return "The run made no call of a function that the right version has in another form."
        text = (
            f"No call is expected to differ from the right version ({self._agreeing:,} compared)."
        )
        if self._obstacles:
            text += f" {len(self._obstacles):,} could not be imagined. {self._obstacles[0]}"
        return text if self._is_complete else f"{text} There was no time for the rest."

    def first_difference(
        self, model: RememberingModel, must_stop: Callable[[], bool]
    ) -> ComparedCall | None:
        """The first call to end differently. A guess that the model is unsure of gives way."""
        calls: list[ComparedCall] = []
        with suppress(Cancelled):
            ends = self._call_ends(Monitor(cancelled=must_stop))
            for size in itertools.chain([2, _OTHER_CALLS], itertools.repeat(WIDTH)):
                jobs = [partial(self._compare, *e, must_stop) for e in itertools.islice(ends, size)]
                calls += filter(None, side_by_side(model, jobs))
                self._is_complete = len(jobs) < size
                has_enough = size > 2 and any(each.differs and each.is_sure for each in calls)
                if self._is_complete or has_enough:
                    break
        self._agreeing = len(calls)
        first = min((c for c in calls if c.differs), key=lambda c: not c.is_sure, default=None)
        if first is None:
            return None
        others = sorted(
            (c for c in calls if c.is_sure and c is not first), key=lambda c: not c.differs
        )
        witnesses = tuple(each.wrong_value for each in others[:_OTHER_CALLS])
        return replace(first, wrong_value=replace(first.wrong_value, other_calls=witnesses))

    def _routines(self, code: Code) -> tuple[Routine, Routine] | None:
        """As recorded and as it should be, if they are worth comparing."""
        program = self._program
        if code.kind != "function" or code.file not in program.right:
            return None
        found = program.find(code.file, code.name, code.first_line)
        right = program.counterpart(found[0]) if len(found) == 1 else None
        if right is None or right.is_generator or code.first_line in self._tests.lines(code.file):
            return None
        assert isinstance(right.node, ast.FunctionDef)
        statements = program.changed_statements[code.file]
        differs = ast.dump(right.node) != ast.dump(found[0].node)
        differs |= not all(isinstance(node, ast.FunctionDef) for node in statements)
        fits = len(parameters(right.node.args)) == len(code.parameters)
        return (found[0], right) if differs and fits else None

    def _call_ends(self, monitor: Monitor) -> Iterator[tuple[State, Routine, Routine]]:
        """In the order that they end, and last those that never did, innermost first."""
        recording, codes = self._recording, {site.code for site in self._recording.sites}
        pairs = {}
        for code in codes:
            with suppress(*DEAD_ENDS):
                pairs[code] = self._routines(code)
        ends = sites_where(recording, lambda s: s.event == "return" and bool(pairs.get(s.code)))
        steps = each_match(recording, lambda c: ends[c.site], 0, len(recording), monitor=monitor)
        was_stopped = len(recording) and recording.ending.outcome in ("limit", "stopped")
        stack = recording.state(len(recording) - 1).stack if was_stopped else []
        for state in map(recording.state, itertools.chain(steps, (f.step for f in stack[::-1]))):
            if pair := pairs.get(state.step.site.code):
                yield state, *pair

    def _compare(
        self,
        end: State,
        recorded: Routine,
        right: Routine,
        must_stop: Callable[[], bool],
        model: RememberingModel,
    ) -> ComparedCall | None:
        called = self._recording.state(end.frame.call_step)
        monitor = Monitor(cancelled=must_stop)
        actual, calculator = _recorded_result(called, end), Calculator(model, monitor=monitor)
        try:
            expected = self._imagine(self._index, called, right, calculator)
        except DEAD_ENDS as dead_end:
            self._obstacles.append(reason_for(dead_end))
            return None
        with suppress(*DEAD_ENDS):
            # If the version that ran is imagined to give the same, it is the model that is wrong.
            if not same_state(expected, actual) and actual is not _NEVER:
                control = Calculator(model, monitor=monitor)
                if same_state(expected, self._imagine(self._control, called, recorded, control)):
                    expected = actual
        return self._compared(called, end.step, expected, actual, calculator.confidence)

    def _imagine(
        self, index: FrameIndex, called: State, routine: Routine, calculator: Calculator
    ) -> Snapshot:
        world = World.at(Past(index, called.step.index), calculator)
        world.notices_endless_loops = True
        for file, nodes in self._program.changed_statements.items() if index is self._index else ():
            scope = world.heap.globals_of(file) if file in index.module_scopes else None
            for node in nodes if scope else ():
                with suppress(*DEAD_ENDS):
                    assert scope is not None
                    module = Frame(world, self._program.right[file].module, scope, scope)
                    finish(module, run_statement(module, node))
        assert isinstance(routine.node, ast.FunctionDef)
        names = called.frame.code.parameters
        given = {name: world.heap.load(called.frame.variables[name]) for name in names}
        own = dict(
            zip((each.arg for each in parameters(routine.node.args)), given.values(), strict=True)
        )
        frame = Frame(
            world, routine, Scope(own, routine.bound), world.heap.globals_of(called.step.file)
        )
        frame.receiver = next(iter(own.values()), frame.receiver)
        try:
            result = finish(frame, run_routine(frame))
        except Endless:
            return _NEVER
        if isinstance(result, Thrown):
            return Snapshot("exception", None, value=world.type_name(result.exception))
        objects = {name: given[name] for name in _object_arguments(called)}
        holder = replace(frame, scope=Scope(objects, set(objects)))
        return _as_result(world.snapshot(Event("return", holder, 0, result)))

    def _compared(
        self, called: State, end: Step, expected: Snapshot, actual: Snapshot, confidence: float
    ) -> ComparedCall:
        def accepts(world: World, event: Event) -> bool:
            if event.unwinding:
                return expected.event == "exception"
            state = world.snapshot(event)
            objects = {name: state.locals.get(name, "") for name in expected.locals}
            return same_state(expected, _as_result(replace(state, locals=objects)))

        code, variables = called.frame.code, called.frame.variables
        call = call_text(code.name, [(n, called.text(variables[n])) for n in code.parameters])
        texts = _result_text(expected, actual), _result_text(actual, expected)
        source = outline(self._recording, end.file).text(end.line)
        support = "The right version was imagined on the arguments of this call."
        sentence, confidence = f"{call} differs from the right version.", min(confidence, 0.99)
        place = end.index, end.file, end.line, source
        return ComparedCall(
            Expectation(*place, None, *texts, confidence, call=call, support=support),
            WrongValue(self._recording, end, accepts, sentence, since=called.step.index),
            not same_state(expected, actual),
        )


def _object_arguments(called: State) -> dict[str, Ref]:
    given = ((name, called.frame.variables[name]) for name in called.frame.code.parameters)
    return {name: value for name, value in given if isinstance(value, Ref)}


def _recorded_result(called: State, end: State) -> Snapshot:
    if end.step.event != "return":
        return _NEVER
    if end.step.detail == "unwind":
        earlier = map(end.recording.step, range(end.step.index, called.step.index, -1))
        raised = (s for s in earlier if s.event == "exception" and s.frame == end.step.frame)
        texts = (end.recording.state(step.index).value_text() or "" for step in raised)
        return Snapshot("exception", None, value=next(texts, "").partition("(")[0])
    place = Snapshot("return", None)
    return _as_result(write_down(place, _object_arguments(called), (end.value,), end.object))


def _as_result(state: Snapshot) -> Snapshot:
    """What a call does to its arguments is its result only if it returns nothing."""
    return replace(state, line=None, locals=state.locals if state.value == "None" else {})


def _result_text(state: Snapshot, other: Snapshot) -> str:
    if state.event != "return":
        return "never ends" if state is _NEVER else f"raises {state.value}"
    changed = [(n, text) for n, text in state.locals.items() if text != other.locals.get(n, text)]
    return ", ".join(f"{name} = {text}" for name, text in changed) or str(state.value)


def differences(
    program: RecordedProgram, texts: Mapping[str, str]
) -> Iterator[tuple[float, Variation]]:
    """Each stretch of lines in which the right version differs, as a variation with its cost."""
    for file, right in texts.items():
        old, new = (text.split("\n") for text in (program.sources[file], right))
        starts = [0, *itertools.accumulate(len(line) + 1 for line in old)]
        for tag, start, stop, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal" and (size := max(stop - start, last - first)) <= _LONGEST_DIFFERENCE:
                text = "".join(f"{line}\n" for line in new[first:last])
                trim = int(tag == "replace")
                span = starts[start], starts[stop] - trim, text[: len(text) - trim]
                line = start + 1 if stop > start else max(start, 1)
                edit = Edit(0, line, *span, "the right version differs here")
                yield 0.5 * (size - 1) - 1, Variation(program, file, edit)
