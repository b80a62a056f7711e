"""Running a candidate: quickly through the harness, or for real with the goal's own command."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from scrubjay.assistant.fixing.case import Case
from scrubjay.assistant.fixing.goals.launch import Launch
from scrubjay.assistant.fixing.judging.outcome import (
    NEVER_ENDS,
    CheckResults,
    Fault,
    compare_output,
)
from scrubjay.assistant.fixing.workspace.project import ProjectCopy, Texts
from scrubjay.assistant.harness.messages import (
    HarnessReply,
    HarnessRequest,
    HarnessSetup,
    WantedValueRequest,
)
from scrubjay.processes.command import Completed, run_command
from scrubjay.processes.trials import CAN_FORK, TrialServer
from scrubjay.source.line_map import line_map

_PLACE = re.compile(r'File "([^"]+)", line (\d+)|^([^\s:]+\.py):(\d+):', re.MULTILINE)
_EXCEPTION = re.compile(r"^(?:E +)?(?:\w+\.)*(\w*(?:Error|Exception))\b:? ?(.*)", re.MULTILINE)
_ANY_NUMBER = 10**9

Probe = tuple[str, str, Sequence[str]]
"""A file, a function in it, and lists of arguments to call it with."""


def run_for_real(
    case: Case, texts: Texts, seconds: float, launch: Launch | None = None
) -> tuple[CheckResults, Completed]:
    """The goal's command or another, unaided, in a fresh copy of the project."""
    with ProjectCopy(case.project) as copy:
        copy.put(texts)
        return _run_plainly(case, copy, seconds, launch or case.launch)


def _run_plainly(
    case: Case, copy: ProjectCopy, seconds: float, launch: Launch
) -> tuple[CheckResults, Completed]:
    launch = launch.moved(case.project.root, copy.root)
    done = run_command(
        launch.command,
        copy.root,
        seconds=seconds,
        input=case.goal.input,
        environment=launch.environment,
        monitor=case.monitor,
    )
    prefix = os.path.join(copy.root, "")
    done = replace(done, stderr=done.stderr.replace(prefix, ""))
    if done.overrun:
        outcome = CheckResults((False,), (Fault(NEVER_ENDS),), False, done.stdout)
    elif done.exit_code:
        fault = _read_fault(case, done.stdout.replace(prefix, "") + done.stderr, done.exit_code)
        outcome = CheckResults((False,), (fault,), True, done.stdout, done.seconds)
    else:
        outcome = CheckResults((), (), True, done.stdout, done.seconds)
    return _with_output_checked(case, outcome), done


def _read_fault(case: Case, text: str, status: int) -> Fault:
    found = [((a or c).replace(os.sep, "/"), int(b or d)) for a, b, c, d in _PLACE.findall(text)]
    places = [place for place in found if place[0] in case.project.sources]
    kind, message = (_EXCEPTION.findall(text) or [(f"exit status {status}", "")])[-1]
    return Fault(kind, message[:300], places[-20:])


def _with_output_checked(case: Case, outcome: CheckResults) -> CheckResults:
    if [fault.kind for fault in outcome.faults] == ["EOFError"] and case.only_has_to_start:
        outcome = replace(outcome, checks=(), faults=(), complete=True, asked_for_input=True)
    if case.goal.output is None:
        return outcome
    checks, faults = compare_output(outcome.output, case.goal.output)
    return replace(outcome, checks=checks + outcome.checks, faults=outcome.faults + faults)


class Checker:
    """One copy of the project, with a process that is ready to run it. For one thread at a time."""

    def __init__(
        self,
        case: Case,
        focus: Sequence[str] = (),
        *,
        launch: Launch | None = None,
        fork: bool = CAN_FORK,
    ) -> None:
        """With a `focus`, it runs only those tests."""
        self._case = case
        self._copy = ProjectCopy(case.project)
        self._launch = launch or case.launch
        moved = self._launch.moved(case.project.root, self._copy.root)
        self._server: TrialServer[HarnessRequest, HarnessReply] | None = None
        self._runs_again: bool | None = None
        if not case.uses_harness:
            return
        setup = HarnessSetup(
            root=str(self._copy.root),
            module=moved.module,
            words=moved.words,
            add_directory="-m" in moved.command,
            input=case.goal.input,
            seed=case.goal.random_seed or 0,
            focus=focus,
            first=[test.partition("::")[0] for test in case.before.tests] if launch else [],
            preload=case.libraries,
            precompile=case.loaded,
            checks={name: [*part.checks.values()] for name, part in case.protections.items()},
            tests={name: part.functions for name, part in case.protections.items()},
        )
        environment = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")}
        self._server = TrialServer(
            "assistant.harness.job",
            self._copy.root,
            setup=setup,
            scratch=self._copy.root.parent,
            python=moved.python,
            environment={**environment, **moved.environment},
            fork=fork,
        )

    def check(
        self,
        texts: Texts,
        stall_seconds: float,
        *,
        most_failures: int = _ANY_NUMBER,
        most_seconds: float | None = None,
        watch: bool = False,
        probe: Probe | None = None,
    ) -> CheckResults:
        """`stall_seconds` is how much processor time any one check may take.

        With `most_failures` it is only a screening, and may share a process with earlier ones.
        """
        case = self._case
        reuse = most_failures != _ANY_NUMBER and case.goal.value is None and self._may_reuse()
        self._copy.put(texts)
        if self._server is None:
            seconds = min(case.run_seconds, 1 + 2 * stall_seconds)
            return _run_plainly(case, self._copy, seconds, self._launch)[0]
        request = HarnessRequest(
            reuse=reuse,
            stall_seconds=stall_seconds,
            most_failures=most_failures,
            most_seconds=most_seconds,
            watch=watch,
            wanted=self._wanted(texts),
            output=watch or case.goal.output is not None,
            probe=probe,
        )
        seconds = 2 * stall_seconds + 3 * case.cpu_seconds + (3 if probe or most_seconds else 0.1)
        trial = self._server.run(request, seconds, case.monitor, reuse)
        if trial.reply is None:
            return CheckResults(
                (False,), (Fault(NEVER_ENDS if trial.overrun else "a crash"),), False
            )
        outcome = _with_output_checked(case, self._with_value_checked(trial.reply))
        if not watch:
            return outcome
        return replace(outcome, faults=tuple(self._with_check(f, texts) for f in outcome.faults))

    def _may_reuse(self) -> bool:
        """Some tests cannot run twice in one process, since a library remembers the first time."""
        if self._runs_again is None:
            self._runs_again = True
            if self._server is not None and self._case.launch.module is not None:
                seconds, patience = self._case.stall_seconds, _ANY_NUMBER - 1
                first, second = (self.check({}, seconds, most_failures=patience) for _ in "12")
                alike = first.checks == second.checks or first.stalled or second.stalled
                self._runs_again = alike
        return self._runs_again

    def _with_check(self, fault: Fault, texts: Texts) -> Fault:
        """Quote the assert that failed, from this version: its lines may have moved."""
        for name, number in fault.places:
            if name in self._case.project.sources:
                lines = self._case.project.text(name, texts).split("\n")[number - 1 : number]
                if lines and lines[0] in self._case.protection(name).checks.values():
                    return replace(fault, check=lines[0].strip())
        return fault

    def _wanted(self, texts: Texts) -> WantedValueRequest | None:
        value = self._case.goal.value
        if value is None:
            return None
        name, line = self._case.name_of(value.file), value.line
        if name in texts:
            line = line_map(self._case.project.sources[name].text, texts[name]).get(line, line)
        return WantedValueRequest(
            file=name,
            function=value.function,
            call=value.call,
            line=line,
            event=value.event,
            expression=value.expression,
            literal=value.literal,
        )

    def _with_value_checked(self, reply: HarnessReply) -> CheckResults:
        checks = list(reply["passed"])
        faults = [
            Fault(
                f["kind"], f["message"], [(n, at) for n, at in f["places"]], f["check"], f["call"]
            )
            for f in reply["failures"]
        ]
        watched = reply["watched"]
        if (value := self._case.goal.value) and watched:
            seen = watched["seen"][value.visit :] or [(False, "never reached")]
            checks.insert(0, seen[0][0])
            if not seen[0][0]:
                place = (self._case.name_of(value.file), value.line)
                what = value.expression or f"the result of {value.function}()"
                message = f"{what} is {seen[0][1]}, and should be {value.literal}"
                faults.insert(0, Fault("wrong value", message, [place]))
        outcome = CheckResults(
            checks=tuple(checks),
            faults=tuple(faults),
            complete=reply["ending"] in ("ended", "raised"),
            output=reply["output"],
            longest_seconds=reply["longest_seconds"],
            results=reply["results"],
        )
        if watched is None:
            return outcome
        return replace(
            outcome,
            lines={(name, line): (bad, good) for name, line, bad, good in watched["lines"]},
            types=watched["types"],
            calls=watched["calls"],
            tests=watched["tests"],
            loaded=watched["loaded"],
            libraries=watched["libraries"],
        )

    def close(self) -> None:
        if self._server is not None:
            self._server.close()
        self._copy.close()
