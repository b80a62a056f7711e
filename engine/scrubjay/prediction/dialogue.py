"""States and actions as text for a language model. Training and asking share these words.

    1 def double(n):               the code, in the first turn only
    2     return n * 2
    line 2: return n * 2           the state: its event, its line, and its variables
    n = 4
    step over                      the action

A reply is the state that the action leads to. It lists only the variables that differ, unless the
state is in another frame:

    return 2: return n * 2
    -> 8
"""

import re
from collections.abc import Mapping

from scrubjay.prediction.predictions import Action, Snapshot

_CONTEXT_LINES = 40
_LONGEST_VALUE = 200
_OTHER_FRAME = "in "
_HEAD = re.compile(r"(call|line|return|exception) (\d{1,9})\b")
_BINDING = re.compile(r"(\w+) = (.*)")


def listing(source: str, line: int) -> str:
    """The whole of a short file, or the part of a long one around `line`."""
    lines = source.rstrip().split("\n")
    start = max(min(line - _CONTEXT_LINES // 2, len(lines) - _CONTEXT_LINES), 0)
    numbered = enumerate(lines[start : start + _CONTEXT_LINES], start + 1)
    return "\n".join(
        f"{number} {text[:_LONGEST_VALUE]}" for number, text in numbered if text.strip()
    )


def action_text(action: Action, line: int | None = None) -> str:
    words = action.replace("-", " ")
    return f"{words} {line}" if action == "breakpoint" else words


def opening(sources: Mapping[str, str], state: Snapshot, action: Action, line: int | None) -> str:
    code = listing(sources.get(state.file, ""), state.line or 0)
    return f"{code}\n\n{state_text(sources, state)}\n{action_text(action, line)}"


def state_text(sources: Mapping[str, str], state: Snapshot, before: Snapshot | None = None) -> str:
    """With `before`, a state in the same frame, only what differs from it."""
    if state.line is None:
        return f"exit {state.value}"
    code = sources.get(state.file, "").split("\n")[max(state.line - 1, 0) : state.line]
    lines = [f"{state.event} {state.line}: {''.join(code).strip()[:_LONGEST_VALUE]}".rstrip()]
    if before is None:
        lines.append(f"{_OTHER_FRAME}{state.function}")
    old = before.locals if before else {}
    lines += [f"{k} = {_short(text)}" for k, text in state.locals.items() if old.get(k) != text]
    lines += [f"del {name}" for name in old if name not in state.locals]
    if state.value is not None:
        lines.append(f"-> {_short(state.value)}")
    return "\n".join(lines)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def read_state(reply: str, before: Snapshot) -> Snapshot | None:
    """None if the reply is not a state."""
    head, *rest = [line.strip() for line in reply.strip().split("\n")]
    if head in ("exit normal", "exit error", "exit never"):
        return Snapshot("exit", None, value=head.split()[1])
    if not (place := _HEAD.match(head)):
        return None
    variables, function, value = dict(before.locals), before.function, None
    for line in rest:
        if binding := _BINDING.fullmatch(line):
            variables[binding[1]] = binding[2]
        elif line.startswith("del "):
            variables.pop(line[4:], None)
        elif line.startswith("-> "):
            value = line[3:]
        elif line.startswith(_OTHER_FRAME):
            variables, function = {}, line.removeprefix(_OTHER_FRAME)
        else:
            break
    return Snapshot(place[1], int(place[2]), variables, value, function, before.file)
