"""A process that calls a program's functions, for one thread at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scrubjay.assistant.calls.messages import (
    CHECKS_SECONDS,
    NEVER_ENDS,
    CallReply,
    CallRequest,
    ExampleCall,
    Observation,
    Score,
)
from scrubjay.assistant.edits.scope import Types
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.processes.trials import TrialServer


@dataclass(frozen=True)
class ChecksRun:
    calls: Sequence[tuple[str, str, bool]]
    """Function, arguments (empty unless plain), and whether a check made the call itself."""
    failure: tuple[int, str] | None
    """A line of the checks, and what went wrong there."""


class Caller:
    def __init__(
        self,
        directory: Path,
        *,
        python: str | None = None,
        monitor: Monitor = UNWATCHED,
    ) -> None:
        """The program may delete files in `directory`."""
        self.types: Types = {}
        """The types that variables held in the last observed calls."""
        self._monitor = monitor
        self._is_fresh = False
        self._place = CallRequest(path=[], package="")
        self._server = TrialServer[CallRequest, CallReply](
            "assistant.calls.job",
            directory,
            python=python,
            environment={"PYTHONHASHSEED": "0", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        )

    def start_afresh(self, path: Sequence[Path], package: str = "") -> None:
        """Forget what earlier programs did to the process. The next ones import from `path`."""
        self._place = CallRequest(path=list(map(str, path)), package=package)
        self._is_fresh = True

    def observe(
        self,
        text: str,
        examples: Sequence[ExampleCall],
        *,
        apart: bool = True,
        patient: bool = False,
    ) -> list[Observation]:
        """With `apart`, no call sees what an earlier one left. `patient` allows for slow code.

        The list is cut short after a call that ends the process.
        """
        request = CallRequest(text=text, examples=examples, apart=apart, patient=patient)
        if reply := self._ask(request, 10.0 if len(examples) > 1 else 3.0):
            self.types = reply["types"]
            return [Observation(*row) for row in reply["observations"]]
        if len(examples) <= 1:
            return [Observation(raises=NEVER_ENDS, message="the process died")] * len(examples)
        found: list[Observation] = []
        for example in examples:
            found += self.observe(text, [example], patient=patient)
            if found[-1].raises == NEVER_ENDS:
                break
        return found

    def score(
        self,
        texts: Sequence[str],
        examples: Sequence[ExampleCall],
        screening: int,
        most_loss: Sequence[float],
    ) -> list[Score]:
        """Each text is given up once its loss passes its `most_loss`."""
        request = CallRequest(
            texts=texts, examples=examples, screening=screening, most_loss=most_loss
        )
        if reply := self._ask(request, 3.0):
            return [Score(*row) for row in reply["scores"]]
        return [Score(2.0, 0)] * len(texts)

    def run_checks(self, text: str, checks: str, module: str) -> ChecksRun:
        self._is_fresh = True
        reply = self._ask(CallRequest(text=text, checks=checks, module=module), 2 * CHECKS_SECONDS)
        self._is_fresh = True
        if reply is None:
            return ChecksRun((), (0, "they never ended"))
        return ChecksRun(reply["calls"], reply["failure"])

    def _ask(self, request: CallRequest, seconds: float) -> CallReply | None:
        fresh, self._is_fresh = self._is_fresh, False
        self._monitor.check()
        return self._server.run(
            self._place | request, seconds, self._monitor, reuse=not fresh
        ).reply

    def close(self) -> None:
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
