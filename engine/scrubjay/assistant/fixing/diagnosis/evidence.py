"""Recording a version of the program, and reading from that where it went wrong."""

import itertools
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event, Thread

from scrubjay.assistant.fixing.case import Case
from scrubjay.assistant.fixing.diagnosis.clues import Clues, clues_at
from scrubjay.assistant.fixing.judging.outcome import NEVER_ENDS, Fault, compare_output
from scrubjay.assistant.fixing.workspace.project import ProjectCopy, Texts
from scrubjay.errors import ScrubjayError
from scrubjay.monitor import Monitor
from scrubjay.navigation.variables.origins import Origin, line_inputs, origin, returned_origin
from scrubjay.navigation.variables.places import find_place
from scrubjay.recording.capture.run import SupervisedRun
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings

MOST_STEPS = 100_000
_LEAST_SECONDS = 4.0
"""A slow recording may take this long, or an eighth of the budget. The search needs the rest."""


@dataclass(frozen=True)
class Evidence:
    recording: Recording
    root: Path
    """Where the project was when it ran."""
    step: int
    """Where the failure shows."""

    def name_of(self, file: str) -> str:
        path = Path(file)
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else file


def record_version(
    case: Case, texts: Texts, fault: Fault | None, path: Path, script: str = ""
) -> Evidence | None:
    """None if the command is not one that can be recorded."""
    if case.launch.python is None:
        return None
    with ProjectCopy(case.project) as copy:
        copy.put(texts)
        launch = case.launch.moved(case.project.root, copy.root)
        launch = replace(launch, module=None, words=(script,)) if script else launch
        endless = fault is not None and fault.kind == NEVER_ENDS
        seconds = min(case.run_seconds, max(_LEAST_SECONDS, case.budget / 8))
        settings = RunSettings(
            script=None if launch.module else copy.root / launch.words[0],
            module=launch.module,
            arguments=(*launch.words, *_first_failing_test(case))
            if launch.module
            else launch.words[1:],
            python=launch.python,
            directory=copy.root,
            input=case.goal.input,
            environment=launch.environment,
            hash_seed=case.goal.hash_seed,
            random_seed=case.goal.random_seed or 0,
            limits=Limits(steps=MOST_STEPS // (20 if endless else 1), seconds=seconds),
        )
        try:
            _run_until_cancelled(SupervisedRun(settings, path), case)
            recording = Recording.open(path)
        except ScrubjayError:
            return None
    if not len(recording):
        recording.close()
        return None
    return Evidence(recording, copy.root, _failing_step(case, recording, copy.root, fault))


def _first_failing_test(case: Case) -> list[str]:
    """A large suite would use up the steps before it came to the failure."""
    if not case.focus or case.launch.module not in ("pytest", "unittest"):
        return []
    return ["-k", re.split(r"::|\.", case.focus[0].partition("[")[0])[-1]]


def _run_until_cancelled(run: SupervisedRun, case: Case) -> None:
    ended = Event()

    def watch() -> None:
        while not ended.wait(0.1):
            if case.monitor.is_cancelled():
                run.stop()

    Thread(target=watch, daemon=True).start()
    try:
        run.wait()
    finally:
        ended.set()
    case.monitor.check()


def _failing_step(case: Case, recording: Recording, root: Path, fault: Fault | None) -> int:
    last = len(recording) - 1
    if fault is None or fault.kind == NEVER_ENDS:
        return last
    if fault.kind == "wrong output":
        return _first_wrong_output(recording, case.goal.output or "")
    if fault.kind == "wrong value" and (value := case.goal.value):
        file = str(root / case.name_of(value.file))
        own = [s for s in recording.steps() if (s.file, s.function) == (file, value.function)]
        frames = [s.frame for s in own if s.event == "call"][value.call :][:1]
        there = [s for s in own if [s.frame] == frames and s.event == value.event]
        there = [s for s in there if value.event == "return" or s.line == value.line]
        return next((step.index for step in there[value.visit :]), last)
    places = [(str(root / name), line) for name, line in fault.places[-1:]]
    raised = (s for s in recording.steps() if s.event == "exception" and (s.file, s.line) in places)
    return next((step.index for step in raised), last)


def _first_wrong_output(recording: Recording, wanted: str) -> int:
    written = [part for part in recording.output if part.stream == "stdout"]
    checks = compare_output("".join(part.text for part in written), wanted)[0]
    wrong = checks.index(False) if False in checks else len(checks)
    ended = itertools.accumulate(part.text.count("\n") for part in written)
    steps = (part.line_step for part, lines in zip(written, ended, strict=True) if lines > wrong)
    return max(0, next(steps, len(recording) - 1))


def read_clues(case: Case, evidence: Evidence, monitor: Monitor) -> Clues:
    cut_short = evidence.recording.ending.outcome == "limit" and not case.before.stalled
    if cut_short and evidence.step == len(evidence.recording) - 1:
        return Clues()
    origins = partial(_bad_origins, case, evidence, monitor)
    clues = clues_at(evidence.recording, evidence.step, origins, monitor, evidence.name_of)
    case.monitor.check()
    return clues


def _bad_origins(case: Case, evidence: Evidence, monitor: Monitor) -> list[Origin]:
    recording, step, value = evidence.recording, evidence.step, case.goal.value
    if value and value.expression:
        try:
            place = find_place(recording.state(step), value.expression)
        except ScrubjayError:
            return []
        return list(filter(None, [origin(recording, place, step, monitor=monitor)]))
    if value and recording.step(step).event == "return":
        return [returned_origin(recording, step, monitor=monitor)]
    return line_inputs(recording, step, monitor=monitor)
