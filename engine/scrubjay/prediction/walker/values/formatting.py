"""Values as text: `str`, `repr`, `format`, `%`, f-strings and `print`."""

import itertools
import string
from collections.abc import Mapping, Sequence

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import bare, is_data, is_plain
from scrubjay.prediction.asking.text_splits import PERCENT_FIELD
from scrubjay.prediction.walker.frames import Frame, Walk
from scrubjay.prediction.walker.objects import Class, Instance, Library, Object, Unknown, is_a
from scrubjay.prediction.walker.values import attributes, calls
from scrubjay.prediction.walker.values.members import UnknownMethod, special, unknowable

_CONVERSIONS = {"s": "str", "r": "repr", "a": "ascii"}
_DEEPEST = 6


class UnknownText(Abstention):
    """The text cannot be known, but making it changes nothing."""


def to_text(frame: Frame, value: Object, how: str = "str", depth: int = 0) -> Walk[str]:
    """`how` is `str`, `repr` or `ascii`."""
    if how == "str" and type(value) is str:
        return value
    if is_plain(value):
        return _text(frame.ask("call", how, value))
    try:
        method = special(frame, value, "__str__") if how == "str" else None
        if method is None and how == "str" and is_a(value, "BaseException"):
            return (yield from message(frame, value))
        if method is None and how == "str" and isinstance(value, str):
            return _text(value)
        method = method or special(frame, value, "__repr__")
    except UnknownMethod as unknown:
        raise UnknownText(str(unknown)) from None
    if method:
        return _text((yield from calls.run(frame, method, value)))
    if is_data(value) and not isinstance(value, set | frozenset):
        return (yield from _of_data(frame, bare(value), how, depth))
    if isinstance(value, Library) and value.builtin_type:
        return f"<class '{value.name}'>"
    if isinstance(value, Class) and value.metaclass in ("type", "ABCMeta") and value.routine:
        module = frame.world.builtin("__name__", value.routine.outline.file)
        return f"<class '{module}.{value.name}'>"
    if isinstance(value, Unknown):
        raise UnknownText(value.reason)
    raise UnknownText("The model does not know how this object is written as text.")


def _of_data(frame: Frame, data: Object, how: str, depth: int) -> Walk[str]:
    if is_plain(data):
        return _text(frame.ask("call", how, data))
    if depth > _DEEPEST:
        raise UnknownText("The value may hold itself, which the model cannot write.")
    if not isinstance(data, dict):
        opening, closing = (
            "[]" if isinstance(data, list) else ("(", ",)" if len(data) == 1 else ")")
        )
        return (yield from listed(frame, opening, [("", item) for item in data], closing, depth))
    entries = []
    for key, value in data.items():
        entries.append(((yield from to_text(frame, key, "repr", depth + 1)) + ": ", value))
    return (yield from listed(frame, "{", entries, "}", depth))


def _text(answer: Object) -> str:
    if not isinstance(answer, str):
        raise Abstention("Something that should be text came out as another type.")
    return str.__str__(answer)


def message(frame: Frame, exception: Instance) -> Walk[str]:
    arguments = exception.arguments
    if arguments is None or is_a(exception, "OSError") or is_a(exception, "UnicodeError"):
        raise UnknownText("The model predicts an exception's type, but not its message.")
    if len(arguments) != 1:
        return (yield from to_text(frame, arguments or ""))
    how = "repr" if is_a(exception, "KeyError") else "str"
    return (yield from to_text(frame, arguments[0], how))


def listed(
    frame: Frame, opening: str, items: Sequence[tuple[str, Object]], closing: str, depth: int = 0
) -> Walk[str]:
    texts = []
    for label, item in items:
        texts.append(label + (yield from to_text(frame, item, "repr", depth + 1)))
    return opening + _text(frame.ask("method", "join", ", ", texts)) + closing


def formatted(frame: Frame, value: Object, specification: str, conversion: str = "") -> Walk[str]:
    if conversion:
        value = yield from to_text(frame, value, _CONVERSIONS[conversion])
    if method := special(frame, value, "__format__"):
        return _text((yield from calls.run(frame, method, value, specification)))
    if not specification:
        return (yield from to_text(frame, value))
    if not is_plain(bare(value)):
        raise unknowable(value)
    return _text(frame.ask("call", "format", value, specification))


def joined(frame: Frame, parts: list[str]) -> str:
    return "".join(parts) if len(parts) < 2 else _text(frame.ask("method", "join", "", parts))


def fill_template(
    frame: Frame, template: str, values: Sequence[Object], named: Mapping[str, Object]
) -> Walk[str]:
    """`str.format`, where some of the values are objects."""
    numbers, parts = itertools.count(), []
    for literal, field, specification, conversion in string.Formatter().parse(template):
        parts += [literal] if literal else []
        if field is None:
            continue
        if "[" in field or "{" in (specification or ""):
            raise UnknownText("The predictor does not follow nested fields in a template.")
        first, *path = field.split(".")
        value = named[first] if first.isidentifier() else values[int(first or next(numbers))]
        for name in path:
            value = yield from attributes.get_attribute(frame, value, name)
        parts.append((yield from formatted(frame, value, specification or "", conversion or "")))
    return joined(frame, parts)


def percent(frame: Frame, template: str, values: Object) -> Walk[str]:
    """`template % values`, where some are objects: those become text first."""
    fields = [each for each in PERCENT_FIELD.finditer(template) if each["code"] != "%"]
    given = list(values) if isinstance(values, tuple) else [values]
    if len(fields) != len(given) or any(each["name"] or "*" in each[0] for each in fields):
        raise UnknownText("The model knows only plain values in such a template.")
    codes = list(template)
    for number, field in enumerate(fields):
        if field["code"] in _CONVERSIONS:
            given[number] = yield from to_text(frame, given[number], _CONVERSIONS[field["code"]])
            codes[field.end() - 1] = "s"
        elif not is_plain(bare(given[number])):
            raise unknowable(given[number])
    return _text(frame.ask("binary", "%", "".join(codes), tuple(map(bare, given))))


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
