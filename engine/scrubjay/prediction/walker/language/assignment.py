"""Binding values to targets, and removing them."""

import ast

from scrubjay.prediction.walker.frames import Frame, Walk, error
from scrubjay.prediction.walker.language import expressions
from scrubjay.prediction.walker.objects import Object
from scrubjay.prediction.walker.values.attributes import (
    delete_attribute,
    get_attribute,
    set_attribute,
)
from scrubjay.prediction.walker.values.containers import get_item, subscript
from scrubjay.prediction.walker.values.iteration import drain
from scrubjay.prediction.walker.values.operators import in_place


def _locate(frame: Frame, target: ast.expr) -> Walk[tuple[Object, Object]]:
    """The object that a target is part of, and its key or name there."""
    if isinstance(target, ast.Subscript):
        owner, key = yield from expressions.evaluate_all(frame, (target.value, target.slice))
    elif isinstance(target, ast.Attribute):
        owner = yield from expressions.evaluate(frame, target.value)
        key = frame.routine.mangled(target.attr)
    else:
        assert isinstance(target, ast.Name)
        owner, key = None, target.id
    yield from frame.at(expressions.attribute_line(frame, target))
    return owner, key


def _store(frame: Frame, target: ast.expr, owner: Object, key: Object, value: Object) -> Walk[None]:
    if isinstance(target, ast.Subscript):
        yield from subscript(frame, "set", owner, key, value)
    elif isinstance(target, ast.Attribute):
        yield from set_attribute(frame, owner, key, value)
    else:
        frame.store(key, value)


def assign(frame: Frame, target: ast.expr, value: Object) -> Walk[None]:
    if isinstance(target, ast.Starred):
        yield from assign(frame, target.value, value)
    elif isinstance(target, ast.Tuple | ast.List):
        yield from frame.at(target.lineno)
        for part, item in zip(target.elts, (yield from _unpack(frame, target, value)), strict=True):
            yield from assign(frame, part, item)
    else:
        owner, key = yield from _locate(frame, target)
        yield from _store(frame, target, owner, key, value)


def _unpack(frame: Frame, target: ast.Tuple | ast.List, value: Object) -> Walk[list[Object]]:
    wanted = len(target.elts)
    star = next((i for i, part in enumerate(target.elts) if isinstance(part, ast.Starred)), None)
    items = yield from drain(frame, value, wanted + 1 if star is None else None)
    if star is not None and len(items) >= wanted - 1:
        rest = slice(star, star + len(items) - wanted + 1)
        items[rest] = [items[rest]]
    if len(items) != wanted:
        raise error("ValueError")
    return items


def augment(frame: Frame, node: ast.AugAssign) -> Walk[None]:
    owner, key = yield from _locate(frame, node.target)
    if isinstance(node.target, ast.Subscript):
        old = yield from get_item(frame, owner, key)
    elif isinstance(node.target, ast.Attribute):
        old = yield from get_attribute(frame, owner, key)
    else:
        old = frame.load(key)
    operand = yield from expressions.evaluate(frame, node.value)
    yield from frame.at(node.lineno)
    new = yield from in_place(frame, expressions.SYMBOLS[type(node.op)], old, operand)
    yield from _store(frame, node.target, owner, key, new)


def delete(frame: Frame, target: ast.expr) -> Walk[None]:
    if isinstance(target, ast.Tuple | ast.List):
        for part in target.elts:
            yield from delete(frame, part)
        return
    owner, key = yield from _locate(frame, target)
    if isinstance(target, ast.Subscript):
        yield from subscript(frame, "del", owner, key)
    elif isinstance(target, ast.Attribute):
        yield from delete_attribute(frame, owner, key)
    else:
        frame.load(key)
        frame.unbind(key)
