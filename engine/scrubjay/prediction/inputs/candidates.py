"""First guesses at arguments, from the wanted result and from how the function uses each one."""

import ast
import heapq
import itertools
import re
from collections.abc import Iterator
from typing import Any

STOCK: tuple[Any, ...] = (
    "", 0, [], 1, "a", {}, 2, -1, " ", [1], "ab", [1, 2, 3], 3, True, False, None, "A", "1", "#",
    ["a"], {"a": 1}, {1: 2}, (), 10, 100, 0.5, [0], [[1]], "a b", (1, 2), [(1, 2)], b"a", {1},
)  # fmt: skip

_TYPES = (str, list, dict, int, set, tuple, float, bytes, bool)
_SEQUENCES: set[type] = {str, list, tuple, dict, set, bytes}
_TAKE_NUMBERS = {
    "range", "chr", "abs", "round", "pop", "zfill", "ljust", "rjust", "center", "insert",
}  # fmt: skip
_TAKE_SEQUENCES = {"len", "sorted", "reversed", "enumerate", "zip", "list", "set", "sum", "join"}
_TAKE_TEXT = {
    "split", "rsplit", "replace", "strip", "lstrip", "rstrip", "find", "rfind", "partition",
    "rpartition", "startswith", "endswith", "removeprefix", "removesuffix", "ord",
}  # fmt: skip


def required_parameters(function: ast.FunctionDef) -> list[ast.arg]:
    """The positional ones that have no default. A lone `*args` counts as one."""
    signature = function.args
    positional = [*signature.posonlyargs, *signature.args]
    required = positional[: len(positional) - len(signature.defaults)]
    return required or positional[:1] or ([signature.vararg] if signature.vararg else [])


def constants(tree: ast.AST) -> list[Any]:
    found = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    short = (v for v in found if isinstance(v, int | float) or (isinstance(v, str) and len(v) < 40))
    return _distinct(short)[:40]


def relatives(wanted: Any) -> list[Any]:
    """The wanted result, the same in other forms, and its parts."""
    forms = [wanted]
    if isinstance(wanted, bytes):
        forms.append(wanted.decode("latin-1"))
    elif isinstance(wanted, str):
        forms += [wanted[::-1], wanted.swapcase(), wanted.lower(), list(wanted), wanted.split()]
        forms += [[wanted], len(wanted), wanted[:1], wanted[-1:], wanted.strip(), wanted[1:]]
        forms += [wanted[:-1], wanted.encode("utf-8", "replace"), {wanted: wanted}]
        numbers = [int(digits) for digits in re.findall(r"-?[0-9]{1,12}", wanted)]
        forms += [*numbers[:4], numbers] if numbers else []
        forms += [wanted.split(mark) for mark in dict.fromkeys(re.findall(r", |\W", wanted))][:3]
    elif isinstance(wanted, int | float) and not isinstance(wanted, bool):
        forms += [wanted - 1, wanted + 1, -wanted, [wanted], str(wanted), {"a": wanted}]
        if isinstance(wanted, int) and 0 < wanted <= 100:
            forms += ["a" * wanted, list(range(wanted)), [1] * wanted, "a" * wanted + "b"]
    elif isinstance(wanted, dict):
        forms += [list(wanted), list(wanted.values()), list(wanted.items()), *wanted]
        forms += wanted.values()
    elif isinstance(wanted, list | tuple | set):
        forms += _of_items(list(wanted))
    return _distinct(forms)[:40]


def _of_items(items: list[Any]) -> list[Any]:
    forms = [items, items[::-1], items[:-1], items[1:], tuple(items), [items], len(items)]
    if all(isinstance(item, str) for item in items):
        forms += [glue.join(items) for glue in ("", " ", "\n", ",")]
    if all(isinstance(item, str | int) for item in items):
        forms += [dict.fromkeys(items, 1), dict(enumerate(items))]
    if all(isinstance(item, list | tuple) and len(item) == 2 for item in items):
        forms += [[item[0] for item in items], [item[1] for item in items]]
        forms += [dict(items)] if all(isinstance(item[0], str | int) for item in items) else []
    return [*forms, *items[:6], *items[-1:]]


def _distinct(values: Any) -> list[Any]:
    return list({repr(value): value for value in values}.values())


def likely_types(function: ast.FunctionDef, parameter: ast.arg) -> set[type]:
    possible: set[type] = set(_TYPES)
    for hint in _hints(function, parameter):
        possible = possible & hint or possible
    return possible


def _hints(function: ast.FunctionDef, parameter: ast.arg) -> Iterator[set[type]]:
    name = parameter.arg
    if parameter.annotation:
        written = ast.unparse(parameter.annotation).strip("'").lower()
        yield {kind for kind in _TYPES if written.startswith(kind.__name__)}
    for node in ast.walk(function):
        match node:
            case ast.Attribute(value=ast.Name(id=used), attr=attribute) if used == name:
                yield {kind for kind in _TYPES if hasattr(kind, attribute)}
            case ast.Subscript(value=ast.Name(id=used), ctx=context) if used == name:
                yield _SEQUENCES - {set} if isinstance(context, ast.Load) else {list, dict}
            case ast.For(iter=ast.Name(id=used)) | ast.comprehension(iter=ast.Name(id=used)):
                yield _SEQUENCES if used == name else set()
            case ast.Slice() if _is_among(name, (node.lower, node.upper, node.step)):
                yield {int}
            case ast.Call(func=ast.Name(id=called) | ast.Attribute(attr=called), args=arguments):
                if _is_among(name, arguments[:1]) and called in _TAKE_NUMBERS:
                    yield {int}
                elif _is_among(name, arguments) and called in _TAKE_SEQUENCES | _TAKE_TEXT:
                    yield {str} if called in _TAKE_TEXT else _SEQUENCES
            case (
                ast.BinOp(left=left, right=ast.Constant(value=int()))
                | ast.Compare(left=left, comparators=[ast.Constant(value=int())])
            ):
                yield {int, float} if _is_among(name, [left]) else set()


def _is_among(name: str, nodes: Any) -> bool:
    return any(isinstance(node, ast.Name) and node.id == name for node in nodes)


def values_for(function: ast.FunctionDef, wanted: list[Any]) -> list[list[Any]]:
    """For each parameter, values to try, the likeliest first. `wanted` is empty or the result."""
    related = [form for value in wanted for form in relatives(value)]
    lists = []
    for number, parameter in enumerate(required_parameters(function)):
        # A result is most often made of the first argument, and the others only steer.
        leading = [*related[:1], *STOCK[:9]] if number == 0 else [*STOCK[:9], "#"]
        values = _distinct([*leading, *related, *constants(function), *STOCK])
        types = likely_types(function, parameter)
        lists.append(sorted(values, key=lambda value: type(value) not in types))
    return lists


def combinations(lists: list[list[Any]]) -> Iterator[tuple[Any, ...]]:
    """In order of the sum of their ranks."""
    start = (0,) * len(lists)
    heap, seen = [(0, start)], {start}
    while heap:
        total, ranks = heapq.heappop(heap)
        yield tuple(values[rank] for values, rank in zip(lists, ranks, strict=True))
        for place in itertools.compress(range(len(lists)), lists):
            following = (*ranks[:place], ranks[place] + 1, *ranks[place + 1 :])
            if following[place] < len(lists[place]) and following not in seen:
                seen.add(following)
                heapq.heappush(heap, (total + 1, following))
