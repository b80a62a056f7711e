"""Text that is put together wrongly: a missing `f`, and the digits of a number."""

import ast
import re
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.scope import EditScope

_FIELD = re.compile(r"\{([^\W\d]\w*)[^{}]*\}")
_DIGITS = re.compile(r"[:%][^{}:%\s]*\.(\d)[f%eg]")
_BARE_FIELD = re.compile(r"\{[^{}:!]+(\})")


def formatting_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, ast.JoinedStr | ast.Constant):
        return
    parsed = scope.parsed
    parent = parsed.parents[node]
    if isinstance(parent, ast.JoinedStr | ast.FormattedValue | ast.Expr):
        return
    text, start = parsed.source(node), parsed.start(node)
    names = {*scope.reach(node), "self", *scope.defined}
    is_plain = text[0] in "'\"" and not isinstance(parent, ast.Attribute)
    if is_plain and not names.isdisjoint(_FIELD.findall(text)):
        yield Edit(0.5, node.lineno, start, start, "f", "a string lacked its `f`")
    why = "a number was shown with the wrong number of decimals"
    for match in _DIGITS.finditer(text):
        for digits in "0123":
            yield Edit(3, node.lineno, start + match.start(1), start + match.end(1), digits, why)
    for match in _BARE_FIELD.finditer(text) if isinstance(node, ast.JoinedStr) else ():
        for digits in "12":
            at = start + match.start(1)
            yield Edit(5, node.lineno, at, at, f":.{digits}f", why)
