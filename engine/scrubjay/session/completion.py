"""The names that could finish a half-typed expression."""

import re

from scrubjay.navigation.evaluating.allowed import FUNCTIONS
from scrubjay.recording.values import Ref
from scrubjay.session.session import Session

_NAME = r"[^\W\d]\w*"
_ENDING = re.compile(rf"(?<![\w.])(?:({_NAME}(?:\.{_NAME}|\[[^\[\]]*\])*)\.)?({_NAME})?$")
_CHARACTERS_READ = 200


def completions(session: Session, typed: str) -> tuple[str, list[str]]:
    """The word that `typed` ends in, and the variables or fields that begin with it."""
    state, frame, ending = session.state, session.frame, _ENDING.search(typed[-_CHARACTERS_READ:])
    if state is None or frame is None or ending is None:
        return "", []
    owner, word = ending[1], ending[2] or ""
    if owner is None:
        names = [*sorted(frame.variables), *sorted(frame.globals), *sorted(FUNCTIONS)]
    else:
        value = session.value(owner)
        names = sorted(state.object(value).fields) if isinstance(value, Ref) else []
    fitting = [
        name for name in dict.fromkeys(names) if name.isidentifier() and name.startswith(word)
    ]
    return word, sorted(fitting, key=lambda name: name.startswith("_"))
