"""Reads a typed value without running anything."""

import ast
from dataclasses import dataclass

from scrubjay.source.parsing import parse_quietly

_LONGEST = 5_000
_WORDS = {"true": True, "false": False, "none": None}


class NotALiteral(Exception):
    """The text is not how a value is written."""


@dataclass(frozen=True)
class Named:
    """`Point(x=1, y=2)`, `deque([1])` or `Color.RED`, by its parts."""

    name: str
    arguments: tuple[object, ...] = ()
    keywords: tuple[tuple[str, object], ...] = ()


def read_literal(text: str) -> object:
    module = parse_quietly(f"({text.strip()}\n)") if 0 < len(text.strip()) <= _LONGEST else None
    if module is None or len(module.body) != 1 or not isinstance(module.body[0], ast.Expr):
        raise NotALiteral
    try:
        return _value(module.body[0].value)
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        raise NotALiteral from None


def _value(node: ast.expr | None) -> object:
    match node:
        case ast.List(elts=items):
            return [_value(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_value(item) for item in items)
        case ast.Set(elts=items):
            return {_value(item) for item in items}
        case ast.Dict(keys=keys, values=values):
            return dict(zip(map(_value, keys), map(_value, values), strict=True))
        case ast.Name(id=word) if word.lower() in _WORDS:
            return _WORDS[word.lower()]
        case ast.Name() | ast.Attribute():
            return Named(ast.unparse(node))
        case ast.Call(func=ast.Name(id="set"), args=[]):
            return set()
        case ast.Call(func=function, args=arguments, keywords=keywords):
            named = tuple(sorted(((k.arg or "", _value(k.value)) for k in keywords), key=str))
            return Named(ast.unparse(function), tuple(map(_value, arguments)), named)
        case None:
            raise NotALiteral
    return ast.literal_eval(node)
