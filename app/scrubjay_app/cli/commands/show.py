"""`scrubjay show`: steps with their variables."""

import argparse
from pathlib import Path

from scrubjay.assistant.explaining.moment import shortened
from scrubjay.errors import ScrubjayError
from scrubjay.navigation.variables.origins import statement_start
from scrubjay.navigation.workings import workings
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text

_WIDEST_VALUE = 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="REC")
    parser.add_argument("--from", dest="first", type=int, metavar="N", help="counted from 0")
    parser.add_argument("--to", dest="last", type=int, metavar="N", help="included")
    parser.add_argument(
        "--expressions", action="store_true", help="each line's parts, as Python works them out"
    )
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    with Recording.open(arguments.recording) as recording:
        first = 0 if arguments.first is None else recording.step(arguments.first).index
        if arguments.last is not None and arguments.last < first:
            raise ScrubjayError(
                f"--to {arguments.last} comes before step {first}. Give a later step."
            )
        stop = None if arguments.last is None else arguments.last + 1
        listing = _Listing(recording)
        for step in recording.steps(first, stop):
            state = State(recording, step)
            parts = _parts(state) if arguments.expressions else None
            if arguments.json:
                print_json(_row(state) | ({} if parts is None else {"expressions": parts}))
            else:
                listing.print(state, parts or [])
        if not len(recording) and not arguments.json:
            print_text(f"The recording has no steps. {recording.ending.reason}")
    return 0


def _parts(state: State) -> list[dict[str, str | None]]:
    """A statement that takes several steps has them at its first."""
    recording, step = state.recording, state.step
    starts = step.event == "line" and statement_start(recording, step.index) == step.index
    worked = workings(recording, step.index) if starts else None
    if worked is None:
        return []
    return [
        {
            "source": part.source,
            "value": part.value,
            "filled": worked.filled(part),
            "outcome": part.outcome,
        }
        for part in worked.parts
    ]


def _row(state: State) -> dict[str, object]:
    step = state.step
    return {
        "step": step.index,
        "event": step.event,
        "file": step.file,
        "line": step.line,
        "function": step.function,
        "thread": step.thread,
        "locals": state.locals(),
        "detail": step.detail or None,
        "depth": step.depth,
        "frame": step.frame,
        "value": state.value_text(),
    }


class _Listing:
    """One line a step, and under it the variables that are new since that frame's last."""

    def __init__(self, recording: Recording) -> None:
        self._lines = {name: text.split("\n") for name, text in recording.sources.items()}
        self._shown: dict[int, dict[str, str]] = {}

    def print(self, state: State, parts: list[dict[str, str | None]]) -> None:
        step = state.step
        now = {name: state.text(v, _WIDEST_VALUE) for name, v in state.frame.variables.items()}
        before = self._shown.pop(step.frame, {})
        if step.event != "return":
            self._shown[step.frame] = now
        indent = "  " * min(step.depth, 20)
        if step.event == "line":
            what = "".join(self._lines[step.file][step.line - 1 : step.line]).strip()
        elif step.event == "call":
            what = f"{step.detail or 'call'} {step.function}"
        else:
            what = f"{step.detail or step.event} {state.value_text() or step.function}"
        place = f"{Path(step.file).name}:{step.line}"
        changed = [f"{name} = {text}" for name, text in now.items() if before.get(name) != text]
        remark = f"    # {', '.join(changed)}" if changed else ""
        thread = f"[{step.thread}] " if step.thread else ""
        print_text(f"{step.index:>6}  {place:<18} {thread}{indent}{what}{remark}")
        for part in parts:
            outcome = shortened(part["outcome"] or "", _WIDEST_VALUE)
            print_text(f"{'':26} {' ' * len(thread)}{indent}  {part['filled']} → {outcome}")
