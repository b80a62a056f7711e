"""The model proposes, search widens, and a real run confirms."""

import ast
import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from scrubjay.errors import Cancelled, RunError, ScrubjayError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.prediction.inputs.candidates import combinations, values_for
from scrubjay.prediction.inputs.searcher import SearchReply, SearchRequest, SearchSetup
from scrubjay.prediction.literals import read_literal, read_script
from scrubjay.prediction.operations import Operation, OperationModel
from scrubjay.prediction.simulation import Simulator
from scrubjay.processes.guardian import scratch_folder
from scrubjay.processes.trials import TrialServer
from scrubjay.source.outline import functions_in
from scrubjay.source.parsing import parse_literal

_Server = TrialServer[SearchRequest, SearchReply]
_MODEL_SHARE = 0.2
_WARM_UP = Operation("call", "bool", (0,))
"""Asked first, so that loading the model does not use up its share of the time."""
_MOST_PROPOSALS = 40
_ROUND_SECONDS = 0.4
_CONFIRM_SECONDS = 2.0


@dataclass(frozen=True)
class InputGoal:
    """Exactly one of `returns` (a literal) and `raises` (a class's name) is given."""

    script: Path
    function: str
    returns: str | None = None
    raises: str | None = None


@dataclass(frozen=True)
class Finding:
    call: str | None
    """It has really been run, in a fresh process, and did what was asked."""
    source: Literal["model", "search"] | None
    calls: int
    """How many real calls were made."""


class InputFinder:
    """Reads the script. Only `find` runs it."""

    def __init__(self, goal: InputGoal, python: str | None = None) -> None:
        self._goal = goal
        self._python = python
        self._source = read_script(goal.script)
        wanted = [] if goal.returns is None else [read_literal(goal.returns)]
        if not wanted and not (goal.raises or "").replace(".", "_").isidentifier():
            raise ScrubjayError(
                f"{goal.raises!r} is no exception's name. Try one such as ValueError."
            )
        self._wanted = wanted
        self._raises = (goal.raises or "").rpartition(".")[2]
        self._values = values_for(_definition(self._source, goal), wanted)

    def call_text(self, arguments: tuple[Any, ...]) -> str:
        return f"{self._goal.function}({', '.join(map(repr, arguments))})"

    def proposals(
        self, model: OperationModel, monitor: Monitor = UNWATCHED
    ) -> Iterator[tuple[Any, ...]]:
        """Arguments that the model expects to work. Nothing is run."""
        simulator = Simulator(self._source, model, str(self._goal.script))
        for arguments in itertools.islice(combinations(self._values), _MOST_PROPOSALS):
            try:
                expected = simulator.simulate(self.call_text(arguments), monitor)
            except Cancelled:
                return
            if expected.exception == self._raises or [expected.value] == [*map(repr, self._wanted)]:
                yield arguments

    def find(
        self,
        model: OperationModel | None,
        seconds: float,
        monitor: Monitor = UNWATCHED,
    ) -> Finding:
        """The script's code runs in a scratch folder, under limits. That is no security sandbox."""
        start = time.monotonic()
        if model:
            model.answer([_WARM_UP])
        thinking_ends = min(time.monotonic() + seconds * _MODEL_SHARE, start + seconds / 2)

        thinking = monitor.until(lambda: time.monotonic() > thinking_ends)
        calls = 0
        with self._server() as server:
            for arguments in self.proposals(model, thinking) if model else ():
                calls += 1
                if self._confirm(server, repr(arguments), monitor):
                    return Finding(self.call_text(arguments), "model", calls)
            first = [repr(each) for each in itertools.islice(combinations(self._values), 200)]
            for seed in itertools.count():
                left = min(start + seconds - time.monotonic(), _ROUND_SECONDS)
                if left <= 0 or (seed and not self._values):
                    break
                request = SearchRequest(seed=seed, seconds=left * 0.9, start=first)
                reply = self._ask(server, request, left + 0.3, monitor)
                calls += reply.get("calls", 0)
                # Starting over now and then gets the search out of a dead end.
                first = reply.get("best", []) if seed % 4 != 3 else []
                if "found" in reply and self._confirm(server, reply["found"], monitor):
                    return Finding(self.call_text(parse_literal(reply["found"])), "search", calls)
        return Finding(None, None, calls)

    def confirm(self, arguments: tuple[Any, ...]) -> bool:
        """Really make one call."""
        with self._server() as server:
            return self._confirm(server, repr(arguments), UNWATCHED)

    @contextmanager
    def _server(self) -> Iterator[_Server]:
        setup = SearchSetup(
            script=str(self._goal.script.resolve()),
            function=self._goal.function,
            returns=(self._goal.returns or "").strip(),
            raises=self._raises or None,
            values=repr([[v for v in each if _is_writable(v)] for each in self._values]),
        )
        job = "prediction.inputs.searcher"
        with (
            scratch_folder() as folder,
            _Server(job, folder, setup=setup, python=self._python) as server,
        ):
            yield server

    def _ask(
        self,
        server: _Server,
        request: SearchRequest,
        seconds: float,
        monitor: Monitor,
    ) -> SearchReply:
        monitor.check()
        # Without fork, a fresh process for each round would load the script again each time.
        reuse = "confirm" not in request and not server.forks
        reply = server.run(request, seconds, monitor, reuse).reply or SearchReply()
        if "problem" in reply:
            goal = self._goal
            raise RunError(
                f"{goal.function} in {goal.script} cannot be called: {reply['problem']}."
            )
        return reply

    def _confirm(self, server: _Server, text: str, monitor: Monitor) -> bool:
        return bool(
            self._ask(server, SearchRequest(confirm=text), _CONFIRM_SECONDS, monitor).get(
                "confirmed"
            )
        )


def _is_writable(value: object) -> bool:
    try:
        read_literal(repr(value))
    except ScrubjayError:
        return False
    return True


def _definition(source: str, goal: InputGoal) -> ast.FunctionDef:
    functions = functions_in(source)
    if goal.function not in functions:
        others = f"Choose one of: {', '.join(functions)}." if functions else "It has none."
        raise ScrubjayError(
            f"{goal.script} has no top-level function called {goal.function!r}. {others}"
        )
    return functions[goal.function]
