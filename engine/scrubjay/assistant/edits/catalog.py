"""Every small edit of some lines of a file."""

import ast
from collections.abc import Container, Iterator, Sequence

from scrubjay.assistant.edits.beginners import beginner_edits
from scrubjay.assistant.edits.calls import call_edits
from scrubjay.assistant.edits.classes import class_edits
from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.formatting import formatting_edits
from scrubjay.assistant.edits.insertions import insertion_edits
from scrubjay.assistant.edits.loops import loop_edits
from scrubjay.assistant.edits.operands import WRONG_CONSTANT, operand_edits
from scrubjay.assistant.edits.operators import WRONG_OPERATOR, operator_edits
from scrubjay.assistant.edits.overlooked import overlooked_edits
from scrubjay.assistant.edits.parsed import Parsed
from scrubjay.assistant.edits.scope import EditScope, Types, scopes
from scrubjay.assistant.edits.statements import statement_edits
from scrubjay.assistant.edits.syntax import syntax_edits
from scrubjay.assistant.edits.throughout import made_throughout
from scrubjay.source.parsing import parse_quietly

_KINDS = (
    operator_edits,
    operand_edits,
    call_edits,
    statement_edits,
    insertion_edits,
    loop_edits,
    class_edits,
    formatting_edits,
    beginner_edits,
    overlooked_edits,
)


def small_edits(
    text: str, lines: Container[int], types: Types, tested_words: Sequence[str] = ()
) -> Iterator[Edit]:
    """In no order, with repeats, and not all of them valid Python."""
    tree = parse_quietly(text)
    if tree is None:
        yield from syntax_edits(text)
        return
    for scope in scopes(Parsed(text, tree), types):
        scope.tested_words = tested_words
        edits = list(scope_edits(scope, lines))
        yield from edits
        yield from made_throughout(text, edits)


def scope_edits(scope: EditScope, lines: Container[int]) -> Iterator[Edit]:
    text = scope.parsed.text
    for node in scope.nodes:
        if getattr(node, "lineno", 0) in lines and _is_editable(scope, node):
            for kind in _KINDS:
                for edit in kind(scope, node):
                    if edit.text != text[edit.start : edit.end]:
                        yield edit


def only_hides(edit: Edit, failures: set[str]) -> bool:
    """Multiplying never divides by zero, but that is no reason to multiply."""
    arithmetic = not failures.isdisjoint(("ZeroDivisionError", "TypeError", "ValueError"))
    guess = edit.why == WRONG_CONSTANT and "never ends" not in failures
    return edit.removes or guess or (arithmetic and edit.why == WRONG_OPERATOR and not edit.cures)


def _is_editable(scope: EditScope, node: ast.AST) -> bool:
    parsed = scope.parsed
    child = node
    for parent in parsed.ancestors(node):
        if child in (getattr(parent, "annotation", None), getattr(parent, "returns", None)):
            return False
        if isinstance(parent, ast.Assert | ast.Raise | ast.pattern):
            return False
        if isinstance(parent, ast.JoinedStr) and isinstance(node, ast.expr):
            # Before Python 3.12, positions inside some f-strings are wrong.
            found = parse_quietly(parsed.source(node))
            if not found or not found.body or ast.unparse(found) != ast.unparse(node):
                return False
        if isinstance(parent, ast.stmt):
            break
        child = parent
    return True
