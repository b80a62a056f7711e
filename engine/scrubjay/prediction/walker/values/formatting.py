"""Values as text: `str`, `repr`, `format`, f-strings and `print`."""

from collections.abc import Mapping, Sequence

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_plain
from scrubjay.prediction.walker.frames import Frame, Walk
from scrubjay.prediction.walker.objects import Class, Instance, Object, Unknown, is_a
from scrubjay.prediction.walker.values.members import run, special, unknowable


class UnknownText(Abstention):
    """The text cannot be known, but making it changes nothing."""


def to_text(frame: Frame, value: Object, how: str = "str") -> Walk[str]:
    """`how` is `str`, `repr` or `ascii`."""
    if how == "str" and isinstance(value, str):
        return value
    if is_plain(value):
        return _text(frame.ask("call", how, value))
    method = special(frame, value, "__str__") if how == "str" else None
    if method is None and how == "str" and is_a(value, "BaseException"):
        return (yield from _message(frame, value))
    if method := method or special(frame, value, "__repr__"):
        return _text((yield from run(frame, method, value)))
    if type(value) is list:
        if any(isinstance(item, list) and not is_plain(item) for item in value):
            raise UnknownText("The list may hold itself, which the model cannot write.")
        return (yield from _listed(frame, "[", [("", item) for item in value], "]"))
    if isinstance(value, Instance) and isinstance(value.cls, Class) and value.cls.data_fields:
        read = frame.world.heap.read
        fields = [(f"{name}=", read(value.fields, name)) for name in value.cls.data_fields]
        return (yield from _listed(frame, f"{value.cls.name}(", fields, ")"))
    if isinstance(value, Unknown):
        raise UnknownText(value.reason)
    raise UnknownText("The model does not know how this object is written as text.")


def _text(answer: Object) -> str:
    if not isinstance(answer, str):
        raise Abstention("Something that should be text came out as another type.")
    return answer


def _message(frame: Frame, exception: Instance) -> Walk[str]:
    arguments = exception.arguments
    if arguments is None:
        raise UnknownText("The model predicts an exception's type, but not its message.")
    if len(arguments) != 1:
        return (yield from to_text(frame, arguments or ""))
    how = "repr" if is_a(exception, "KeyError") else "str"
    return (yield from to_text(frame, arguments[0], how))


def _listed(
    frame: Frame, opening: str, items: Sequence[tuple[str, Object]], closing: str
) -> Walk[str]:
    texts = []
    for label, item in items:
        texts.append(label + (yield from to_text(frame, item, "repr")))
    return opening + _text(frame.ask("method", "join", ", ", texts)) + closing


def formatted(frame: Frame, value: Object, specification: str) -> Walk[str]:
    if method := special(frame, value, "__format__"):
        return _text((yield from run(frame, method, value, specification)))
    if not specification:
        return (yield from to_text(frame, value))
    if not is_plain(value):
        raise unknowable(value)
    return _text(frame.ask("call", "format", value, specification))


def print_values(
    frame: Frame, values: Sequence[Object], keywords: Mapping[str, Object]
) -> Walk[None]:
    """Output is no part of a state, so the model is asked for it only if someone is reading."""
    output = frame.world.output
    texts = []
    for value in values:
        if output is None and is_plain(value):
            continue
        try:
            texts.append((yield from to_text(frame, value)))
        except UnknownText:
            texts.append("…")
    if output is not None and keywords.get("file") is None:
        between, end = keywords.get("sep"), keywords.get("end")
        line = (between if isinstance(between, str) else " ").join(texts)
        output.append(line + (end if isinstance(end, str) else "\n"))
