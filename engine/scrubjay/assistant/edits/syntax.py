"""Slips that keep a file from being read at all."""

import ast
import re
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.scope import own_nodes
from scrubjay.source.parsing import PARSE_ERRORS, parse_module

_REWRITES = [
    (r"^(\s*(?:def|class|if|elif|else|for|while|try|except|finally|with)\b.*)$", r"\1:", "a colon"),
    (r"^(\s*(?:if|elif|while)\b.*?[^=!<>])=(?!=)", r"\1==", "the second `=` of a comparison"),
    (r"^(\s*)print +(.+)$", r"\1print(\2)", "the brackets of `print`"),
    (r"^(.*?)(:?)$", r"\1)\2", "a closing bracket"),
    (r"^(.*?)(:?)$", r"\1]\2", "a closing bracket"),
    (r"^(.*?)(:?)$", r"\1}\2", "a closing bracket"),
    (r"^(.*?)(\)*)$", r'\1"\2', "a closing quote"),
    (r"^(.*?)(\)*)$", r"\1'\2", "a closing quote"),
    (r"^(.*)$", r"\1,", "a comma"),
]
_SPELLINGS = {"else if": "elif", "&&": "and", "||": "or", "=<": "<=", "=>": ">=", "<>": "!="}


def check_syntax(text: str) -> None:
    """Raises one of `PARSE_ERRORS`, also for the commonest slip that only compiling finds."""
    for node in own_nodes(parse_module(text)):
        if isinstance(node, ast.Return):
            raise SyntaxError("'return' outside function", ("", node.lineno, 0, ""))


def syntax_edits(text: str) -> Iterator[Edit]:
    try:
        check_syntax(text)
        return
    except SyntaxError as error:
        blamed = error.lineno or 1
    except (ValueError, RecursionError):
        return
    lines = text.split("\n")
    indents = sorted({line[: len(line) - len(line.lstrip())] for line in lines} | {"    "})
    for number in range(max(1, blamed - 1), min(blamed, len(lines)) + 1):
        code = re.sub(r"\s*(#[^'\"]*)?$", "", lines[number - 1])
        start = sum(len(line) + 1 for line in lines[: number - 1])
        options = [(re.sub(a, b, code, count=1), f"{what} was missing") for a, b, what in _REWRITES]
        options += [(code.replace(a, b), f"Python spells it `{b}`") for a, b in _SPELLINGS.items()]
        options.append((re.sub(r"[)\]}](:?)$", r"\1", code), "a bracket was closed twice"))
        options += [(indent + code.lstrip(), "a line was indented wrongly") for indent in indents]
        for rank, (new, why) in enumerate(options):
            if new != code and code.strip():
                cost = 1 + rank / 20 + (blamed - number)
                yield Edit(cost, number, start, start + len(code), new, why, "SyntaxError")


def edits_until_it_parses(text: str, most: int = 4) -> list[Edit] | None:
    """The cheapest edits, each of which moves the first syntax error further down the file."""
    stuck = _stuck_at(text)
    if stuck is None:
        return []
    options = sorted(syntax_edits(text)) if most else []
    for edit in sorted(options, key=lambda edit: _stuck_at(edit.applied(text)) is not None):
        further = _stuck_at(edit.applied(text))
        if further is None or further > max(stuck, edit.line):
            rest = edits_until_it_parses(edit.applied(text), most - 1)
            if rest is not None:
                return [edit, *rest]
    return None


def _stuck_at(text: str) -> int | None:
    try:
        check_syntax(text)
    except PARSE_ERRORS as error:
        return getattr(error, "lineno", None) or 1
    return None
