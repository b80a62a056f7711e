"""What an explanation of an error is, and what is at hand for writing one."""

import ast
import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from scrubjay.assistant.explaining.account import code
from scrubjay.assistant.explaining.moment import BRIEF, Moment, shortened
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.workings import LinePart

_NOUNS = {
    "str": "text",
    "int": "a whole number",
    "float": "a decimal number",
    "bool": "a truth value",
    "dict": "a dictionary",
    "NoneType": "`None`",
    "builtin_function_or_method": "a function",
}
_WITH_VALUE = {"str": "the text {}", "int": "the number {}", "float": "the number {}"}


@dataclass(frozen=True)
class PlainError:
    happened: str
    advice: str = ""
    blamed: ast.AST | None = None
    """The part of the line whose values are worth tracing."""
    step: int | None = None
    """The step that shows what happened, if that is not the line itself."""


def noun(type_name: str) -> str:
    article = "an" if type_name[:1].lower() in "aeiou" else "a"
    plain = type_name in ("list", "tuple", "set", "range", "function", "method", "class", "module")
    return _NOUNS.get(type_name) or f"{article} {type_name if plain else code(type_name)}"


def written(node: ast.AST) -> str:
    return code(capped(ast.unparse(node), BRIEF))


def closest(name: str, known: Iterable[str]) -> str | None:
    spellings = {other.lower(): other for other in known if other != name}
    found = difflib.get_close_matches(name.lower(), spellings, 1, 0.75)
    return spellings[found[0]] if found else None


@dataclass(frozen=True)
class RaisingLine:
    """A line that raised."""

    moment: Moment
    type_name: str
    message: str

    @property
    def node(self) -> ast.AST | None:
        """The part that raised, or else the whole statement."""
        failing = self.moment.workings and self.moment.workings.failing
        return failing.node if failing else self.moment.statement

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.message)

    def type_of(self, node: ast.AST) -> str:
        part = self.moment.part(node)
        return part.type_name if part else ""

    def being(self, node: ast.AST) -> str:
        """`age` is the text `'21'`."""
        part = self.moment.part(node)
        if part is None or part.value is None:
            return f"the value of {written(node)} is not known"
        if part.value == ast.unparse(node):
            return f"{written(node)} is {noun(part.type_name)}"
        return f"{written(node)} is {described(part)}"

    def first_of_type(self, type_name: str) -> ast.AST | None:
        """Among what the failing part works on."""
        like = {"builtin_function_or_method": ("function", "method"), "type": ("class", "function")}
        kinds, node = like.get(type_name, (type_name,)), self.node
        operands = ast.iter_child_nodes(node) if node else ()
        return next((each for each in operands if self.type_of(each) in kinds), None)


def described(part: LinePart) -> str:
    value = code(shortened(part.value or ""))
    if part.type_name in ("NoneType", "bool"):
        return value
    if part.type_name in ("function", "method", "class", "module"):
        return noun(part.type_name)
    if part.length is not None and part.type_name != "str":
        return f"the {noun(part.type_name).partition(' ')[2]} {value}"
    return _WITH_VALUE.get(part.type_name, "{}").format(value)
