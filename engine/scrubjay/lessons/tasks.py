"""A part of a lesson set on a run: where it is asked, and its right answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from scrubjay.lessons.anchors import DoesNotFit, Spot, anchor_for, locate, spots_with
from scrubjay.lessons.lesson import END, LAST, PREDICTIONS, START, Anchor, Lesson, Part, Problem
from scrubjay.lessons.running import recorded_names
from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.navigation.flow.lines import line_runs
from scrubjay.navigation.moves import running_line
from scrubjay.navigation.scanning import FORWARD, nearest, site_tables
from scrubjay.recording.recording import Recording

LONGEST_ANSWER = 200


@dataclass(frozen=True)
class Task:
    part: Part
    step: int
    """What the student is shown."""
    reveal: int
    """Where the answer can be seen."""
    question: str = ""
    truth: tuple[str, ...] = ()
    """One text; a table's cells, row by row; or each line that counts as the faulty one."""
    file: str = ""
    """The file whose line numbers are meant."""
    options: tuple[str, ...] = ()
    """If there are any, the answer is chosen among them."""
    misconceptions: Mapping[str, str] = field(default_factory=dict)
    """For a wrong option, the misconception that choosing it shows."""

    def without_answer(self) -> "Task":
        """As the model is given it."""
        return replace(self, truth=(), reveal=0)

    @property
    def is_question(self) -> bool:
        return self.part.kind != "read"

    @property
    def is_prediction(self) -> bool:
        """Whether the future is hidden while it is open."""
        return self.part.kind in PREDICTIONS or self.reveal > self.step

    @property
    def is_contested(self) -> bool:
        """Whether the neural debugger answers it too."""
        return self.part.kind in PREDICTIONS


def set_lesson(lesson: Lesson, recording: Recording) -> tuple[list[Task | None], list[Problem]]:
    """A task for each part, or None and a problem where the part does not fit the run."""
    tasks: list[Task | None] = []
    problems: list[Problem] = []
    step = 0
    for part in lesson.parts:
        try:
            step = find_step(part.at, lesson, recording) if part.at else step
            task = set_task(part, recording, step, lesson.sources)
        except DoesNotFit as misfit:
            problems.append(Problem(part.line_of(misfit.field), str(misfit)))
            tasks.append(None)
        else:
            tasks.append(task)
            step = max(task.step, task.reveal)
    return tasks, problems


def find_step(anchor: Anchor, lesson: Lesson, recording: Recording) -> int:
    if not len(recording):
        raise DoesNotFit("at", f"The program did not run. {recording.ending.reason}")
    if anchor.text == START:
        return min(1, len(recording) - 1)
    if anchor.text == END:
        failure = recording.ending.failure
        return failure.step if failure and failure.step is not None else len(recording) - 1
    spot = locate(anchor, lesson.sources)
    runs = line_runs(recording, recorded_names(recording).get(spot.file, ""), spot.line)
    if not len(runs):
        raise DoesNotFit("at", f"“{anchor.text}” never runs.")
    if anchor.visit > len(runs):
        times = "once" if len(runs) == 1 else f"{len(runs)} times"
        raise DoesNotFit(
            "visit", f"“{anchor.text}” runs only {times}, so there is no visit {anchor.visit}."
        )
    return int(runs[-1 if anchor.visit == LAST else anchor.visit - 1])


def anchor_at(recording: Recording, index: int, lesson: Lesson) -> Anchor:
    """The anchor that `find_step` turns into this step, or into the start of its line."""
    if index == find_step(Anchor(END), lesson, recording):
        return Anchor(END)
    step = recording.step(running_line(recording, index))
    if step.event == "call":
        step = recording.step(next_line_step(recording, step.index) or step.index)
    names = {path: name for name, path in recorded_names(recording).items()}
    if step.event != "line" or names.get(step.file) not in lesson.sources:
        raise DoesNotFit("at", "Go to a line of the lesson's own program first.")
    visit = int(line_runs(recording, step.file, step.line).searchsorted(step.index)) + 1
    return anchor_for(Spot(names[step.file], step.line), lesson.sources, visit)


def set_task(part: Part, recording: Recording, index: int, sources: Mapping[str, str]) -> Task:
    """Raises `DoesNotFit` if the run has no answer to the question."""
    task = Task(part, index, index)
    if part.kind == "fault":
        return _fault(task, recording, sources)
    if part.kind == "fix":
        return replace(task, question="Edit the program until every check passes.")
    if part.kind == "read":
        return task
    if part.kind == "why":
        return replace(task, question=part.text)
    if part.kind == "choice":
        at_a_line = part.at and part.at.text != END and recording.step(index).event == "line"
        end = (line_end(recording, index) if at_a_line else None) or index
        truth = (part.options[part.right_option],)
        return replace(task, reveal=end, question=part.text, truth=truth, options=part.options)
    if recording.step(index).event != "line":
        raise DoesNotFit("at", "A prediction needs a line that is about to run.")
    task = _PREDICTIONS[part.kind](task, recording)
    if any(len(text) > LONGEST_ANSWER for text in task.truth):
        raise DoesNotFit("of", "The answer is too long to type. Ask about a part of it.")
    return task


def line_end(recording: Recording, index: int) -> int | None:
    """The first step that shows what a line did: its frame's next step after any calls."""
    step = recording.step(index)
    end = nearest(recording, lambda c: c.frame == step.frame, index, FORWARD)
    while end is not None and recording.step(end).is_await:
        end = nearest(recording, lambda c: c.frame == step.frame, end, FORWARD)
    return end


def next_line_step(recording: Recording, index: int) -> int | None:
    thread, is_line = recording.step(index).thread, site_tables(recording).is_line
    return nearest(recording, lambda c: is_line[c.site] & (c.thread == thread), index, FORWARD)


def printed(recording: Recording, start: int, stop: int) -> str:
    """What the lines of `range(start, stop)` put on the screen, typed input included."""
    return "".join(
        piece.text
        for piece in recording.output
        if start <= piece.step < stop and piece.stream != "stderr"
    )


def _end(recording: Recording, index: int) -> int:
    end = line_end(recording, index)
    if end is None:
        raise DoesNotFit("at", "The run ends before this line has finished.")
    return end


def _text_of(expression: str, recording: Recording, index: int) -> str:
    try:
        text = Expression(expression).text_at(recording.state(index))
    except ExpressionError as error:
        raise DoesNotFit("of", f"The run has no answer: {error}") from None
    if " at 0x" in text or text.endswith("(possibly stale)"):
        raise DoesNotFit(
            "of", f"{expression} is {text}, which nobody could predict. Ask about a part."
        )
    return text


def _next_line(task: Task, recording: Recording) -> Task:
    after = next_line_step(recording, task.step)
    if after is None:
        raise DoesNotFit("at", "No line runs after this one.")
    here, there = recording.step(task.step), recording.step(after)
    question = f"Line {here.line} is about to run. Which line runs after it?"
    return replace(task, reveal=after, question=question, truth=(str(there.line),), file=there.file)


def _value(task: Task, recording: Recording) -> Task:
    end, asked = _end(recording, task.step), task.part.of[0]
    question = f"What is `{asked}` once line {recording.step(task.step).line} has run?"
    return replace(task, reveal=end, question=question, truth=(_text_of(asked, recording, end),))


def _before(task: Task, recording: Recording) -> Task:
    line, asked = recording.step(task.step).line, task.part.of[0]
    question = f"Line {line} has just run. What was `{asked}` before it?"
    truth = (_text_of(asked, recording, task.step),)
    return replace(task, step=_end(recording, task.step), question=question, truth=truth)


def _output(task: Task, recording: Recording) -> Task:
    if task.part.to_end:
        end, question = len(recording), "What does the program print from here to its end?"
    else:
        end = _end(recording, task.step)
        question = f"What is printed while line {recording.step(task.step).line} runs?"
    text = printed(recording, task.step, end).rstrip("\n")
    if not text.strip():
        raise DoesNotFit("at", "Nothing is printed there.")
    return replace(task, reveal=min(end, len(recording) - 1), question=question, truth=(text,))


def _result(task: Task, recording: Recording) -> Task:
    step, returns = recording.step(task.step), site_tables(recording).is_return
    if step.site.code.kind in ("module", "class"):
        raise DoesNotFit("at", "A result can only be asked for at a line inside a function.")
    end = nearest(
        recording, lambda c: (c.frame == step.frame) & returns[c.site], step.index, FORWARD
    )
    if end is None or recording.step(end).detail == "unwind":
        raise DoesNotFit("at", f"This call of {step.function} never returns.")
    state = recording.state(end)
    verb = "yield next" if state.step.detail == "yield" else "return"
    question = f"What does this call of `{step.function}` {verb}?"
    return replace(task, reveal=end, question=question, truth=(state.text(state.value),))


def _table(task: Task, recording: Recording) -> Task:
    step, rows = recording.step(task.step), task.part.rows
    runs = line_runs(recording, step.file, step.line)
    runs = runs[runs >= task.step][:rows]
    if len(runs) < rows:
        raise DoesNotFit(
            "rows", f"From there the line runs {len(runs)} times, too few for {rows} rows."
        )
    ends = [_end(recording, int(index)) for index in runs]
    cells = [_text_of(column, recording, end) for end in ends for column in task.part.of]
    times = "the next time" if rows == 1 else f"the next {rows} times"
    question = f"Give the values just after line {step.line}, {times} that it runs."
    return replace(task, reveal=max(ends), question=question, truth=tuple(cells))


def _fault(task: Task, recording: Recording, sources: Mapping[str, str]) -> Task:
    spots = [
        spot
        for fault in task.part.faults
        for spot in spots_with(fault.text, sources) or [locate(fault, sources, "answer")]
    ]
    lines = tuple(str(spot.line) for spot in spots if spot.file == spots[0].file)
    file = recorded_names(recording).get(spots[0].file, "")
    return replace(task, question="Which line has the mistake?", truth=lines, file=file)


_PREDICTIONS = {
    "next-line": _next_line,
    "value": _value,
    "before": _before,
    "output": _output,
    "result": _result,
    "table": _table,
}
