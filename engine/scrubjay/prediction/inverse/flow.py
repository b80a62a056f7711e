"""Which statements can run just before another."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scrubjay.source.statements import Unit, blocks

_LOOPS = (ast.For, ast.While)


@dataclass(frozen=True)
class Way:
    unit: Unit | None
    """None for the call that began the frame."""
    taken: bool | None = None
    """For a condition or a loop: whether it went into its body."""


def ways_into(body: Sequence[ast.stmt], path: list[Unit]) -> list[Way]:
    """`path` leads from `body` to the statement."""
    unit = path[-1]
    again = (
        [*_ways_out_of(unit.body), *_jumps(unit.body, ast.Continue)]
        if isinstance(unit, _LOOPS)
        else []
    )
    if isinstance(unit, ast.With):
        again = list(_ways_out_of(unit.body))
    *outer, _ = path
    block = next(each for each in blocks(outer[-1]) if unit in each) if outer else body
    earlier = [each for each in block[: block.index(unit)] if _has_steps(each, bool(outer))]
    if isinstance(unit, ast.ExceptHandler):
        return [Way(earlier[-1], False)] if earlier else []
    if earlier:
        return [*again, *_ways_out_of(earlier)]
    return [*again, *(_ways_to_start(outer[-1], block) if outer else [Way(None)])]


def _has_steps(node: Unit, nested: bool) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not isinstance(node, ast.Global | ast.Nonlocal) and (nested or not is_text)


def _ways_to_start(parent: Unit, block: Sequence[Unit]) -> list[Way]:
    if isinstance(parent, ast.Try) and block is not parent.body:
        protected = list(_ways_out_of(parent.body))
        return protected if block is parent.orelse else list(_ways_through(parent))
    branches = isinstance(parent, (ast.If, *_LOOPS))
    return [Way(parent, block is getattr(parent, "body", None) if branches else None)]


def _ways_through(node: ast.Try) -> Iterator[Way]:
    yield from _ways_out_of(node.orelse or node.body)
    for handler in node.handlers:
        yield from _ways_out_of(handler.body)


def _ways_out_of(block: Sequence[Unit]) -> Iterator[Way]:
    """The steps after which control falls off the block's end."""
    node = block[-1]
    if isinstance(node, (ast.If, *_LOOPS)):
        yield from (
            _ways_out_of(node.body) if isinstance(node, ast.If) else _jumps(node.body, ast.Break)
        )
        yield from _ways_out_of(node.orelse) if node.orelse else [Way(node, False)]
    elif isinstance(node, ast.Try):
        yield from _ways_out_of(node.finalbody) if node.finalbody else _ways_through(node)
    elif isinstance(node, ast.Match):
        for case in node.cases:
            yield from _ways_out_of(case.body)
    elif not isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
        yield Way(node)


def _jumps(block: Sequence[Unit], kind: type) -> Iterator[Way]:
    for node in block:
        if isinstance(node, kind):
            yield Way(node)
        for inner in [node.orelse] if isinstance(node, _LOOPS) else blocks(node):
            yield from _jumps(inner, kind)
