"""The patterns of a `match` statement."""

import ast
from collections.abc import Sequence

from scrubjay.prediction.walker.frames import Frame, Walk
from scrubjay.prediction.walker.language.expressions import evaluate, evaluate_all
from scrubjay.prediction.walker.objects import MISSING, Class, Object
from scrubjay.prediction.walker.values.attributes import get_attribute
from scrubjay.prediction.walker.values.classes import is_instance
from scrubjay.prediction.walker.values.members import class_member, require_known, unknowable
from scrubjay.prediction.walker.values.operators import binary, truth

Bindings = dict[str | None, Object]


def matches(frame: Frame, pattern: ast.pattern, subject: Object, found: Bindings) -> Walk[bool]:
    yield from frame.at(pattern.lineno)
    if isinstance(pattern, ast.MatchAs):
        found[pattern.name] = subject
        return not pattern.pattern or (yield from matches(frame, pattern.pattern, subject, found))
    require_known(subject)
    match pattern:
        case ast.MatchValue(value=node):
            value = yield from evaluate(frame, node)
            return (yield from truth(frame, (yield from binary(frame, "==", subject, value))))
        case ast.MatchSingleton(value=value):
            return subject is value
        case ast.MatchOr(patterns=options):
            for option in options:
                if (yield from matches(frame, option, subject, found)):
                    return True
        case ast.MatchSequence(patterns=parts) if isinstance(subject, list | tuple | range):
            return (yield from _sequence(frame, list(parts), list(subject), found))
        case ast.MatchMapping() if isinstance(subject, dict):
            return (yield from _mapping(frame, pattern, subject, found))
        case ast.MatchClass():
            return (yield from _instance(frame, pattern, subject, found))
    return False


def _each(
    frame: Frame, parts: Sequence[ast.pattern], values: Sequence[Object], found: Bindings
) -> Walk[bool]:
    for part, value in zip(parts, values, strict=False):
        if not (yield from matches(frame, part, value, found)):
            return False
    return len(parts) == len(values)


def _sequence(
    frame: Frame, parts: list[ast.pattern], items: list[Object], found: Bindings
) -> Walk[bool]:
    for index, part in enumerate(parts):
        if isinstance(part, ast.MatchStar):
            if len(items) < len(parts) - 1:
                return False
            rest = slice(index, index + len(items) - len(parts) + 1)
            found[part.name] = items[rest]
            del items[rest], parts[index]
            break
    return len(parts) == len(items) and (yield from _each(frame, parts, items, found))


def _mapping(
    frame: Frame, pattern: ast.MatchMapping, subject: dict[Object, Object], found: Bindings
) -> Walk[bool]:
    rest, values = dict(subject), []
    for key in (yield from evaluate_all(frame, pattern.keys)):
        if not (yield from truth(frame, frame.ask("binary", "in", key, rest))):
            return False
        values.append(frame.ask("method", "pop", rest, key))
    found[pattern.rest] = rest
    return (yield from _each(frame, pattern.patterns, values, found))


def _instance(
    frame: Frame, pattern: ast.MatchClass, subject: Object, found: Bindings
) -> Walk[bool]:
    cls = yield from evaluate(frame, pattern.cls)
    if not is_instance(frame, subject, cls):
        return False
    values, names = [], list(pattern.kwd_attrs)
    if pattern.patterns and isinstance(cls, Class):
        positional = cls.data_fields or class_member(frame, cls, "__match_args__")
        positional = class_member(frame, cls, "_fields") if positional is MISSING else positional
        if not isinstance(positional, tuple | dict):
            raise unknowable(cls)
        names[:0] = list(positional)[: len(pattern.patterns)]
    elif pattern.patterns:
        values.append(subject)
    for name in names:
        values.append((yield from get_attribute(frame, subject, name)))
    return (yield from _each(frame, [*pattern.patterns, *pattern.kwd_patterns], values, found))
