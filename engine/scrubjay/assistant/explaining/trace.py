"""A short, real trace of one call, for a model to read."""

from scrubjay.assistant.explaining.moment import is_data
from scrubjay.navigation.flow.calls import call_text
from scrubjay.navigation.scanning import BACKWARD, each_match, sites_where
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.source.outline import outline

_FIRST_LINES = 8
_LAST_LINES = 4


def trace_lines(recording: Recording, function: str, index: int) -> list[str]:
    """Of the last call of `function` to run at or before a step: its first and last lines."""
    own = sites_where(recording, lambda site: site.code.name == function)
    latest = next(each_match(recording, lambda c: own[c.site], 0, index + 1, BACKWARD), None)
    if latest is None:
        return []
    frame = recording.state(latest).frame
    steps = list(
        each_match(recording, lambda c: c.frame == frame.number, frame.call_step, latest + 1)
    )
    pairs = list(zip(steps[1:], [*steps[2:], steps[-1]], strict=False))
    lines = [call_text(recording, frame.call_step)]
    for number, (step, following) in enumerate(pairs):
        if number < _FIRST_LINES or number >= len(pairs) - _LAST_LINES:
            lines.append(traced_line(recording, recording.state(step), recording.state(following)))
        elif number == _FIRST_LINES:
            lines.append("...")
    return lines


def traced_line(recording: Recording, state: State, after: State) -> str:
    step = state.step
    if step.event != "line":
        verb = "raises" if step.event == "exception" else "returns"
        return "(ends)" if step.detail == "unwind" else f"{verb} {state.text(state.value, 60)}"
    old = {name: state.text(value, 40) for name, value in state.frame.variables.items()}
    new = {n: after.text(v, 40) for n, v in after.frame.variables.items() if is_data(after, v)}
    changes = [f"{name} = {text}" for name, text in new.items() if old.get(name) != text][:3]
    source = outline(recording, step.file).text(step.line)[:80]
    return f"{source}  # {', '.join(changes)}" if changes else source
