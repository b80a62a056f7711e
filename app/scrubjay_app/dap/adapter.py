"""What each request does: first the launch, which records the whole run, then moves within it."""

import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scrubjay.errors import Cancelled
from scrubjay.monitor import Monitor
from scrubjay.navigation.flow.lines import line_runs
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction
from scrubjay.recording.capture.run import SupervisedRun
from scrubjay.recording.recording import Recording
from scrubjay.session.locations import check_line_ran
from scrubjay.session.session import Move, Session
from scrubjay_app.dap import launching
from scrubjay_app.dap.breakpoints import EXCEPTION_FILTERS, Breakpoints
from scrubjay_app.dap.inspection import Inspection
from scrubjay_app.dap.moving import Mover
from scrubjay_app.dap.prediction import Guesses
from scrubjay_app.dap.sources import Sources
from scrubjay_app.dap.wire import Arguments, Json, RequestError, Sender

_CAPABILITIES = {
    "supportsConfigurationDoneRequest": True,
    "supportsStepBack": True,
    "supportsSteppingGranularity": True,
    "supportsRestartFrame": True,
    "supportsGotoTargetsRequest": True,
    "supportsConditionalBreakpoints": True,
    "supportsFunctionBreakpoints": True,
    "supportsDataBreakpoints": True,
    "supportsLogPoints": True,
    "supportsExceptionFilterOptions": True,
    "supportsExceptionInfoRequest": True,
    "supportsEvaluateForHovers": True,
    "supportsClipboardContext": True,
    "supportsCompletionsRequest": True,
    "supportsDelayedStackTraceLoading": True,
    "supportsTerminateRequest": True,
    "exceptionBreakpointFilters": EXCEPTION_FILTERS,
}
_SECONDS_BEFORE_ADVICE = 3


@dataclass(frozen=True)
class _Launched:
    sources: Sources
    inspection: Inspection
    mover: Mover


class Adapter:
    """The protocol wants a request's response before the events that it causes, so a handler
    only checks a move and plans it. `follow_up` then makes it."""

    def __init__(self, sender: Sender) -> None:
        self.disconnected = False
        self._sender = sender
        self._session = Session()
        self._breakpoints = Breakpoints(self._session)
        self._guesses = Guesses()
        self._folder = tempfile.TemporaryDirectory(prefix="scrubjay-", ignore_cleanup_errors=True)
        self._client = Arguments({})
        self._launched: _Launched | None = None
        self._planned: Callable[[], object] | None = None
        self._beginning: Callable[[], object] | None = None
        """The first move. It waits for both the launch and the editor's breakpoints."""
        self._configured = False
        self._run: SupervisedRun | None = None
        self._recording_was_stopped = False
        self._interrupted = threading.Event()
        self._handlers = self._make_handlers()

    def handle(self, command: str, arguments: Arguments) -> Json | None:
        self._planned = None
        if command not in self._handlers:
            raise RequestError(
                f"Scrubjay has no request {command!r}: a recording can only be read."
            )
        return self._handlers[command](arguments)

    def follow_up(self) -> None:
        if self._configured and self._beginning:
            self._planned, self._beginning = self._beginning, None
        try:
            if self._planned:
                self._planned()
        except Cancelled:
            self._stay("pause")

    def give_up_moving(self, reason: str) -> None:
        self._sender.event("output", category="stderr", output=f"{reason}\n")
        self._stay("error")

    def interrupt(self, command: object) -> None:
        """From the listening thread, ahead of the request's turn."""
        if command in ("pause", "terminate", "disconnect"):
            self._interrupted.set()
            if run := self._run:
                self._recording_was_stopped = True
                run.stop()

    def close(self) -> None:
        self._guesses.close()
        if self._session.recording is not None:
            self._session.recording.close()
        self._folder.cleanup()

    def _make_handlers(self) -> dict[str, Callable[[Arguments], Json | None]]:
        def look(method: Callable[[Inspection, Arguments], Json]) -> Callable[[Arguments], Json]:
            return lambda arguments: method(self._now.inspection, arguments)

        return {
            "initialize": self._initialize,
            "launch": self._launch,
            "configurationDone": self._configuration_done,
            "terminate": self._terminate,
            "disconnect": self._disconnect,
            "setBreakpoints": self._breakpoints.set_lines,
            "setFunctionBreakpoints": self._breakpoints.set_functions,
            "setExceptionBreakpoints": self._breakpoints.set_exceptions,
            "setDataBreakpoints": self._breakpoints.set_data,
            "dataBreakpointInfo": lambda a: self._breakpoints.offer_data(
                self._now.inspection.place(a)
            ),
            "continue": partial(self._resume, FORWARD),
            "reverseContinue": partial(self._resume, BACKWARD),
            "next": partial(self._step, "over", FORWARD),
            "stepIn": partial(self._step, "into", FORWARD),
            "stepOut": partial(self._step, "out", FORWARD),
            "stepBack": partial(self._step, "over", BACKWARD),
            "stepBackIn": partial(self._step, "into", BACKWARD),
            "restartFrame": self._restart_frame,
            "gotoTargets": self._goto_targets,
            "goto": self._goto,
            "pause": self._pause,
            "threads": lambda a: (
                self._now.inspection.threads(a) if self._launched else {"threads": []}
            ),
            "stackTrace": look(Inspection.stack_trace),
            "scopes": look(Inspection.scopes),
            "variables": look(Inspection.variables),
            "evaluate": look(Inspection.evaluate),
            "completions": look(Inspection.completions),
            "exceptionInfo": look(Inspection.exception_info),
            "source": look(Inspection.source),
        }

    @property
    def _now(self) -> _Launched:
        if self._launched is None:
            raise RequestError("No recording is open. Send `launch` first.")
        return self._launched

    def _initialize(self, arguments: Arguments) -> Json:
        if arguments.get("pathFormat", str, "path") != "path":
            raise RequestError("Scrubjay takes files as paths. Set `pathFormat` to `path`.")
        self._client = arguments
        self._planned = partial(self._sender.event, "initialized")
        return _CAPABILITIES

    def _launch(self, arguments: Arguments) -> None:
        if self._launched:
            raise RequestError("A recording is open already. Start another adapter for the next.")
        stop_on_entry, only_run = (
            arguments.get(name, bool, False) for name in ("stopOnEntry", "noDebug")
        )
        recording = Recording.open(
            launching.recording_to_open(arguments) or self._record(arguments)
        )
        Session(recording).here()  # A run with no steps is refused, with its reason.
        self._session.load(recording)
        sources = Sources(recording, self._client.get("linesStartAt1", bool, True))
        first_column = int(self._client.get("columnsStartAt1", bool, True))
        # Not while the request that stopped the recording is still waiting for its turn.
        monitor = Monitor(
            cancelled=lambda: self._interrupted.is_set() and not self._recording_was_stopped
        )
        mover = Mover(
            self._session,
            self._sender,
            sources=sources,
            breakpoints=self._breakpoints,
            monitor=monitor,
        )
        self._launched = _Launched(
            sources, Inspection(self._session, sources, self._guesses, first_column), mover
        )
        for useless in self._breakpoints.begin(sources):
            self._sender.event("breakpoint", reason="changed", breakpoint=useless)
        self._beginning = mover.finish if only_run else partial(mover.begin, stop_on_entry)

    def _record(self, arguments: Arguments) -> Path:
        keep = arguments.get("saveAs", str)
        path = (
            launching.path_in_cwd(arguments, keep) if keep else Path(self._folder.name, "run.jay")
        )
        advice = "Still recording. Press Stop once to debug what has run so far."
        timer = threading.Timer(_SECONDS_BEFORE_ADVICE, self._sender.say, [advice])
        self._run = run = SupervisedRun(launching.run_settings(arguments), path, "quiet")
        if self._interrupted.is_set():
            run.stop()
        timer.start()
        try:
            run.wait()
        finally:
            timer.cancel()
            self._run = None
        return path

    def _configuration_done(self, arguments: Arguments) -> None:
        self._configured = True

    def _pause(self, arguments: Arguments) -> None:
        """`interrupt` has done the work."""
        self._interrupted.clear()
        self._recording_was_stopped = False

    def _terminate(self, arguments: Arguments) -> None:
        """During the recording, the editor's Stop button ends only that."""
        if not (self._recording_was_stopped and self._launched):
            self._planned = partial(self._sender.event, "terminated")
        self._pause(arguments)

    def _disconnect(self, arguments: Arguments) -> None:
        self.disconnected, self._beginning = True, None

    def _plan(self, move: Callable[[], object]) -> None:
        self._now.inspection.forget()
        self._planned = move

    def _resume(self, direction: Direction, arguments: Arguments) -> Json:
        self._plan(partial(self._now.mover.resume, direction))
        return {"allThreadsContinued": True}

    def _step(self, move: Move, direction: Direction, arguments: Arguments) -> None:
        thread = self._now.inspection.thread(arguments)
        every_step = arguments.get("granularity", str) == "instruction"
        self._plan(
            partial(
                self._now.mover.step, "into" if every_step else move, direction, thread, every_step
            )
        )

    def _restart_frame(self, arguments: Arguments) -> None:
        call = Session(self._session.recording, self._now.inspection.frame(arguments).call_step)
        first_line = call.destination("into", FORWARD) or call.step
        self._plan(partial(self._now.mover.arrive, first_line, "restart"))

    def _goto_targets(self, arguments: Arguments) -> Json:
        """The times just before and just after now that a line runs."""
        line, source = arguments.need("line", int), Arguments(arguments.need("source", dict))
        place = self._now.sources.recorded_line(source, line)
        recording, now = self._session.here()[0].recording, self._session.step
        check_line_ran(recording, *place)
        runs = line_runs(recording, *place)
        ways = {"Back": runs[runs < now][-1:].tolist(), "Forward": runs[runs > now][:1].tolist()}
        return {
            "targets": [
                {"id": step, "label": f"{way} to step {step:,}", "line": line}
                for way, steps in ways.items()
                for step in steps
            ]
        }

    def _goto(self, arguments: Arguments) -> None:
        step = self._session.here()[0].recording.step(arguments.need("targetId", int))
        self._plan(partial(self._now.mover.arrive, step.index, "goto"))

    def _stay(self, reason: str) -> None:
        thread = self._session.state.step.thread if self._session.state else 0
        self._sender.event("stopped", reason=reason, threadId=thread + 1, allThreadsStopped=True)
