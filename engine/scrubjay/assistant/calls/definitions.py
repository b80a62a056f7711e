"""A file's definitions, apart from the statements that run it or test it."""

import ast
import re
from collections.abc import Mapping

from scrubjay.assistant.calls.messages import ExampleCall
from scrubjay.assistant.edits.scope import Function
from scrubjay.source.names import called_name, names_in
from scrubjay.source.outline import functions_in
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.statements import lines_of
from scrubjay.source.writes import (
    names_written,
)

_HIDDEN = re.compile(r"^[ \t]*#<line (\d+)>$", re.MULTILINE)
_DEFINING = Function | ast.ClassDef | ast.Import | ast.ImportFrom
_TALKING = {"input", "print", "exit", "quit", "open"}


class Definitions:
    """Loading `text` defines the functions and the data that they use, and does nothing else.

    Each other line is replaced by a comment, so lines keep their numbers, and `restored` can put
    it back wherever an edit has moved it to.
    """

    def __init__(self, whole: str, also_needed: frozenset[str] = frozenset()) -> None:
        self._lines = whole.split("\n")
        body = (parse_quietly(whole) or ast.Module([], [])).body
        kept = _needed(body, also_needed)
        hidden = {n for node in body if node not in kept for n in lines_of(node)}
        hidden -= {n for node in kept for n in lines_of(node)}
        self.hides_something = any(
            node not in kept and not isinstance(getattr(node, "value", None), ast.Constant)
            for node in body
        )
        numbered = enumerate(self._lines, 1)
        self.text = "\n".join(f"#<line {n}>" if n in hidden else line for n, line in numbered)
        self.functions = functions_in(self.text)

    def without_the_rest(self) -> str:
        return _HIDDEN.sub("", self.text)

    def restored(self, text: str) -> str:
        return _HIDDEN.sub(lambda match: self._lines[int(match[1]) - 1], text)


def is_written(function: ast.FunctionDef) -> bool:
    """False if it is as the template left it: `pass`, a bare `return`, or a constant."""
    return any(names_in(node) - {"NotImplementedError"} for node in function.body)


def reached_from(name: str, functions: Mapping[str, ast.FunctionDef]) -> list[str]:
    """That function and all that it leads to, each after those that it uses."""
    found: list[str] = []

    def visit(name: str, path: tuple[str, ...]) -> None:
        if name in functions and name not in found and name not in path:
            for used in sorted(names_in(functions[name])):
                visit(used, (*path, name))
            found.append(name)

    visit(name, ())
    return found


def _needed(body: list[ast.stmt], also_needed: frozenset[str]) -> set[ast.stmt]:
    kept: set[ast.stmt] = {node for node in body if isinstance(node, _DEFINING)}
    wanted = set(also_needed).union(*map(_free_names, kept))
    for node in reversed(body):
        parts = list(ast.walk(node))
        if node in kept or any(called_name(part) in _TALKING for part in parts):
            continue
        imports = isinstance(node, ast.Try) and isinstance(node.body[0], _DEFINING)
        if imports or (wanted & set(names_written(node)) and not isinstance(node, ast.Assert)):
            kept.add(node)
            wanted |= names_in(node)
    return kept


def _free_names(node: ast.AST) -> set[str]:
    parts = list(ast.walk(node))
    own = {part.arg for part in parts if isinstance(part, ast.arg)}
    own |= {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    shared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
    return names_in(node) - (own if isinstance(node, Function) else set()) | shared


def asserted_examples(tests: str, constants: str = "") -> tuple[list[ExampleCall], bool]:
    """The asserts of the form `f(2) == 4`, and whether there are no others.

    Arguments may name values that `tests` or `constants` set once, at their top level.
    """
    tree = parse_quietly(tests) or ast.Module([], [])
    known = _constants([*(parse_quietly(constants) or ast.Module([], [])).body, *tree.body])
    found = [_example(node.test, known) for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    others = any(called_name(node).startswith(("assert", "raises")) for node in ast.walk(tree))
    return [example for example in found if example], all(found) and not others


def _constants(body: list[ast.stmt]) -> dict[str, ast.expr]:
    found: dict[str, list[ast.expr]] = {}
    for node in body:
        match node:
            case ast.Assign([ast.Name(name)], value):
                found.setdefault(name, []).append(value)
    return {
        name: values[0] for name, values in found.items() if len(set(map(ast.dump, values))) == 1
    }


def _example(test: ast.expr, known: Mapping[str, ast.expr]) -> ExampleCall | None:
    match test:
        case ast.Compare(ast.Call() as call, [ast.Eq() | ast.Is()], [result]):
            pass
        case ast.Compare(result, [ast.Eq()], [ast.Call() as call]):
            pass
        case _:
            return None
    try:
        *arguments, wanted = (
            ast.literal_eval(known.get(getattr(node, "id", ""), node))
            for node in (*call.args, result)
        )
    except (ValueError, TypeError):
        return None
    if call.keywords or not called_name(call):
        return None
    return ExampleCall(called_name(call), repr(arguments), repr(wanted))
